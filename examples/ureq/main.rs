//! Sends with ureq in place of the blocking client's own connections.
//!
//! `cargo run --example ureq -- http://127.0.0.1:8080/v1 MODEL`

mod transport;

use structout::blocking::Client;
use structout::{Request, api};

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (Some(base_url), Some(model)) = (arguments.next(), arguments.next()) else {
        anyhow::bail!("give the base URL of a compatible server, and a model's name");
    };
    let client = Client::new(api::Compatible::new(base_url, ""))
        .transport(transport::Ureq(ureq::Agent::new_with_defaults()));
    println!("{}", client.send(&Request::text(model).user("Say hello."))?.value);
    Ok(())
}
