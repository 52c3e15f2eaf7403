//! What a part's context may and may not change.

use std::collections::BTreeMap;

use super::*;

impl Shown {
    /// The last heading, in square brackets, that starts before `position`.
    fn heading_before(&self, position: usize) -> Option<&str> {
        let start = self.text[..position].rfind('[')?;
        Some(&self.text[start..=start + self.text[start..].find(']')?])
    }

    /// Each marked stretch, with its heading.
    fn under_headings(&self, strays: bool) -> Vec<(Option<&str>, &str)> {
        let start = |item: &str| item.as_ptr().addr() - self.text.as_ptr().addr();
        self.marked(strays).into_iter().map(|it| (self.heading_before(start(it)), it)).collect()
    }
}

async fn whole<T>(extract: Extract<api::Anthropic>, text: &str) -> Value
where
    T: structout::Targets<structout::provider::Anthropic> + serde::de::DeserializeOwned + Serialize,
{
    json!(extract.run(&request::<T>(text)).await.unwrap().value)
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Row {
    #[structout(quote = "text")]
    account: String,
    #[structout(quote = "text")]
    amount: String,
}

/// Each row as its heading and its amount.
async fn rows(text: &str, part_chars: usize, strays: bool) -> Vec<String> {
    let script = model(move |shown| {
        let row = |(account, amount): (Option<&str>, _)| {
            Some(json!({"account": account?, "amount": amount}))
        };
        json!({"result": Value::from_iter(shown.under_headings(strays).into_iter().filter_map(row))})
    });
    let whole = extract(&script, part_chars).run(&request::<Vec<Row>>(text)).await.unwrap();
    whole.value.into_iter().map(|row| row.account + &row.amount).collect()
}

#[tokio::test(start_paused = true)]
async fn rows_that_quote_one_heading_are_all_kept() {
    let amounts = ["<1>", "<2>", "<3>", "<2>", "<2>", "<6>", "<7>"];
    let text = format!("[The savings account]\n\n{}", text_of(amounts));
    let expected = amounts.map(|amount| format!("[The savings account]{amount}"));
    for strays in [false, true] {
        for size in [45, 70, 90, 130] {
            assert_eq!(rows(&text, size, strays).await, expected, "{strays} {size}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_quote_that_stands_once_places_a_row_whose_longer_one_recurs() {
    let text = "[Ann] <unpaid>\n\n[Bob]\n\n<unpaid>";
    for strays in [false, true] {
        for size in [16, 23] {
            let expected = ["[Ann]<unpaid>", "[Bob]<unpaid>"];
            assert_eq!(rows(text, size, strays).await, expected, "{strays} {size}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_second_reading_takes_nothing_that_the_first_had_from_its_context() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Entry {
        section: Option<String>,
        #[structout(quote = "text")]
        clause: String,
    }
    let text = format!("[Rent] {FILLER} <pay it>\n\n<pay it> {FILLER} <other>");
    for strays in [false, true] {
        let script = model(move |shown| {
            let entry = |(section, clause)| json!({"section": section, "clause": clause});
            json!({"result": Value::from_iter(shown.under_headings(strays).into_iter().map(entry))})
        });
        let entries = ["<pay it>", "<pay it>", "<other>"]
            .map(|it| json!({"section": "[Rent]", "clause": it}));
        assert_eq!(whole::<Vec<Entry>>(extract(&script, 55), &text).await, json!(entries));
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_in_another_order_loses_nothing() {
    let text = text_of(["<fee> <rent>", "<fee> <tax>", "<fee>"]);
    let script = model(|shown| {
        let duties = shown.marked(false).into_iter().rev().map(|it| json!({"clause": it}));
        json!({"duties": Value::from_iter(duties)})
    });
    let whole = extract(&script, 50).run(&request::<Contract>(&text)).await.unwrap();
    assert_eq!(clauses(&whole.value), ["<fee>", "<rent>", "<fee>", "<tax>", "<fee>"]);
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Chapter {
    title: String,
    #[structout(inner(quote = "text"))]
    clauses: Vec<String>,
}

/// A model that finishes from its context a chapter whose heading is in its part.
fn chapters(shown: &Shown) -> Value {
    let clauses = |start: usize| {
        let end = shown.text[start + 1..].find('[').map_or(shown.text.len(), |at| start + 1 + at);
        let stretch = Shown { text: shown.text.clone(), own: start..end };
        json!(stretch.marked(false))
    };
    let mut all = Vec::new();
    if shown.own.start > 0 && !shown.text[shown.own.start..].trim_start().starts_with('[') {
        all.push(json!({"continued": true, "title": null, "clauses": clauses(shown.own.start)}));
    }
    for (start, _) in shown.text.match_indices('[').filter(|it| shown.own.contains(&it.0)) {
        let title = shown.heading_before(start + 1);
        all.push(json!({"continued": false, "title": title, "clauses": clauses(start)}));
    }
    json!({"result": all})
}

#[tokio::test(start_paused = true)]
async fn clauses_stay_in_their_chapters_wherever_the_cut_is() {
    let text = "[A]\n\n<Reserved>\n\n<a1>\n\n[B]\n\n<b1>\n\n<b2>\n\n[C]\n\n<Reserved>\n\n<c1>\n\n[D]\n\n<d1>";
    let expected = json!([
        {"title": "[A]", "clauses": ["<Reserved>", "<a1>"]},
        {"title": "[B]", "clauses": ["<b1>", "<b2>"]},
        {"title": "[C]", "clauses": ["<Reserved>", "<c1>"]},
        {"title": "[D]", "clauses": ["<d1>"]},
    ]);
    for size in 12..text.len() {
        let whole =
            extract(&model(chapters), size).run(&request::<Vec<Chapter>>(text)).await.unwrap();
        assert_eq!(json!(whole.value), expected, "{size}");
        let starts = whole.quotes.iter().map(|quote| quote.range.start);
        assert!(starts.eq(text.match_indices('<').map(|it| it.0)), "{size}");
    }
}

#[tokio::test(start_paused = true)]
async fn chapters_with_one_title_stay_apart() {
    let text = "[Notes]\n\n<a one>\n\n[Notes]\n\n<b one>";
    let expected = ["<a one>", "<b one>"].map(|it| json!({"title": "[Notes]", "clauses": [it]}));
    assert_eq!(whole::<Vec<Chapter>>(extract(&model(chapters), 9), text).await, json!(expected));
}

#[tokio::test(start_paused = true)]
async fn equal_items_with_no_quote_are_counted_across_a_cut() {
    let text = text_of(["<Pay.\n\nNow.>"; 6]);
    for (strays, size) in
        [false, true].into_iter().flat_map(|it| [42, 60, 95].map(|size| (it, size)))
    {
        let script = model(move |shown| json!({"result": shown.marked(strays)}));
        let items = whole::<Vec<String>>(extract(&script, size), &text).await;
        assert_eq!(items, json!(vec!["<Pay.\n\nNow.>"; 6]), "{strays} {size}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_item_from_another_document_comes_once() {
    #[derive(Deserialize, StructuredOutput)]
    struct Fees {
        #[structout(inner(quote = "annex"))]
        fees: Vec<String>,
    }
    let request = request::<Fees>(&text_of(numbered_duties(8))).document("annex", "Fee is 5");
    let script = Script::from_fn(|_| saying(json!({"fees": ["Fee is 5"]})));
    assert_eq!(extract(&script, 70).run(&request).await.unwrap().value.fees, ["Fee is 5"]);
}

#[tokio::test(start_paused = true)]
async fn an_item_across_a_cut_is_seen_with_few_spaces_and_with_no_context() {
    let item = "<甲方应付款。\n\n金额为 100元整。>";
    let text = format!("{item}{}", "无关的话。".repeat(400));
    let script = model(|shown| duties_in(shown, false));
    let first = extract(&script, 300).run(&request::<Contract>(&text)).await.unwrap();
    assert_eq!(clauses(&first.value), [item]);

    let line = format!("<{}>", [FILLER; 5].join(" "));
    let text = format!("<a>\n{line}\n<b>\n");
    let second =
        extract(&script, 80).context_chars(0).run(&request::<Contract>(&text)).await.unwrap();
    assert_eq!(clauses(&second.value), ["<a>", &line, "<b>"]);
}

#[tokio::test(start_paused = true)]
async fn a_variant_or_a_key_with_an_empty_list_is_not_nothing() {
    #[derive(Default, Deserialize, Serialize, StructuredOutput)]
    enum Verdict {
        #[default]
        Approved,
        Rejected {
            reasons: Vec<String>,
        },
    }
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Review {
        #[serde(default)]
        verdict: Verdict,
        #[structout(reshape)]
        notes: Option<BTreeMap<String, Vec<String>>>,
    }
    let script = model(|shown| match shown.own.start {
        0 => {
            json!({"verdict": {"Rejected": {"reasons": []}}, "notes": [{"key": "k", "value": []}]})
        }
        _ => json!({"verdict": null, "notes": null}),
    });
    let review = whole::<Review>(extract(&script, 70), &text_of(numbered_duties(2))).await;
    assert_eq!(review, json!({"verdict": {"Rejected": {"reasons": []}}, "notes": {"k": []}}));
}

#[tokio::test(start_paused = true)]
async fn the_model_is_asked_about_a_list_that_goes_on_in_a_copy() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Slide {
        #[structout(quote = "text")]
        title: String,
        bullets: Vec<String>,
    }
    let text = format!("[Plan] {}", text_of(["<one>", "<two>"]));
    let slide = |bullets: Value| json!({"title": "[Plan]", "bullets": bullets});
    for settled in [Some(slide(json!(["<ONE>", "<TWO>"]))), None] {
        let answer = json!({"/0": settled});
        let script = scripted(move |shown, told| {
            let bullets = Value::from_iter(shown.marked(false).iter().map(|it| it.to_uppercase()));
            saying(match told.contains("<ONE>") && told.contains("<TWO>") {
                true => answer.clone(),
                false => json!({"result": [slide(bullets)]}),
            })
        });
        let whole = extract(&script, 50).run(&request::<Vec<Slide>>(&text)).await;
        assert_eq!(whole.ok().map(|it| json!(it.value)), settled.map(|it| json!([it])));
    }
}

#[tokio::test(start_paused = true)]
async fn rows_that_quote_only_their_heading_are_all_kept() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Entry {
        #[structout(quote = "text")]
        account: String,
        amount: String,
    }
    let text = format!("[Savings]\n\n{}", text_of(["<1>", "<2>", "<3>"]));
    let entry =
        |(account, amount): (Option<&str>, &str)| json!({"account": account, "amount": amount});
    for strays in [false, true] {
        let script = model(
            move |shown| json!({"result": Value::from_iter(shown.under_headings(strays).into_iter().map(entry))}),
        );
        let expected = ["<1>", "<2>", "<3>"].map(|amount| entry((Some("[Savings]"), amount)));
        assert_eq!(whole::<Vec<Entry>>(extract(&script, 55), &text).await, json!(expected));
    }
}

#[tokio::test(start_paused = true)]
async fn a_currency_is_not_taken_from_an_amount_that_lost() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Money {
        amount: u32,
        currency: Option<String>,
    }
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Bill {
        total: Money,
    }
    let script = Script::from_fn(|request| {
        let text = &request.user_texts()[0];
        saying(match (text.contains("/total/currency"), text.contains("fee 0")) {
            (true, _) => json!({"/total/amount": 100, "/total/currency": "EUR"}),
            (_, true) => json!({"total": {"amount": 100, "currency": null}}),
            (_, false) => json!({"total": {"amount": 5, "currency": "JPY"}}),
        })
    });
    let bill =
        whole::<Bill>(extract(&script, 70).context_chars(0), &text_of(numbered_duties(2))).await;
    assert_eq!(bill, json!({"total": {"amount": 100, "currency": "EUR"}}));
}
