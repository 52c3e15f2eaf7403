//! Finds the place in what the model wrote for a finding about the value.

use structout_core::json::{Json, Step, Value, pointer_of, unescape_step};
use structout_core::text::names::{self, Likeness};
use structout_core::validate::Validator;

use super::findings::Finding;
use super::import::CASE;
use super::names::respelled;

/// How much of a keyword's own text a message repeats.
const LONGEST: usize = 300;

/// Reports a finding about `plain`, the value that was validated, at its place in `written`, which
/// is what the model wrote.
pub(super) fn report(finding: Finding, written: Json<'_>, plain: Json<'_>, out: &mut Validator) {
    let Finding { pointer, rule, mut message, .. } = finding;
    let path = pointer.split('/').skip(1).map(unescape_step);
    let (pointer, inside) = trace(&Vec::from_iter(path), written, plain);
    if let Some((end, _)) = message.char_indices().nth(LONGEST) {
        message.replace_range(end.., "…");
    }
    if !inside.is_empty() {
        message = format!("holds JSON text, in which {inside} {message}");
    }
    out.report_at(pointer, rule, message);
}

/// The pointer in `written` for a path in `plain`, and the rest of the path if it leads into a string.
fn trace<'a>(mut path: &[String], mut written: Json<'a>, plain: Json<'a>) -> (String, String) {
    let mut pointer = String::new();
    let mut plain = Some(plain);
    while let [step, rest @ ..] = path
        && let Some(holder) = plain
        && !matches!(written.value(), Value::Text(_))
    {
        if let Some((key, inside)) = written.entries().next()
            && key.starts_with(CASE)
            && written.size() == inside.size() + 2
            && matches!(inside.value(), Value::Object | Value::List)
            && holder.get(key).is_none()
        {
            pointer += &pointer_of([Step::Key(key)]);
            written = inside;
            continue;
        }
        let item = |list: Json<'a>| list.children().nth(step.parse().ok()?);
        plain = if holder.value() == Value::List { item(holder) } else { holder.get(step) };
        let own = match (written.value(), holder.value()) {
            (Value::List, Value::List) => item(written),
            (Value::List, _) => entry(written, step),
            // The properties that an object does not list are in a map under one of its keys.
            _ => written
                .get(step)
                .or_else(|| written.children().filter_map(|it| entry(it, step)).last())
                .or_else(|| member(written, step))
                .or_else(|| member(written, &respelled(step))),
        };
        // An object or a list that is written as JSON text is wrapped in an object with one key.
        let is_boxed = own.is_none() && plain.is_some() && written.size() == 3;
        let Some(own) = own.or(written.children().last().filter(|_| is_boxed)) else {
            // A key that is missing from a map would go in a new entry.
            let new = (written.value() == Value::List).then_some("-");
            return (
                pointer + &pointer_of(new.into_iter().chain([&**step]).map(Step::Key)),
                String::new(),
            );
        };
        pointer += &written.locate(&[own.index()])[0].0;
        written = own;
        path = if is_boxed { path } else { rest };
    }
    (pointer, pointer_of(path.iter().map(|step| Step::Key(step))))
}

/// The value under `key`, which a model may have written in another letter case.
fn member<'a>(object: Json<'a>, key: &str) -> Option<Json<'a>> {
    let known = object.entries().map(|(own, _)| (own, own));
    object.get(names::find(known, key, Likeness::Case).one()?)
}

/// The value under `key` in a map that is written as a list of entries.
fn entry<'a>(map: Json<'a>, key: &str) -> Option<Json<'a>> {
    let is_own =
        |entry: &Json<'_>| member(*entry, "key").is_some_and(|it| it.value() == Value::Text(key));
    member(map.children().filter(|_| map.value() == Value::List).find(is_own)?, "value")
}
