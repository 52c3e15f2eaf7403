//! Which proxy a request goes through. The matcher is the one that reqwest uses.

use std::net::IpAddr;
use std::{env, fmt, io};

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

/// A proxy's URL. Neither `Display` nor `Debug` prints its user name or password.
#[derive(Clone)]
pub(crate) struct Proxy(Uri);

#[derive(Debug)]
pub(crate) enum ProxyFailure {
    /// The variable of this name holds something that is no proxy's URL.
    Unusable(&'static str),
    Through(Proxy, io::Error),
}

impl Proxy {
    pub(super) fn from_env(target: &Uri) -> Result<Option<Self>, ProxyFailure> {
        match (Self::choose(&Matcher::from_system(), target), unusable_variable(target)) {
            (None, Some(name)) => Err(ProxyFailure::Unusable(name)),
            (proxy, _) => Ok(proxy),
        }
    }

    /// Picks the proxy for `target`. A request to this machine never goes to a proxy on another,
    /// which could not deliver it and would only learn the key and the prompt.
    fn choose(matcher: &Matcher, target: &Uri) -> Option<Self> {
        matcher
            .intercept(target)
            .filter(|proxy| !is_this_machine(target) || is_this_machine(proxy.uri()))
            .map(|proxy| Self(proxy.uri().clone()))
    }

    pub(super) fn uri(&self) -> &Uri {
        &self.0
    }
}

/// Finds a proxy variable that applies to `target` and is malformed. The matcher ignores such a
/// variable, so the request would silently go around the proxy.
fn unusable_variable(target: &Uri) -> Option<&'static str> {
    let own = if super::is_secure(target) {
        ["HTTPS_PROXY", "https_proxy"]
    } else {
        ["HTTP_PROXY", "http_proxy"]
    };
    let is_unusable = |name: &&str| {
        let url = env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        !url.trim().is_empty() && Matcher::builder().all(url).build_strict().is_err()
    };
    let name = own.into_iter().chain(["ALL_PROXY", "all_proxy"]).find(is_unusable)?;
    let exempt = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).unwrap_or_default();
    Matcher::builder().all("proxy").no(exempt).build_lossy().intercept(target).and(Some(name))
}

fn is_this_machine(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => (host.trim_end_matches('.').rsplit('.').next())
            .is_some_and(|domain| domain.eq_ignore_ascii_case("localhost")),
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let uri = self.uri();
        write!(f, "{}://{}", uri.scheme_str().unwrap_or("http"), uri.host().unwrap_or_default())?;
        uri.port_u16().map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for ProxyFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unusable(name) => write!(f, "{name} is not the URL of a proxy that can be used"),
            Self::Through(proxy, _) => write!(f, "the connection through the proxy {proxy} failed"),
        }
    }
}

impl std::error::Error for ProxyFailure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Unusable(_) => None,
            Self::Through(_, cause) => Some(cause),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_proxied(proxy: &str, exempt: &str, target: &str) -> bool {
        let matcher = Matcher::builder().all(proxy).no(exempt).build_lossy();
        Proxy::choose(&matcher, &target.parse().unwrap()).is_some()
    }

    #[test]
    fn a_request_for_this_machine_goes_to_no_proxy_on_another() {
        let hosts = "127.0.0.1 127.8.0.1 localhost LocalHost. llm.localhost [::1] 0.0.0.0 [::ffff:127.0.0.1]";
        for target in hosts.split(' ').map(|host| format!("http://{host}:8080/v1")) {
            assert!(!is_proxied("http://proxy.example:3128", "", &target), "{target}");
            assert!(!is_proxied("socks5://192.0.2.1:1080", "", &target), "{target}");
            assert!(is_proxied("socks5://localhost:1080", "", &target), "{target}");
        }
        assert!(is_proxied("http://proxy.example:3128", "", "http://localhost.example/v1"));
    }

    #[test]
    fn an_exempt_domain_includes_its_subdomains() {
        assert!(!is_proxied("proxy.example", "corp.example", "https://llm.corp.example/v1"));
        assert!(is_proxied("proxy.example", "corp.example", "https://notcorp.example/v1"));
    }
}
