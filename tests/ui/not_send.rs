use structout::{Client, Request, Tools, api};

#[derive(serde::Deserialize, Tools)]
enum Desk {
    /// Ask for help.
    Escalate,
}

fn spawn(_: impl Send) {}

fn main() {
    let client = Client::new(api::Anthropic::new("key"));
    let request = Request::text("m").tools::<Desk>().user("Help.");
    let handler = async |_| {
        let local = std::rc::Rc::new(1);
        std::future::ready(()).await;
        Ok(*local)
    };
    spawn(async move { client.run(&request, handler).await });
}
