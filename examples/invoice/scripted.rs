//! Answers that were written for this example. None is the result of a call.

use serde_json::{Value, json};
use structout::testing::Script;

fn paper() -> Value {
    json!({
        "vendor": "Northwind Paper", "order_number": null, "currency": "EUR",
        "lines": [{"item": "Toner, black", "cents": 15800}, {"item": "A4 paper, box", "cents": 6250}],
        "total_proof": "Total due: 220.50 EUR", "total_cents": 22050,
    })
}

fn freight() -> Value {
    json!({
        "vendor": "Harbour Freight", "order_number": "PO-7731", "currency": "GBP",
        "lines": [{"item": "Pallet to Leeds", "cents": 34000}],
        "total_proof": "Amount payable £408.00", "total_cents": 40800,
    })
}

fn hosting() -> Value {
    json!({
        "vendor": "Cloudberry Hosting", "order_number": null, "currency": "USD",
        "lines": [{"item": "Server, March", "cents": 4900}, {"item": "Backups, March", "cents": 600}],
        "total_proof": "We've charged $55.00", "total_cents": 5500,
    })
}

fn credit() -> Value {
    json!({
        "vendor": "Northwind Paper", "order_number": "PO-7802", "currency": "EUR",
        "lines": [{"item": "Envelopes", "cents": 3000}, {"item": "Credit from 1042", "cents": -1000}],
        "total_proof": "To pay: 20.00 EUR", "total_cents": 2000,
    })
}

fn changed(mut answer: Value, changes: Value) -> Value {
    for (key, value) in changes.as_object().into_iter().flatten() {
        answer[key] = value.clone();
    }
    answer
}

/// One invoice with a second try, then the samples with the short prompt, then with the long one.
pub fn script() -> Script {
    let made_up = json!({"vendor": "Northwind", "total_proof": "Grand total: 220.50"});
    let before_tax = json!({"total_proof": "Subtotal £340.00", "total_cents": 34000});
    let answers = [
        changed(paper(), made_up),
        paper(),
        changed(paper(), json!({"order_number": "1042"})),
        changed(freight(), before_tax),
        changed(hosting(), json!({"order_number": "CB-88"})),
        credit(),
        paper(),
        freight(),
        changed(hosting(), json!({"lines": [{"item": "Server, March", "cents": 4900}]})),
        credit(),
    ];
    answers.iter().fold(Script::new(), |script, answer| script.answer(answer.to_string()))
}
