use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::testing::Script;
use structout::{ErrorKind, Request, StructuredOutput};

use crate::api::KEY;
use crate::client::{apis, scripted};

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Route {
    /// Who takes it.
    #[structout(choice = "teams")]
    team: String,
    #[structout(inner(choice = "teams"))]
    copies: Vec<Option<String>>,
}

fn request<C: Into<structout::Choice>>(teams: impl IntoIterator<Item = C>) -> Request<Route> {
    Request::new("m").choices("teams", teams).user("Route it.")
}

fn refusal(api: impl Api, request: &Request<Route>) -> String {
    let error = api.encode(request).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadRequest);
    error.to_string()
}

#[test]
fn values_and_descriptions_go_into_the_schema_escaped() {
    let request = request([("a\"b\\\u{1}", "Line\nbreak."), ("web", "")]);
    let body: Value =
        serde_json::from_slice(api::Anthropic::new(KEY).encode(&request).unwrap().body()).unwrap();
    let properties = &body["output_config"]["format"]["schema"]["properties"];
    let values = json!(["a\"b\\\u{1}", "web"]);
    let description = "Who takes it.\nOne of the listed values.\n- a\"b\\\u{1}: Line\nbreak.";
    assert_eq!(
        properties["team"],
        json!({"description": description, "type": "string", "enum": values})
    );
    assert_eq!(properties["copies"]["items"]["anyOf"][0]["enum"], values);
}

#[test]
fn the_reply_is_checked_against_them() {
    for api in apis() {
        let script = Script::new()
            .answer(r#"{"team":"legal","copies":[]}"#)
            .answer(r#"{"team":"WEB","copies":["Web",null]}"#);
        let reply = scripted(api, &script).send(&request(["payments", "web"])).unwrap();
        assert_eq!(
            reply.value,
            Route { team: "web".into(), copies: vec![Some("web".into()), None] }
        );
        assert!(
            script.requests()[1].body().contains(r#"/team: must be one of \"payments\", \"web\""#)
        );
    }
}

#[test]
fn a_list_that_cannot_work_is_refused_before_it_is_sent() {
    let (anthropic, openai) = (api::Anthropic::new(KEY), api::OpenAiChat::new(KEY));
    let unset = Request::new("m").choices("team", ["web"]).user("Route it.");
    assert!(refusal(openai.clone(), &unset).contains("\"teams\" has not been given its values"));
    assert!(refusal(openai.clone(), &request::<&str>([])).contains("has no values"));
    assert!(
        refusal(openai.clone(), &request(["a", "b", "a"])).contains("the same value at 0 and 2")
    );
    assert!(refusal(openai.clone(), &request(["a\nb"])).contains("which OpenAI rejects"));
    assert!(refusal(anthropic, &request(["mW", "MW"])).contains("differ only by case"));
    assert!(openai.encode(&request(["mW", "MW"])).is_ok());
    assert!(request(["mW", "MW"]).parse(r#"{"team":"mw","copies":[]}"#).is_err());
}

#[test]
fn openais_limits_count_each_use() {
    let openai = api::OpenAiResponses::new(KEY);
    let teams = |count: usize, width: usize| {
        request((0..count).map(move |index| format!("{index:width$}")))
    };
    assert!(openai.encode(&teams(500, 30)).is_ok());
    assert!(refusal(openai.clone(), &teams(501, 3)).contains("1002 enum values"));
    assert!(
        refusal(openai.clone(), &teams(251, 60)).contains("15060 characters in one large enum")
    );
    assert!(refusal(openai, &teams(2, 30_000)).contains("characters in keys and enum values"));
    assert!(api::Anthropic::new(KEY).encode(&teams(2000, 60)).is_ok());
}

#[test]
fn too_many_values_name_the_limit_and_a_way_out_that_works() {
    let (openai, many) = (api::OpenAiChat::new(KEY), request((0..5000).map(|n| n.to_string())));
    let said = refusal(openai.clone(), &many);
    assert!(said.contains("OpenAI allows 1000; ") && said.contains("Request::prompted"), "{said}");
    assert!(openai.encode(&many.prompted()).is_ok());
    for said in [
        said,
        refusal(openai, &request(["a\nb"])),
        refusal(api::Anthropic::new(KEY), &request(["mW", "MW"])),
    ] {
        assert!(!said.contains("set its values"), "{said}");
    }
}

#[test]
fn an_error_does_not_print_the_values_of_a_choice() {
    let error = request(["payments", "web"]).parse(r#"{"team":"x","copies":[]}"#).unwrap_err();
    assert!(!format!("{error} {error:?}").contains("payments"), "{error}");
    assert!(error.violations().unwrap().to_string().contains("payments"));
}
