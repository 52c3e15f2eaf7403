use serde::Serialize;
use serde_json::{Value, json};
use structout::{Error, lenient, tags};

use crate::dice::seeds;
use crate::tags::Omit;
use crate::values::{Person, Report, person, report};

fn plain(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

#[track_caller]
fn assert_read<T: Serialize>(read: Result<T, Error>, expected: &T, seed: u64, text: &str) {
    let read = read.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
    // Field by field first, for a short message.
    for (key, expected) in plain(expected).as_object().into_iter().flatten() {
        assert_eq!(&plain(&read)[key], expected, "seed {seed}, {key}:\n{text}");
    }
    assert_eq!(plain(&read), plain(expected), "seed {seed}:\n{text}");
}

#[test]
fn noisy_tags_read_back_equal() {
    for (seed, mut dice) in seeds() {
        let value = report(&mut dice);
        let text = crate::tags::write(&plain(&value), &mut dice, Omit::Settled);
        assert_read(tags::parse(&text), &value, seed, &text);
    }
}

#[test]
fn tags_left_open_anywhere_give_the_value_or_an_error() {
    let (mut read, mut refused) = (0, 0);
    for (seed, mut dice) in seeds() {
        let value = report(&mut dice);
        let text = crate::tags::write(&plain(&value), &mut dice, Omit::Recklessly);
        match tags::parse::<Report>(&text) {
            Err(_) => refused += 1,
            outcome => {
                assert_read(outcome, &value, seed, &text);
                read += 1;
            }
        }
    }
    assert!(read > 0 && refused > 0, "{read} read, {refused} refused");
}

#[test]
fn tags_that_are_cut_off_give_no_other_value() {
    for (seed, mut dice) in seeds() {
        let value = report(&mut dice);
        let text = crate::tags::write(&plain(&value), &mut dice, Omit::Settled);
        // Near the end, where every field may have begun.
        let cut = &text[..text.floor_char_boundary(text.len() - dice.below(150))];
        if let Ok(read) = tags::parse::<Report>(cut) {
            assert_read(Ok(read), &value, seed, cut);
        }
    }
}

#[test]
fn a_list_in_tags_cut_at_any_place_gives_no_other_value() {
    for (seed, mut dice) in seeds().step_by(10) {
        let value = dice.several(2, person);
        let text = crate::tags::write(&plain(&value), &mut dice, Omit::Settled);
        assert_read(tags::parse(&text), &value, seed, &text);
        for (end, _) in text.char_indices() {
            if let Ok(read) = tags::parse::<Vec<Person>>(&text[..end]) {
                assert_read(Ok(read), &value, seed, &text[..end]);
            }
        }
    }
}

#[test]
fn noisy_json_reads_back_equal() {
    for (seed, mut dice) in seeds() {
        let value = report(&mut dice);
        let (text, _) = crate::json::write(&plain(&value), &mut dice);
        assert_read(lenient::parse(&text).map(|read| read.value), &value, seed, &text);
    }
}

#[test]
fn json_cut_at_any_place_before_its_end_is_refused() {
    for (seed, mut dice) in seeds().step_by(5) {
        let value = vec![person(&mut dice), person(&mut dice)];
        let document = if dice.one_in(2) { plain(&value) } else { json!({"result": value}) };
        let (text, span) = crate::json::write(&document, &mut dice);
        assert_read(lenient::parse(&text).map(|read| read.value), &value, seed, &text);
        for (end, _) in text[..span.end].char_indices() {
            let read = lenient::parse::<Vec<Person>>(&text[..end]);
            assert!(read.is_err(), "seed {seed}: {read:?}\n{}", &text[..end]);
        }
    }
}
