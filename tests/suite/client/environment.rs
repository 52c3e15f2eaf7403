//! The proxy variables and the trust store. Every server and proxy here is our own, on loopback.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::{self, Command};
use std::{env, thread};

use serde_json::json;
use structout::api;

use super::drivers::{Driver, once};
use super::secrets::printed;
use super::server::{Received, Server, Step, response};
use crate::api::{KEY, Wire, request};

/// Calls `url` with both clients, in a process whose environment holds only `variables`. They
/// must agree. Returns the name of the server that answered, or the error with its sources.
fn outcome(variables: &[(&str, &str)], url: &str) -> String {
    const TARGET: &str = "STRUCTOUT_TEST_TARGET";
    if let Ok(url) = env::var(TARGET) {
        let [blocking, asynchronous] = Driver::BOTH.map(|driver| {
            match driver.send(api::Anthropic::new(KEY).base_url(&url).into(), once(), &request()) {
                Ok(reply) => reply.value.title,
                Err(error) => format!("{}: {}", error.kind(), printed(&error)),
            }
        });
        assert_eq!(blocking, asynchronous);
        io::stderr().write_all(blocking.as_bytes()).unwrap();
        process::exit(0);
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env_clear()
        .env(TARGET, url)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    assert!(child.status.success(), "{}", String::from_utf8_lossy(&child.stdout));
    String::from_utf8(child.stderr).unwrap()
}

fn answer_as(name: &'static str) -> impl Fn(usize, &Received) -> Step {
    move |_, _| {
        let answer = json!({"title": name, "stars": 1}).to_string();
        Step::Send(response(200, "", Wire::Anthropic.finished(&answer)))
    }
}

#[test]
fn a_proxy_gets_only_the_requests_of_its_scheme() {
    let (server, proxy) = (Server::new(answer_as("server")), Server::new(answer_as("proxy")));
    for (names, expected) in
        [("HTTPS_PROXY https_proxy", "server"), ("HTTP_PROXY http_proxy ALL_PROXY", "proxy")]
    {
        for name in names.split(' ') {
            assert_eq!(outcome(&[(name, &proxy.url())], &server.url()), expected, "{name}");
        }
    }
    assert_eq!(outcome(&[("HTTP_PROXY", " ")], &server.url()), "server");
}

#[test]
fn no_proxy_takes_addresses_ranges_and_names() {
    let (server, proxy) = (Server::new(answer_as("server")), Server::new(answer_as("proxy")));
    for (exempt, host, expected) in [
        ("127.0.0.0/8", "127.0.0.1", "server"),
        ("corp.example, 127.0.0.1", "127.0.0.1", "server"),
        ("*", "127.0.0.1", "server"),
        (".LocalHost", "localhost", "server"),
        ("10.0.0.0/8,host", "localhost", "proxy"),
    ] {
        let url = format!("http://{host}:{}", server.address().port());
        let variables = [("HTTP_PROXY", &*proxy.url()), ("no_proxy", exempt)];
        assert_eq!(outcome(&variables, &url), expected, "{exempt}");
    }
}

/// Accepts a SOCKS5 request for an IPv4 address, and then stands in for the server there.
fn socks(mut stream: TcpStream) -> io::Result<TcpStream> {
    stream.read_exact(&mut [0; 3])?;
    stream.write_all(&[5, 0])?;
    stream.read_exact(&mut [0; 10])?;
    stream.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0])?;
    Ok(stream)
}

#[test]
fn a_socks_proxy_is_used() {
    let server = Server::new(answer_as("server"));
    let proxy = Server::behind(socks, answer_as("proxy"));
    for scheme in ["socks5", "socks5h"] {
        let url = format!("{scheme}://{}", proxy.address());
        assert_eq!(outcome(&[("ALL_PROXY", &url)], &server.url()), "proxy");
    }
}

#[test]
fn nothing_goes_around_a_proxy_that_cannot_be_used() {
    let (server, proxy) = (Server::new(answer_as("server")), Server::new(answer_as("proxy")));
    let address = proxy.address();
    for url in [format!("ftp://ada:hunter2@{address}"), format!(" http://{address}")] {
        let said = outcome(&[("ALL_PROXY", &url)], &server.url());
        assert!(said.starts_with("bad_request: ALL_PROXY is not"), "{said}");
        assert!(!said.contains("hunter2"), "{said}");
    }
    assert_eq!(server.log(|log| log.opened), 0);
    let exempt = [("ALL_PROXY", &*format!("ftp://{address}")), ("NO_PROXY", "127.0.0.1")];
    assert_eq!(outcome(&exempt, &server.url()), "server");
}

#[test]
fn a_proxys_refusal_names_it_without_its_password() {
    let server = Server::new(answer_as("server"));
    let refusals = [407, 403, 502].map(|status| response(status, "", "<p>No.</p>"));
    let others = [response(403, "", json!({"error": "blocked"})), String::new()];
    for refusal in refusals.into_iter().chain(others) {
        let proxy = Server::script([Step::Hangup(refusal)]);
        let url = format!("http://ada:hunter2@{}", proxy.address());
        for scheme in ["http", "https"] {
            let said = outcome(&[("ALL_PROXY", &url)], &format!("{scheme}://{}", server.address()));
            let line = said.lines().next().unwrap();
            assert!(line.contains(&format!("the proxy {}", proxy.url())), "{said}");
            assert!(!said.contains("hunter2"), "{said}");
        }
        let tunnel = proxy.log(|log| log.requests.last().unwrap().clone());
        assert_eq!(tunnel.method(), "CONNECT");
        assert_eq!(tunnel.headers()["proxy-authorization"], "Basic YWRhOmh1bnRlcjI=");
        assert!(!tunnel.headers().contains_key("x-api-key"));
    }
    assert_eq!(server.log(|log| log.opened), 0);
}

/// Other systems keep their roots in a store that a variable cannot replace.
#[cfg(target_os = "linux")]
#[test]
fn the_machines_own_roots_are_trusted_and_no_others() {
    use std::fs;
    use std::sync::Arc;

    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], own.signing_key.into());
    let config = Arc::new(config.unwrap());
    let tls = move |stream| {
        let connection = rustls::ServerConnection::new(Arc::clone(&config)).unwrap();
        Ok(rustls::StreamOwned::new(connection, stream))
    };
    let (secure, plain) =
        (Server::behind(tls, answer_as("server")), Server::new(answer_as("server")));
    let trusting = |roots: String, url: &str| {
        // The child comes this way too, and must not write over the file that it is to read.
        let file = format!("{}/roots-{}.pem", env!("CARGO_TARGET_TMPDIR"), process::id());
        fs::write(&file, roots).unwrap();
        outcome(&[("SSL_CERT_FILE", &file)], url)
    };
    let url = format!("https://{}", secure.address());
    assert_eq!(trusting(own.cert.pem(), &url), "server");
    let said = trusting(other.cert.pem(), &url);
    assert!(said.starts_with("transport: ") && said.contains("certificate"), "{said}");
    assert_eq!(trusting(String::new(), &plain.url()), "server");
}
