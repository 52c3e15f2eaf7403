//! Texts made of a few words, so that every quote recurs near every cut, and models with each habit.

use std::ops::Range;

use super::*;
use crate::support::Random;

/// What a model gives beside the items of its part.
#[derive(Clone, Copy, Debug)]
enum Habit {
    KeepsToItsPart,
    GivesAll,
    StartsEarly,
    ReadsOn,
}

const HABITS: [Habit; 4] =
    [Habit::KeepsToItsPart, Habit::GivesAll, Habit::StartsEarly, Habit::ReadsOn];

impl Habit {
    fn range(self, Shown { text, own }: &Shown) -> Range<usize> {
        match self {
            Self::KeepsToItsPart => own.clone(),
            Self::GivesAll => 0..text.len(),
            Self::StartsEarly => 0..own.end,
            Self::ReadsOn => own.start..text.len(),
        }
    }
}

/// The headings and clauses that `text` has whole, each with its start.
fn marks(text: &str) -> Vec<(usize, &str)> {
    let is_whole = |word: &&str| word.starts_with(['[', '<']) && word.ends_with([']', '>']);
    let start = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    text.split_whitespace().filter(is_whole).map(|word| (start(word), word)).collect()
}

/// Reads random texts with a model that gives `answer` for a stretch of what it is shown. Each must give what
/// that is for the whole text. A heading has up to `most_clauses`.
async fn check<T>(most_clauses: usize, answer: fn(&str, Range<usize>) -> Vec<Value>)
where
    T: StructuredOutput + serde::de::DeserializeOwned + Serialize,
    Vec<T>: structout::Targets<structout::provider::Anthropic>,
{
    let mut random = Random(2028);
    for habit in HABITS.repeat(8) {
        let mut text = String::new();
        for _ in 0..2 + random.below(3) {
            text += &format!("[Head{}]\n", random.below(2));
            for _ in 0..=random.below(most_clauses) {
                text += &format!("<fee{}>\n", random.below(2));
            }
        }
        let (size, context) = (9 + random.below(20), random.pick(&[40, 1000]));
        let script = model(move |it| json!({"result": answer(&it.text, habit.range(it))}));
        let case = format!("{habit:?}, parts of {size}, context {context}: {text:?}");
        let extract = extract(&script, size).context_chars(context);
        let whole = extract.run(&request::<Vec<T>>(&text)).await.expect(&case);
        let mut expected = answer(&text, 0..text.len());
        for item in expected.iter_mut().filter_map(Value::as_object_mut) {
            item.remove("continued");
        }
        assert_eq!(json!(whole.value), json!(expected), "{case}");
    }
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Row {
    #[structout(quote = "text")]
    heading: String,
    #[structout(quote = "text")]
    clause: String,
}

#[tokio::test(start_paused = true)]
async fn items_with_no_quote() {
    check::<String>(3, |text, range| {
        marks(text).into_iter().filter(|it| range.contains(&it.0)).map(|it| it.1.into()).collect()
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn rows_that_begin_with_a_heading_of_their_own() {
    check::<Row>(1, |text, range| {
        let marks = marks(text);
        let rows =
            marks.windows(2).filter(|it| it[0].1.starts_with('[') && range.contains(&it[0].0));
        rows.map(|row| json!({"heading": row[0].1, "clause": row[1].1})).collect()
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn rows_that_share_a_heading() {
    check::<Row>(3, |text, range| {
        let mut heading = None;
        let mut rows = Vec::new();
        for (start, word) in marks(text) {
            if word.starts_with('[') {
                heading = Some(word);
            } else if heading.is_some() && range.contains(&start) {
                rows.push(json!({"heading": heading, "clause": word}));
            }
        }
        rows
    })
    .await;
}

fn chapters(text: &str, range: Range<usize>) -> Vec<Value> {
    let mut chapters: Vec<(Option<&str>, Vec<&str>)> = Vec::new();
    for (_, word) in marks(text).into_iter().filter(|it| range.contains(&it.0)) {
        match chapters.last_mut() {
            _ if word.starts_with('[') => chapters.push((Some(word), Vec::new())),
            Some((_, clauses)) => clauses.push(word),
            None => chapters.push((None, vec![word])),
        }
    }
    let chapter = |(title, clauses): (Option<&str>, _)| json!({"continued": title.is_none(), "title": title, "clauses": clauses});
    chapters.into_iter().map(chapter).collect()
}

#[tokio::test(start_paused = true)]
async fn chapters_with_a_quoted_title() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Chapter {
        #[structout(quote = "text")]
        title: String,
        #[structout(inner(quote = "text"))]
        clauses: Vec<String>,
    }
    check::<Chapter>(3, chapters).await;
}

#[tokio::test(start_paused = true)]
async fn chapters_with_a_plain_title() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Chapter {
        title: String,
        #[structout(inner(quote = "text"))]
        clauses: Vec<String>,
    }
    check::<Chapter>(3, chapters).await;
}

/// Equal items lie across most cuts, and the model words each answer in its own way.
#[tokio::test(start_paused = true)]
async fn items_that_each_answer_words_and_quotes_otherwise() {
    #[derive(Deserialize, StructuredOutput)]
    struct Incident {
        #[structout(quote = "text")]
        proof: String,
        note: usize,
        whole: String,
    }
    let mut random = Random(2029);
    for round in 0..32 {
        let (strays, kind_of_quote) = (round % 2 == 0, round / 2 % 2);
        let incident = |_| {
            let (what, why) =
                (random.pick(&["Crash", "Stall"]), random.pick(&["disk", "disk full"]));
            format!("<{what} in worker\n\nat frame one\n\nby {why} >")
        };
        let incidents = Vec::from_iter((0..10).map(incident));
        let script = model(move |shown| {
            let note = (shown.text.len() + shown.own.len()) % 3;
            let incident = |whole: &str| {
                let from_start = [whole, &whole[..whole.len() - 2], &whole[7..]][note];
                let proof = [from_start, &whole[whole.rfind("by").unwrap()..]][kind_of_quote];
                json!({"proof": proof, "note": note, "whole": whole})
            };
            json!({"result": Value::from_iter(shown.marked(strays).into_iter().map(incident))})
        });
        let extract = extract(&script, 60 + random.below(100)).context_chars(150);
        let found = extract.run(&request::<Vec<Incident>>(&incidents.join("\n"))).await.unwrap();
        assert!(found.value.iter().all(|it| it.whole.contains(&it.proof)));
        assert_eq!(
            Vec::from_iter(found.value.into_iter().map(|it| it.whole)),
            incidents,
            "{round}"
        );
    }
}
