//! A pattern that a constant gives works as its literal does.

use serde::Deserialize;
use structout::manual::{Inspector, Link, Rules, Shape, pattern};
use structout::provider::{Anthropic, Compatible, Gemini, OpenAi, Standard};
use structout::{StructuredOutput, parse, schema};

use crate::support::{broken, faults};

const SKU: &str = r"^[A-Z]{2}-\d+$";

mod patterns {
    pub const WORD: &str = r"\bword";
    pub static LONG: &str = "^a{1,101}$";
}

#[derive(Debug, Deserialize, StructuredOutput)]
struct Constants {
    #[structout(pattern = SKU)]
    sku: String,
    #[structout(inner(pattern = patterns::WORD))]
    notes: Vec<String>,
    #[structout(pattern = patterns::LONG)]
    long: Option<String>,
    #[structout(pattern = Self::ANY)]
    any: String,
}

impl Constants {
    const ANY: &str = concat!("^.", "+$");
}

#[derive(StructuredOutput)]
struct Literals {
    #[structout(pattern = r"^[A-Z]{2}-\d+$")]
    sku: String,
    #[structout(inner(pattern = r"\bword"))]
    notes: Vec<String>,
    #[structout(pattern = "^a{1,101}$")]
    long: Option<String>,
    #[structout(pattern = "^.+$")]
    any: String,
}

#[test]
fn each_provider_gets_the_schema_of_the_literal() {
    macro_rules! assert_same {
        ($($provider:ty),*) => {$(
            assert_eq!(schema::<Constants, $provider>().as_str(), schema::<Literals, $provider>().as_str());
        )*};
    }
    assert_same!(Anthropic, OpenAi, Gemini, Compatible, Standard);
}

#[test]
fn a_reply_is_checked_against_it() {
    let good = r#"{"sku":"AB-1","notes":["a word"],"long":"aa","any":"x"}"#;
    assert_eq!(parse::<Constants>(good).unwrap().sku, "AB-1");
    let faults = faults::<Constants>(r#"{"sku":"AB-١","notes":["sword"],"long":"b","any":"\n"}"#);
    assert_eq!(faults.len(), 4);
    assert!(faults[0].starts_with("/sku pattern:") && faults[0].contains(SKU), "{faults:?}");
}

#[test]
fn a_generic_type_and_one_by_hand_take_it() {
    #[derive(StructuredOutput)]
    struct Line<T, const N: usize> {
        #[structout(pattern = SKU, length(max = N))]
        sku: String,
        amount: T,
    }

    struct Sku(&'static str);
    const RULES: Rules = Rules::NONE.pattern(pattern!(SKU));

    impl StructuredOutput for Sku {
        const SHAPE: Link = Link::new(&Shape::like::<String>("Sku").rules(&RULES));

        fn inspect<I: Inspector>(&self, _: &Rules, inspector: &mut I) {
            self.0.inspect(&RULES, inspector);
        }
    }

    let line = |sku: &str| Line::<_, 9> { sku: sku.into(), amount: 1u8 };
    assert_eq!((broken(&line("AB-1")).len(), broken(&line("ab")).len()), (0, 1));
    assert_eq!((broken(&Sku("AB-1")).len(), broken(&Sku("ab")).len()), (0, 1));
}
