//! `?` in a check or a tool's handler, on each kind of error.

use std::error::Error;
use std::num::ParseIntError;

use serde::Deserialize;
use structout::testing::Script;
use structout::{CheckError, Client, ErrorKind, Request, StructuredOutput, Tools, api, blocking};

use crate::support::faults;

#[derive(Debug, Deserialize, StructuredOutput)]
struct Count {
    n: String,
}

const BAD: &str = r#"{"n":"x"}"#;

fn asking() -> Request<Count> {
    Request::new("model").user("Count.")
}

fn with_anyhow() -> anyhow::Result<()> {
    anyhow::bail!("it is down")
}

fn with_shared_box() -> Result<(), Box<dyn Error + Send + Sync>> {
    Err("it is down".into())
}

fn with_plain_box() -> Result<(), Box<dyn Error>> {
    Err("it is down".into())
}

#[track_caller]
fn assert_is_down(error: structout::Error, kind: ErrorKind) {
    assert_eq!(error.kind(), kind);
    assert_eq!(error.source().unwrap().to_string(), "it is down");
}

#[test]
fn a_check_with_only_a_question_mark_needs_no_annotation() {
    let request = asking().check(|count| {
        count.n.parse::<u8>()?;
        Ok(())
    });
    assert_eq!(request.parse(r#"{"n":"7"}"#).unwrap().n, "7");
    let error = request.parse(BAD).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Check);
    assert!(error.source().unwrap().is::<ParseIntError>());
}

#[tokio::test]
async fn a_check_that_names_its_error_keeps_it() {
    fn named(_: &Count) -> Result<(), String> {
        Err("is wrong".into())
    }

    async fn awaited(_: Count) -> Result<(), &'static str> {
        Err("is wrong")
    }

    type Check = dyn Fn(&Count) -> Result<(), String> + Send + Sync;
    let boxed: Box<Check> = Box::new(named);
    let requests = [
        asking().check(named),
        asking().check(boxed),
        asking().check(|_| Err("is wrong")),
        asking().check(|count| count.n.parse::<u8>().map(drop).map_err(|_| "is wrong".to_owned())),
        asking().check_async(awaited),
        asking().check_async(|Count { n }| awaited(Count { n })),
        asking().check_async(|_| std::future::ready(Err("is wrong"))),
        asking().check_async(async |_| Err("is wrong")),
    ];
    for request in requests {
        let script = Script::new().answer(BAD).answer(BAD).answer(BAD).answer(BAD);
        let client = Client::new(api::Anthropic::new("key")).transport(script);
        let error = client.send(&request).await.unwrap_err();
        assert_eq!(error.violations().unwrap().to_string(), "is wrong");
    }
}

#[tokio::test]
async fn a_check_fails_with_each_kind_of_error() {
    let requests = [
        asking().check(|_| Ok(with_anyhow()?)),
        asking().check(|_| Ok(with_shared_box()?)),
        asking().check(|_| Ok(with_plain_box().map_err(|error| error.to_string())?)),
        asking().check(|_| Ok::<(), CheckError>(with_anyhow()?)),
        asking().check_async(async |_| Ok(with_anyhow()?)),
        asking().check_async(|_| async { Ok(with_shared_box()?) }),
    ];
    for request in requests {
        let client = Client::new(api::Anthropic::new("key")).transport(Script::new().answer(BAD));
        assert_is_down(client.send(&request).await.unwrap_err(), ErrorKind::Check);
    }
}

#[test]
fn a_handler_stops_with_each_kind_of_error() {
    #[derive(Deserialize, Tools)]
    enum Desk {
        /// Look it up.
        LookUp { way: u8 },
    }

    for way in 0..3 {
        let script = Script::new().calls([("look_up", &*format!(r#"{{"way":{way}}}"#))]);
        let client = blocking::Client::new(api::Anthropic::new("key")).transport(script);
        let result = client.run(&asking().tools::<Desk>(), |Desk::LookUp { way }| {
            match way {
                0 => with_anyhow()?,
                1 => with_shared_box()?,
                _ => with_plain_box().map_err(|error| error.to_string())?,
            }
            Ok("Found.")
        });
        assert_is_down(result.unwrap_err(), ErrorKind::Tool);
    }
}

#[test]
fn a_custom_function_can_return_any_of_them() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(custom = first, custom = second)]
    struct Checked {}

    fn first(_: &Checked) -> anyhow::Result<()> {
        with_anyhow()?;
        Ok(())
    }

    fn second(_: &Checked) -> Result<(), Box<dyn Error>> {
        Err("it is full".into())
    }

    assert_eq!(faults::<Checked>("{}"), [" custom: it is down", " custom: it is full"]);
}
