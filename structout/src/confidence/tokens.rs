//! Finds the tokens of each key and value in a model's text.
//!
//! A token can end inside a character, and an API that gives no bytes then spells it in some other way.
//! So tokens and text are compared by their ASCII alone. JSON has other characters only inside strings.

use std::ops::Range;

use structout_core::json::{Content, Cursor, Json, Value};

/// A token that a model wrote.
#[derive(Clone)]
pub(crate) struct Token {
    /// Its text without what is not ASCII.
    ascii: String,
    log_probability: f64,
}

impl Token {
    pub(crate) fn new(bytes: &[u8], log_probability: f64) -> Self {
        Self { ascii: ascii(bytes), log_probability }
    }

    /// A token that is given as text, where `<0xE2>` stands for a byte.
    pub(crate) fn spelled(text: &str, log_probability: f64) -> Self {
        let digits = text.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => Self::new(&[byte], log_probability),
            None => Self::new(text.as_bytes(), log_probability),
        }
    }
}

fn ascii(bytes: &[u8]) -> String {
    bytes.iter().filter(|byte| byte.is_ascii()).map(|byte| char::from(*byte)).collect()
}

/// The probability of each node of `json`, which was read from `text`. A list or an object has one only if
/// it is empty, and is otherwise given 1. It is `None` if the tokens are not those of the text, or the JSON
/// had to be repaired.
pub(super) fn probabilities(tokens: &[Token], text: &str, json: Json<'_>) -> Option<Vec<f64>> {
    // A probability is at most 1, though rounding can leave its logarithm a little above 0.
    if !tokens.iter().all(|token| token.log_probability < 1e-4) {
        return None;
    }
    let spans = spans(text, json)?;
    let written = String::from_iter(tokens.iter().map(|token| &*token.ascii));
    let mut ends = Vec::with_capacity(tokens.len());
    for token in tokens {
        ends.push(ends.last().unwrap_or(&0) + token.ascii.len());
    }
    let ends_a_token = |end: usize| {
        let token_end = ends.get(ends.partition_point(|token_end| *token_end < end));
        token_end.is_some_and(|token_end| written[end..*token_end].trim().is_empty())
    };
    // Thinking can come before the text and hold a draft of it, and a special token can follow.
    let first = spans[0].start;
    let rest = ascii(text[first..].trim_end().as_bytes());
    let (mut offset, _) =
        written.rmatch_indices(&rest).find(|it| ends_a_token(it.0 + rest.len()))?;

    let ascii_length = |range: Range<usize>| text[range].bytes().filter(u8::is_ascii).count();
    let mut last_start = first;
    let probability = |(node, span): (Json<'_>, Range<usize>)| {
        offset += ascii_length(last_start..span.start);
        last_start = span.start;
        if node.size() > 1 {
            return 1.0;
        }
        let end = offset + ascii_length(span);
        let own = ends.partition_point(|token_end| *token_end <= offset)
            ..=ends.partition_point(|token_end| *token_end < end);
        tokens[own].iter().map(|token| token.log_probability.min(0.0)).sum::<f64>().exp()
    };
    Some(json.all().zip(spans).map(probability).collect())
}

/// The bytes of each node of `json` at the last place where `text` has it as strict JSON.
fn spans(text: &str, json: Json<'_>) -> Option<Vec<Range<usize>>> {
    let first = match json.value() {
        Value::List => '[',
        Value::Object => '{',
        _ => json.to_string().chars().next()?,
    };
    let mut spans = Vec::new();
    text.rmatch_indices(first).find_map(|(start, _)| {
        spans.clear();
        take(&mut Cursor::new(&text[start..]), json, &mut spans)?;
        Some(spans.iter().map(|span| start + span.start..start + span.end).collect())
    })
}

/// Takes `json` from the cursor, if it comes next.
fn take(cursor: &mut Cursor<'_>, json: Json<'_>, spans: &mut Vec<Range<usize>>) -> Option<()> {
    cursor.peek()?;
    let index = spans.len();
    spans.push(cursor.position()..0);
    let is_next = match json.value() {
        Value::List => take_children(cursor, json, *b"[,,]", spans).is_some(),
        Value::Object => take_children(cursor, json, *b"{:,}", spans).is_some(),
        Value::Text(text) => match cursor.string()? {
            Content::Borrowed(own) => own == text,
            Content::Unescaped(own) => own == text,
        },
        Value::Number(digits) => cursor.number()? == digits,
        Value::Null | Value::Bool(_) => cursor.take_word(&json.to_string()),
        Value::Word(_) => false,
    };
    spans[index].end = cursor.position();
    is_next.then_some(())
}

fn take_children(
    cursor: &mut Cursor<'_>,
    json: Json<'_>,
    [opening, before_odd, before_even, closing]: [u8; 4],
    spans: &mut Vec<Range<usize>>,
) -> Option<()> {
    cursor.take(opening).then_some(())?;
    for (index, child) in json.children().enumerate() {
        let separator = if index % 2 == 1 { before_odd } else { before_even };
        (index == 0 || cursor.take(separator)).then_some(())?;
        take(cursor, child, spans)?;
    }
    cursor.take(closing).then_some(())
}
