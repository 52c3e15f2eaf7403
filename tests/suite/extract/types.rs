//! Lists at any depth, in each kind of type and each mode.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

#[tokio::test(start_paused = true)]
async fn lists_join_through_structs_options_maps_conversions_and_variants() {
    #[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
    struct File {
        #[serde(flatten)]
        flat: Contract,
        inner: Option<Wrapped>,
        #[structout(reshape)]
        by_party: BTreeMap<String, Vec<Duty>>,
        parties: BTreeSet<String>,
        kind: Kind,
        #[structout(inner(length(min = 3)))]
        #[serde(default)]
        notes: Vec<String>,
    }
    #[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
    #[serde(from = "Contract")]
    struct Wrapped(usize);
    impl From<Contract> for Wrapped {
        fn from(contract: Contract) -> Self {
            Self(contract.duties.len())
        }
    }
    #[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
    #[serde(tag = "type")]
    enum Kind {
        Lease { duties: Vec<Duty> },
        Letter,
    }

    let script = model(|shown| {
        let duties = &duties_in(shown, true)["duties"];
        json!({
            "duties": duties,
            "inner": {"duties": duties},
            "by_party": [{"key": "Ann", "value": duties}],
            "parties": ["Ann"],
            "kind": (shown.own.start > 0).then(|| json!({"type": "Lease", "duties": duties})),
            "notes": [],
        })
    });
    let sentences = numbered_duties(12);
    let whole = extract(&script, 200).run(&request::<File>(&text_of(&sentences))).await.unwrap();
    let duties = Vec::from_iter(sentences.into_iter().map(|clause| Duty { clause }));
    let expected = File {
        flat: Contract { duties: duties.clone() },
        inner: Some(Wrapped(12)),
        by_party: [("Ann".into(), duties.clone())].into(),
        parties: ["Ann".into()].into(),
        kind: Kind::Lease { duties },
        notes: Vec::new(),
    };
    assert_eq!(whole.value, expected);
    assert!(whole.quotes.iter().any(|quote| quote.pointer == "/by_party/Ann/11/clause"));
}

#[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
struct Chapter {
    #[structout(quote = "text")]
    title: String,
    duties: Vec<Duty>,
}

fn chapters_in(shown: &Shown, strays: bool) -> Value {
    let mut chapters = Vec::new();
    for marked in shown.marked(strays) {
        if marked.starts_with("<Chapter") {
            chapters.push(json!({"continued": false, "title": marked, "duties": []}));
            continue;
        } else if chapters.is_empty() {
            chapters.push(json!({"continued": true, "title": null, "duties": []}));
        }
        let duties = chapters.last_mut().unwrap()["duties"].as_array_mut().unwrap();
        duties.push(json!({"clause": marked}));
    }
    json!({"result": chapters})
}

#[tokio::test(start_paused = true)]
async fn an_item_with_a_list_goes_on_across_parts() {
    let mut clauses = numbered_duties(100).into_iter().map(|clause| Duty { clause });
    let chapter = |(number, length)| Chapter {
        title: format!("<Chapter {number}>"),
        duties: clauses.by_ref().take(length).collect(),
    };
    let chapters = Vec::from_iter([40, 1, 0, 3, 2, 30, 5].into_iter().enumerate().map(chapter));
    let lines = chapters
        .iter()
        .flat_map(|it| [&it.title].into_iter().chain(it.duties.iter().map(|it| &it.clause)));
    let text = text_of(lines);
    for strays in [false, true] {
        for part_chars in [70, 130, 200, 450, 1000, 3000] {
            let script = model(move |shown| chapters_in(shown, strays));
            let whole = extract(&script, part_chars).run(&request::<Vec<Chapter>>(&text)).await;
            assert_eq!(whole.unwrap().value, chapters, "{strays} {part_chars}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn such_an_item_is_held_to_its_rules_where_the_part_has_all_of_it() {
    let text = text_of((0..8).map(|number| format!("<Chapter {number}>")));
    let script = scripted(|shown, told| {
        let mut answer = chapters_in(shown, false);
        if !told.contains("/1/title: is required") {
            answer["result"][1]["title"] = Value::Null;
        }
        saying(answer)
    });
    let whole = extract(&script, 200).run(&request::<Vec<Chapter>>(&text)).await.unwrap();
    assert_eq!((whole.value.len(), script.requests().len()), (8, 4));
}

#[tokio::test(start_paused = true)]
async fn an_item_comes_out_as_one_request_would_give_it() {
    #[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
    #[structout(reshape)]
    struct Odd {
        #[structout(quote = "text")]
        clause: String,
        cleared: Option<Option<u8>>,
        kept: Option<Option<u8>>,
        pair: (u128, f32),
        by_number: BTreeMap<u8, bool>,
        free: Value,
        #[structout(choice = "teams")]
        team: String,
    }
    let answer = |shown: &Shown| {
        let item = |clause| {
            format!(
                r#"{{"clause":"{clause}","cleared":{{"set_to":null}},"kept":null,"pair":{{"0":{},"1":0.1}},
                "by_number":[{{"key":7,"value":true}}],"free":"{{\"a\":[\"1\"]}}","team":"WEB"}}"#,
                u128::MAX
            )
        };
        format!(
            r#"{{"result":[{}]}}"#,
            Vec::from_iter(shown.marked(false).into_iter().map(item)).join(",")
        )
    };
    let script = scripted(move |shown, _| Script::new().answer(answer(shown)));
    let request = request::<Vec<Odd>>(&text_of(numbered_duties(4))).choices("teams", ["web"]);
    let at_once = client(&script).send(&request).await.unwrap();
    let whole = extract(&script, 70).run(&request).await.unwrap();
    assert_eq!((whole.value, whole.quotes, whole.parts), (at_once.value, at_once.quotes, 4));
}

#[tokio::test(start_paused = true)]
async fn each_mode_and_provider_reads_in_parts() {
    let sentences = Vec::from_iter((0..6).map(|number| format!("<Fee {number}>")));
    let text = text_of(&sentences);
    let script = model(|shown| duties_in(shown, true));
    for name in ["anthropic", "openai", "openai-chat", "gemini", "compatible"] {
        let config = api::Config {
            api: name.parse().unwrap(),
            base_url: Some("http://127.0.0.1:1".into()),
            key: Some("key".into()),
        };
        let client = Client::new(api::Any::new(&config).unwrap()).transport(script.clone());
        let extract = Extract::new(&client).part_chars(100);
        let request = Request::<Contract>::new("m").document("text", &text);
        assert_eq!(clauses(&extract.run(&request).await.unwrap().value), sentences);
        assert!(script.requests().pop().unwrap().body().contains("additionalProperties"));
        assert_eq!(clauses(&extract.run(&request.prompted()).await.unwrap().value), sentences);
        assert!(script.requests().pop().unwrap().body().contains("Its type:"));
    }

    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Fees {
        owner: String,
        fees: Vec<u8>,
    }
    let script = scripted(|shown, _| {
        let fees = String::from_iter(
            shown.marked(false).iter().map(|it| format!("<item>{}</item>", &it[5..6])),
        );
        let owner = if shown.own.start == 0 { "<owner>Ann</owner>\n" } else { "" };
        Script::new().answer(format!("{owner}<fees>{fees}</fees>"))
    });
    let fees = extract(&script, 100).run(&request::<Fees>(&text).tags()).await.unwrap().value;
    assert_eq!((&*fees.owner, fees.fees), ("Ann", vec![0, 1, 2, 3, 4, 5]));
}
