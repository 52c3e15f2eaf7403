//! Patterns that need backtracking, and formats that libraries read in their own way.

use serde_json::{Value, json};
use structout::DynamicSchema;
use structout::provider::{Anthropic, Compatible, Gemini, OpenAi, Standard};

use crate::{assert_round_trips, faults, holding, schema, sent};

/// The backreference keeps this from running in linear time, and it backtracks without end on a
/// run of `a`.
const EXPLOSIVE: &str = r"^(a*)*\1b$";

fn all_sent(form: &DynamicSchema) -> [Value; 5] {
    [
        sent::<Anthropic>(form),
        sent::<OpenAi>(form),
        sent::<Gemini>(form),
        sent::<Compatible>(form),
        sent::<Standard>(form),
    ]
}

fn has_key(json: &Value, wanted: &str) -> bool {
    match json {
        Value::Array(items) => items.iter().any(|item| has_key(item, wanted)),
        Value::Object(members) => {
            members.iter().any(|(key, member)| key == wanted || has_key(member, wanted))
        }
        _ => false,
    }
}

#[test]
fn a_lookaround_or_a_backreference_is_told_and_checked_but_not_sent() {
    for (pattern, good, bad) in [
        ("^(?=.*[0-9])[a-z0-9]+$", "a1", "ab"),
        ("^(?!admin)[a-z]+$", "ada", "admin"),
        ("(?<=x)y", "xy", "zy"),
        ("(?<!x)y", "zy", "xy"),
        (r"^(.)\1$", "aa", "ab"),
        (r"^(?<first>.)\k<first>$", "aa", "ab"),
    ] {
        let keyed = |key: &str| json!([{"key": key, "value": 1}]);
        let keys = json!({"pattern": pattern});
        let integer = json!({"type": "integer"});
        for (property, good, bad) in [
            (json!({"type": "string", "pattern": pattern}), json!(good), json!(bad)),
            (
                json!({"propertyNames": keys, "additionalProperties": integer}),
                json!({good: 1}),
                keyed(bad),
            ),
            (
                json!({"patternProperties": {pattern: integer}, "additionalProperties": false}),
                json!({good: 1}),
                keyed(bad),
            ),
        ] {
            let form = holding(property);
            for sent in all_sent(&form) {
                for keyword in ["pattern", "patternProperties", "propertyNames"] {
                    assert!(!has_key(&sent, keyword), "{sent}");
                }
                let words = sent["properties"]["x"]["description"].as_str().unwrap();
                assert!(words.contains(&json!(pattern).to_string()), "{words}");
            }
            assert_round_trips(&form, &[json!({"x": good})]);
            assert_eq!(faults::<OpenAi>(&form, json!({"x": bad})).len(), 1, "{pattern}");
        }
    }
}

#[test]
fn a_match_that_reaches_the_limit_is_a_refusal_wherever_it_stands() {
    let run = "a".repeat(60);
    let explosive = json!({"pattern": EXPLOSIVE});
    let entries = json!([{"key": run, "value": 1}]);
    for (property, written) in [
        (explosive.clone(), json!(run)),
        (json!({"type": "string", "not": explosive}), json!(run)),
        (json!({"type": "string", "oneOf": [explosive, {"minLength": 1}]}), json!(run)),
        (json!({"type": "string", "if": explosive, "then": false}), json!(run)),
        (json!({"type": "object", "propertyNames": {"not": explosive}}), entries.clone()),
        (json!({"patternProperties": {EXPLOSIVE: {"minimum": 2}}}), entries),
    ] {
        let plain = json!({"properties": {"x": property}});
        let recursive = json!({"properties": {"x": property, "next": {"$ref": "#"}}});
        for form in [plain, recursive].map(schema) {
            let faults = faults::<OpenAi>(&form, json!({"x": written}));
            assert!(faults[0].contains("limit on backtracking"), "{property}: {faults:?}");
        }
    }
}

#[test]
fn the_limit_is_shared_by_all_the_strings_of_a_value() {
    let list = |pattern| holding(json!({"items": {"type": "string", "pattern": pattern}}));
    let runs = Vec::from_iter((0..500).map(|index| format!("{}{index}", "a".repeat(40))));
    assert!(!faults::<OpenAi>(&list(EXPLOSIVE), json!({"x": runs})).is_empty());

    let without_b = list("^(?:(?!b).)*$");
    for texts in [runs, vec!["a".repeat(30_000)]] {
        assert!(without_b.parse::<OpenAi>(&json!({"x": texts}).to_string()).is_ok());
    }
}

#[test]
fn the_model_is_told_the_form_of_a_time_and_a_duration_that_pydantic_takes_too() {
    for (format, told, refused) in
        [("time", "09:30:00Z", "09:30:00"), ("duration", "PT1H0M5S", "PT1.5S")]
    {
        let form = holding(json!({"type": "string", "format": format}));
        for sent in all_sent(&form) {
            assert!(sent["properties"]["x"]["description"].as_str().unwrap().contains(told));
        }
        assert_round_trips(&form, &[json!({"x": told})]);
        assert!(faults::<OpenAi>(&form, json!({"x": refused}))[0].contains(told));
    }
}

