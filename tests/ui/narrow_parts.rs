use std::collections::BTreeMap;

use structout::StructuredOutput;

#[derive(StructuredOutput)]
#[structout(providers(openai))]
struct Unit;

#[derive(StructuredOutput)]
struct Direct {
    unit: Unit,
}

#[derive(StructuredOutput)]
enum InAVariant {
    Units(Vec<Unit>),
}

#[derive(StructuredOutput)]
struct Page<T> {
    item: T,
}

#[derive(StructuredOutput)]
struct InAnInstance {
    page: Page<Unit>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, StructuredOutput)]
#[structout(providers(openai))]
enum Key {
    A,
}

#[derive(StructuredOutput)]
struct AsAKey {
    #[structout(reshape)]
    counts: BTreeMap<Key, u8>,
}

mod shadowed {
    type String = super::Unit;

    #[derive(structout::StructuredOutput)]
    struct UnderAStandardName {
        unit: String,
    }
}

#[derive(StructuredOutput)]
#[structout(providers(openai))]
struct AsNarrow {
    unit: Unit,
}

fn main() {}
