//! Checking a value against its rules.

use std::hint::black_box;

use crate::harness::{Contender, compare};
use crate::invoice::{Invoice, sample, samples};

type Accepts = fn(&Invoice) -> bool;

const VALIDATORS: [(&str, Accepts); 3] = [
    ("garde", |invoice| garde::Validate::validate(invoice).is_ok()),
    ("validator", |invoice| validator::Validate::validate(invoice).is_ok()),
    ("structout", |invoice| structout::StructuredOutput::validate(invoice).is_ok()),
];

/// One for each rule.
const FAULTS: [fn(&mut Invoice); 10] = [
    |invoice| invoice.number.push('0'),
    |invoice| invoice.customer.name.clear(),
    |invoice| invoice.customer.email = "nobody".into(),
    |invoice| invoice.lines.clear(),
    |invoice| invoice.total = -1.0,
    |invoice| invoice.lines[99].sku.make_ascii_lowercase(),
    |invoice| invoice.lines[99].description = "x".repeat(201),
    |invoice| invoice.lines[99].quantity = 0,
    |invoice| invoice.lines[99].unit_price = -0.01,
    |invoice| invoice.lines[99].discount_percent = Some(101),
];

pub fn run() {
    for (index, spoil) in FAULTS.iter().enumerate() {
        let mut invoice = sample(100);
        spoil(&mut invoice);
        for (name, accepts) in VALIDATORS {
            assert!(!accepts(&invoice), "{name} misses fault {index}");
        }
    }
    for (case, invoice) in &samples() {
        let contenders = VALIDATORS.map(|(name, accepts)| {
            Contender::new(name, move || assert!(accepts(black_box(invoice))))
        });
        compare(case, contenders.into());
    }
}
