//! Asks a live provider whether it still takes each kind of schema that structout writes.
//!
//! `cargo run --example probe -- --provider anthropic` uses the key in that provider's usual variable.
//! It exits with 1 if a schema is refused, and with 2 if the provider could not be asked.

#[expect(dead_code, reason = "the probe has options of its own")]
#[path = "../support/model.rs"]
mod model;
mod probes;

use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use clap::Parser;
use structout::api::{self, Api};
use structout::blocking::Client;
use structout::client::Options;
use structout::mode::Mode;
use structout::tools::OfferedTo;
use structout::{Error, ErrorKind, Request};

use crate::model::usual_model;

/// Sends a few dozen small requests, and reports each schema that the provider refuses.
#[derive(Parser)]
#[command(name = "probe")]
struct Arguments {
    /// An API such as anthropic, openai, openai-chat, gemini or compatible
    #[arg(long)]
    provider: api::Name,
    /// Call this server instead; it needs no key
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The model to ask
    #[arg(long)]
    model: Option<String>,
    /// The most tokens that the model may write in one reply
    #[arg(long, value_name = "N", default_value_t = 200)]
    max_tokens: u32,
}

/// Sends the probes, and keeps what became of them.
struct Survey {
    model: String,
    max_tokens: u32,
    /// The provider's reason for the first refusal of the current probe. A client may try again in
    /// another form, so its last error need not show one.
    refusal: Arc<Mutex<Option<String>>>,
    refused: Vec<&'static str>,
    accepted: usize,
}

impl Survey {
    fn new(model: String, max_tokens: u32) -> Self {
        Self { model, max_tokens, refusal: Arc::default(), refused: Vec::new(), accepted: 0 }
    }

    fn client<A: Api>(&self, api: A) -> Client<A> {
        let refusal = Arc::clone(&self.refusal);
        let options = Options::new().reasks(0).on_attempt(move |attempt| {
            if let Some(error) = attempt.error.filter(|error| is_refusal(error)) {
                let reason = error.provider_message().unwrap_or("it gave no reason");
                refusal.lock().unwrap().get_or_insert_with(|| reason.to_owned());
            }
        });
        Client::with_options(api, options)
    }

    fn request<T>(&self) -> Request<T> {
        Request::new(&self.model).max_tokens(self.max_tokens).user("Give a very short example.")
    }

    fn ask<A: Api, T, K: OfferedTo<A::Provider>, M: Mode<T, A::Provider>>(
        &mut self,
        client: &Client<A>,
        name: &'static str,
        request: &Request<T, K, M>,
    ) -> Result<(), Error> {
        let outcome = client.send(request).map(drop);
        self.note(name, outcome)
    }

    /// An error is one that says nothing of the schema, such as a bad key.
    fn note(&mut self, name: &'static str, outcome: Result<(), Error>) -> Result<(), Error> {
        if let Some(reason) = self.refusal.lock().unwrap().take() {
            println!("REFUSED   {name}: {reason}");
            self.refused.push(name);
            return Ok(());
        }
        match outcome.map_err(|error| (error.kind(), error)) {
            Ok(()) | Err((ErrorKind::Truncated | ErrorKind::Refused, _)) => {
                println!("accepted  {name}")
            }
            Err((ErrorKind::Invalid, error)) => println!("accepted  {name}, but {error}"),
            Err((_, error)) => return Err(error),
        }
        self.accepted += 1;
        Ok(())
    }
}

/// Gemini often refuses a schema with a 400 that does not name it.
fn is_refusal(error: &Error) -> bool {
    let is_400 = error.status().is_some_and(|status| matches!(status.as_u16(), 400 | 422));
    matches!((error.kind(), is_400), (ErrorKind::SchemaRejected, _) | (ErrorKind::BadRequest, true))
}

fn run(Arguments { provider, base_url, model, max_tokens }: Arguments) -> Result<Survey, Error> {
    let name = provider.to_string();
    let mut survey = Survey::new(model.unwrap_or_else(|| usual_model(provider).into()), max_tokens);
    let any = api::Any::new(&api::Config { api: provider, base_url: base_url.clone(), key: None })?;
    let client = survey.client(any);
    // If a request with no schema fails, the fault is elsewhere, as in the model's name.
    let plain = Request::text(&survey.model).max_tokens(max_tokens).user("Say hello.");
    client
        .send(&plain)
        .map(drop)
        .or_else(|error| (error.kind() == ErrorKind::Truncated).then_some(()).ok_or(error))?;
    survey.refusal.lock().unwrap().take();
    probes::for_all(&mut survey, &client)?;

    // A type that only some providers take needs the type of its API.
    macro_rules! typed {
        ($api:ident) => {{
            let own = base_url.map(|url| Ok(api::$api::new("").base_url(url)));
            survey.client(own.unwrap_or_else(api::$api::from_env)?)
        }};
    }
    match &*name {
        "openai" => probes::for_openai(&typed!(OpenAiResponses), &mut survey)?,
        "openai-chat" => probes::for_openai(&typed!(OpenAiChat), &mut survey)?,
        "gemini" => probes::for_gemini(&typed!(Gemini), &mut survey)?,
        _ => {}
    }
    Ok(survey)
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(Survey { refused, accepted, .. }) => {
            println!("\n{accepted} accepted, {} refused", refused.len());
            ExitCode::from(u8::from(!refused.is_empty()))
        }
        Err(error) => {
            eprintln!("the provider could not be asked: {error}");
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use structout::testing::Script;

    use super::*;

    fn survey(script: Script) -> Result<Survey, Error> {
        let mut survey = Survey::new("model".into(), 200);
        let script = (0..100).fold(script, |script, _| script.truncated("{"));
        let client = survey.client(api::Anthropic::new("key").into()).transport(script);
        probes::for_all(&mut survey, &client).map(|()| survey)
    }

    #[test]
    fn only_a_refusal_of_the_request_counts_as_one() {
        let script =
            Script::new().answer("{}").status(400, "Invalid schema: maximum is not supported.");
        let survey = survey(script.refusal("No.").status(400, "Invalid argument.")).unwrap();
        assert_eq!(survey.refused, ["bounds", "multiple_of"]);
        assert!(survey.accepted > 25);
    }

    #[test]
    fn a_bad_key_ends_the_survey() {
        let error = survey(Script::new().status(401, "Bad key.")).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Auth);
    }
}