#[test]
fn a_format_is_ignored_only_if_its_pattern_contradicts_it() {
    let time = |pattern| json!({"type": "string", "format": "time", "pattern": pattern});
    let local = time(r"^\d\d:\d\d(:\d\d)?$");
    for form in
        [holding(local.clone()), schema(json!({"properties": {"x": local, "y": {"$ref": "#"}}}))]
    {
        assert!(all_sent(&form).iter().all(|sent| !has_key(sent, "format")));
        assert_round_trips(&form, &[json!({"x": "09:30"})]);
        assert_eq!(faults::<OpenAi>(&form, json!({"x": "9:30"})).len(), 1);
    }
    for pattern in ["Z$", "^09", r"^\d\d:\d\d:\d\d(\.\d{7}-03:30)?$"] {
        assert_eq!(sent::<OpenAi>(&holding(time(pattern)))["properties"]["x"]["format"], "time");
    }
}

#[test]
fn pydantics_own_formats_are_checked() {
    for (format, good, bad) in [
        ("uuid4", "67e55044-10b1-426f-9247-bb680e5fe0c8", "67e55044-10b1-126f-9247-bb680e5fe0c8"),
        ("base64", "YWI=", "YWI"),
        ("base64url", "Pz8_", "Pz8/"),
        ("ipvanyaddress", "::1", "localhost"),
        ("ipv4interface", "192.0.2.1/24", "192.0.2.1/33"),
        ("ipv4network", "0.0.0.0/0", "192.0.2.1/24"),
        ("ipv6network", "2001:db8::/32", "192.0.2.0/24"),
    ] {
        let form = holding(json!({"type": "string", "format": format}));
        assert_round_trips(&form, &[json!({"x": good})]);
        assert_eq!(faults::<OpenAi>(&form, json!({"x": bad})).len(), 1, "{format}");
    }
}

#[test]
fn patterns_in_the_syntax_of_python_and_of_plain_javascript_are_read() {
    for (pattern, good, bad) in [
        (r"^\[a]$", "[a]", "a"),
        (r"^{a}$", "{a}", "a"),
        (r"^a\-\_\@\:\#\ \<b\>$", "a-_@:# <b>", "a"),
        (r"^[\w-.]+$", "a-.", "a,"),
        (r"^[a\_\@]+$", "a_@", "b"),
        (r"^(?=a)a\-b$", "a-b", "ab"),
        (r"\Aab\Z", "ab", "abc"),
        (r"\Aab\z", "ab", "cab"),
        (r"(?i)^ab$", "Ab", "b"),
        (r"(?i)^(?!b)ab$", "Ab", "b"),
        (r"^(?P<word>a+)$", "aa", "b"),
        (r"^(?P<word>a+)-(?P=word)$", "aa-aa", "aa-a"),
        (r"(?m)\Aa$", "a\nb", "b\na"),
        (r"^\p{Lu}{2}[.-\d]$", "ÉA-", "ÉA/"),
    ] {
        for draft in [
            "http://json-schema.org/draft-07/schema#",
            "https://json-schema.org/draft/2020-12/schema",
        ] {
            let text = json!({"type": "string", "pattern": pattern});
            let keyed =
                json!({"patternProperties": {pattern: text}, "additionalProperties": false});
            let properties = json!({"x": keyed, "next": {"$ref": "#"}});
            let form = schema(json!({"$schema": draft, "properties": properties}));
            let entry = |key, value| json!({"x": [{"key": key, "value": value}]});
            assert!(form.parse::<OpenAi>(&entry(good, good).to_string()).is_ok(), "{pattern}");
            assert!(
                faults::<OpenAi>(&form, entry(good, bad))[0].contains("must match"),
                "{pattern}"
            );
            assert_eq!(faults::<OpenAi>(&form, entry(bad, good)).len(), 1, "{pattern}");
        }
    }
    // Python reads this as a count, and JavaScript as four characters.
    assert!(DynamicSchema::new(r#"{"pattern":"a{,2}"}"#).is_err());
}

#[test]
fn a_flag_and_a_word_edge_keep_their_meaning_beside_a_lookaround() {
    for (pattern, text, is_valid) in [
        (r"(?s)^(?!.*secret)", "a\nsecret", false),
        (r"(?is)^(?!.*<script)", "a\n<SCRIPT>", false),
        (r"(?s)^.+$", "a\nb", true),
        (r"^(?s:.)+$", "a\nb", true),
        (r"^(?s:a).b$", "a\nb", false),
        (r"(?s)^(?-s:.)+$", "a\nb", false),
        (r"(?s)^[.]$", "a", false),
        (r"^(?!.*\bDROP\b)", "éDROP", false),
        (r"^(?=a)a\b", "aé", true),
        (r"^(?=a)a\B", "aé", false),
    ] {
        let schema = crate::holding(json!({"type": "string", "pattern": pattern}));
        let read = schema.parse::<structout::provider::OpenAi>(&json!({"x": text}).to_string());
        assert_eq!(read.is_ok(), is_valid, "{pattern}");
    }
}
