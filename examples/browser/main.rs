//! Streams a recipe to a web page, as JSON patches in server-sent events.
//!
//! `cargo run --example browser` plays a scripted model, with no network.
//! `cargo run --example browser -- --provider NAME "a dish"` makes a real call on each page load.

#[path = "../support/model.rs"]
mod model;
mod scripted;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::error::Error;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use clap::Parser;
use futures_util::stream::unfold;
use serde::{Deserialize, Serialize};
use serde_json::json;
use structout::stream::Update;
use structout::{Client, Request, Streamable, StructuredOutput, api};
use tokio::net::TcpListener;

use crate::model::Model;

#[derive(Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
struct Recipe {
    /// Think the dish through here first. The cook does not see it.
    #[serde(skip_serializing)]
    plan: String,
    title: String,
    ingredients: Vec<Ingredient>,
    method: String,
}

#[derive(Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
struct Ingredient {
    #[structout(range(min = 1, max = 999))]
    amount: u32,
    /// With its unit, as in "g flour".
    name: String,
}

/// Serves a page that shows a recipe as a model writes it.
/// With no arguments, plays a scripted model and sends nothing.
#[derive(Parser)]
#[command(name = "browser")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// What to cook
    #[arg(id = "input", value_name = "DISH", requires = "provider")]
    dish: Option<String>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let dish = arguments.dish.as_deref().unwrap_or("Pancakes");
    let request = |name: &str| Request::new(name).system("Write a recipe for the dish.").user(dish);
    let (client, request) = match &arguments.model {
        Some(model) => (Client::new(model.api()?), model.request(request)),
        None => (scripted::client(), request("local")),
    };

    let script = ([(CONTENT_TYPE, "text/javascript")], include_str!("page.js"));
    let app = Router::new()
        .route("/", get(Html(include_str!("index.html"))))
        .route("/page.js", get(script))
        .route("/events", get(async move || events(&client, &request)));

    // Whoever can reach `/events` spends your tokens, so a public server needs a login before it.
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("Open http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

/// A `patch` event for each change, then `done` or `failed`.
/// If the browser leaves, axum drops the stream, which ends the call to the model.
fn events(client: &Client<api::Any>, request: &Request<Recipe>) -> Response {
    let events = unfold(client.stream(request), async |mut stream| {
        let (name, data) = loop {
            match stream.next().await? {
                // The event has the model's own text, hidden fields included, and the patch does not.
                Ok(Update::Event(_)) => {
                    let patch = stream.patch();
                    if !patch.is_empty() {
                        break ("patch", json!(patch));
                    }
                }
                Ok(Update::Done(reply)) => {
                    break ("done", json!({"attempts": reply.attempts, "usage": reply.usage}));
                }
                // The error's message can quote the provider, so it stays on the server.
                Err(error) => {
                    eprintln!("error: {:?}", error.to_string());
                    break ("failed", json!({"kind": error.kind(), "faults": error.violations()}));
                }
            }
        };
        let event = Event::default().event(name).data(data.to_string());
        Some((Ok::<_, Infallible>(event), stream))
    });
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}
