//! Every labelled span of a long text comes out of `Extract` once, from a model that answers with the labels
//! of whatever it is shown.
//!
//! The texts are from LitBank, which is kept outside the repository. `docs/performance.md` has the results.

#[path = "../examples/support/shown.rs"]
mod shown;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::{env, fs};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::extract::Extract;
use structout::testing::Script;
use structout::{Client, Request, StructuredOutput, api};

use self::shown::Shown;

#[derive(Deserialize)]
struct Passage {
    text: String,
    spans: Vec<Span>,
}

#[derive(Clone, Deserialize)]
struct Span {
    kind: String,
    start: usize,
    end: usize,
}

#[derive(Deserialize, StructuredOutput)]
struct Mention {
    kind: String,
    /// Where the span starts in its copy of the passages. Only the test reads it.
    offset: Option<usize>,
    #[structout(quote = "novel")]
    words: String,
}

/// The passages as one text, with its spans in order.
struct Labels {
    text: String,
    spans: Vec<Span>,
    /// Where each stretch of some bytes starts, to find what a model is shown.
    starts: HashMap<Vec<u8>, Vec<usize>>,
}

const KEY_BYTES: usize = 12;

impl Labels {
    fn read() -> Self {
        let file = env::var("STRUCTOUT_LITBANK").expect("STRUCTOUT_LITBANK is not set");
        let mut text = String::new();
        let mut spans = Vec::new();
        for line in fs::read_to_string(file).unwrap().lines() {
            let passage: Passage = serde_json::from_str(line).unwrap();
            let shifted =
                |it: Span| Span { start: it.start + text.len(), end: it.end + text.len(), ..it };
            spans.extend(passage.spans.into_iter().map(shifted));
            text += &passage.text;
            text += "\n\n";
        }
        spans.sort_by_key(|span| (span.start, span.end));
        let mut starts: HashMap<_, Vec<_>> = HashMap::new();
        for (start, key) in
            text.repeat(2).as_bytes().windows(KEY_BYTES).take(text.len()).enumerate()
        {
            starts.entry(key.to_vec()).or_default().push(start);
        }
        Self { text, spans, starts }
    }

    /// The spans within `range` of the text's endless repetition.
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = Span> {
        let length = self.text.len();
        (range.start / length..=range.end / length).flat_map(move |copy| {
            let shift = copy * length;
            let Range { start, end } = range;
            let first = self.spans.partition_point(|span| span.start + shift < start);
            let near = self.spans[first..].iter().take_while(move |span| span.start + shift < end);
            let shifted = move |it: &Span| Span {
                start: it.start + shift,
                end: it.end + shift,
                kind: it.kind.clone(),
            };
            near.map(shifted).filter(move |span| span.end <= end)
        })
    }

    fn start_of(&self, shown: &str) -> usize {
        let text = self.text.as_bytes();
        let is_there =
            |start: &usize| shown.bytes().zip(*start..).all(|(it, at)| it == text[at % text.len()]);
        let candidates = shown.as_bytes().get(..KEY_BYTES).map(|key| self.starts[key].clone());
        candidates.unwrap_or_else(|| (0..text.len()).collect()).into_iter().find(is_there).unwrap()
    }
}

#[derive(Clone, Copy, Debug)]
struct Model {
    /// It gives the spans of the context too.
    strays: bool,
    /// It is cut off if it has more to give.
    most_items: usize,
    /// It quotes on past a span until the words stand only once in what it is shown.
    quotes_enough: bool,
}

impl Model {
    fn answer(self, labels: &Labels, shown: &Shown) -> Script {
        let offset = labels.start_of(&shown.text);
        let spans = labels.within(offset..offset + shown.text.len());
        let spans = Vec::from_iter(
            spans.filter(|it| self.strays || shown.own.contains(&(it.start - offset))),
        );
        if spans.len() > self.most_items {
            return Script::new().truncated(r#"{"result":[{"#);
        }
        let mention = |span: Span| {
            let rest = &shown.text[span.start - offset..];
            let mut ends = rest.match_indices([' ', '\n']).map(|it| it.0).chain([rest.len()]);
            let is_enough = |end: &usize| {
                *end >= span.end - span.start + 20
                    && shown.text.matches(&rest[..*end]).nth(1).is_none()
            };
            let end = match self.quotes_enough {
                true => ends.find(is_enough).unwrap_or(rest.len()),
                // A quote cannot end inside a word, as the span `orchard` of `orchard-embowered` does.
                false => ends.find(|end| *end >= span.end - span.start).unwrap(),
            };
            let offset = self.quotes_enough.then_some(span.start % labels.text.len());
            json!({"kind": span.kind, "offset": offset, "words": rest[..end]})
        };
        Script::new()
            .answer(json!({"result": Value::from_iter(spans.into_iter().map(mention))}).to_string())
    }
}

async fn check(labels: &Arc<Labels>, copies: usize, part_chars: usize, model: Model) {
    let text = labels.text.repeat(copies);
    let own_labels = Arc::clone(labels);
    let script = Script::from_fn(move |it| {
        model.answer(&own_labels, &Shown::of(&it.user_texts()[0], "novel"))
    });
    let client = Client::new(api::Anthropic::new("key")).transport(script);
    let request = Request::<Vec<Mention>>::new("m").document("novel", &text);
    let case = format!("{copies} copies, parts of {part_chars}, {model:?}");
    let whole = Extract::new(&client).part_chars(part_chars).run(&request).await.expect(&case);

    let spans = Vec::from_iter(labels.within(0..text.len()));
    let mut misplaced = 0;
    for ((mention, quote), span) in whole.value.iter().zip(&whole.quotes).zip(&spans) {
        let words = &text[span.start..span.end];
        assert!(
            mention.kind == span.kind && mention.words.starts_with(words),
            "{case}: at {}",
            span.start
        );
        assert!(
            mention.offset.is_none_or(|it| it == span.start % labels.text.len()),
            "{case}: at {}",
            span.start
        );
        if quote.range.start != span.start {
            assert!(quote.is_ambiguous && !model.quotes_enough, "{case}: at {}", span.start);
            misplaced += 1;
        }
    }
    assert_eq!(whole.value.len(), spans.len(), "{case}");
    let requests = whole.usage.total() / 15;
    println!(
        "{case}: {} spans, {misplaced} misplaced, {requests} requests for {} parts",
        spans.len(),
        whole.parts
    );
}

#[tokio::test(start_paused = true)]
async fn every_span_comes_once_at_its_own_place() {
    let labels = Arc::new(Labels::read());
    let copies = env::var("STRUCTOUT_COPIES").map_or(1, |copies| copies.parse().unwrap());
    let sizes = env::var("STRUCTOUT_PART_CHARS").unwrap_or("1500".into());
    for quotes_enough in [true, false] {
        for strays in [true, false] {
            let model = Model { strays, most_items: usize::MAX, quotes_enough };
            for part_chars in sizes.split(',').map(|size| size.parse().unwrap()) {
                check(&labels, copies, part_chars, model).await;
            }
            check(&labels, copies, 40_000, Model { most_items: 70, ..model }).await;
        }
    }
}
