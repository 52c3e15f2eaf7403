//! The output that most subjects share, with the same rules in each library's words.

use std::sync::LazyLock;

use regex::Regex;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("^INV-[0-9]{6}$").unwrap());
static SKU: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[A-Z]{3}-[0-9]{4}$").unwrap());

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[derive(structout::StructuredOutput, schemars::JsonSchema)]
        #[derive(garde::Validate, validator::Validate)]
        #[garde(allow_unvalidated)]
        $item
    )*};
}

macro_rules! invoice_types {
    () => {
        use validator::Validate as _;

        outputs! {
            /// An invoice, as it is printed.
            pub struct Invoice {
                #[structout(pattern = "^INV-[0-9]{6}$")]
                #[garde(pattern("^INV-[0-9]{6}$"))]
                #[validate(regex(path = *crate::invoice::NUMBER))]
                pub number: String,
                #[garde(dive)]
                #[validate(nested)]
                pub customer: Customer,
                /// In the order in which they are printed.
                #[structout(length(min = 1, max = 1000))]
                #[garde(length(min = 1, max = 1000), dive)]
                #[validate(length(min = 1, max = 1000), nested)]
                pub lines: Vec<Line>,
                /// With tax.
                #[structout(range(min = 0.0))]
                #[garde(range(min = 0.0))]
                #[validate(range(min = 0.0))]
                pub total: f64,
                pub paid: bool,
            }

            pub struct Customer {
                #[structout(length(min = 1, max = 100))]
                #[garde(length(chars, min = 1, max = 100))]
                #[validate(length(min = 1, max = 100))]
                pub name: String,
                #[structout(format = "email")]
                #[garde(email)]
                #[validate(email)]
                pub email: String,
            }

            pub struct Line {
                /// The seller's code for the product.
                #[structout(pattern = "^[A-Z]{3}-[0-9]{4}$")]
                #[garde(pattern("^[A-Z]{3}-[0-9]{4}$"))]
                #[validate(regex(path = *crate::invoice::SKU))]
                pub sku: String,
                #[structout(length(min = 1, max = 200))]
                #[garde(length(chars, min = 1, max = 200))]
                #[validate(length(min = 1, max = 200))]
                pub description: String,
                #[structout(range(min = 1, max = 10000))]
                #[garde(range(min = 1, max = 10000))]
                #[validate(range(min = 1, max = 10000))]
                pub quantity: u32,
                /// Before tax.
                #[structout(range(min = 0.0))]
                #[garde(range(min = 0.0))]
                #[validate(range(min = 0.0))]
                pub unit_price: f64,
                #[structout(range(max = 100))]
                #[garde(range(max = 100))]
                #[validate(range(max = 100))]
                pub discount_percent: Option<u8>,
            }
        }
    };
}

invoice_types!();

macro_rules! ledger {
    ($($part:ident)*) => {
        $(mod $part { invoice_types!(); })*

        /// Ten kinds of invoice, for a schema ten times the size.
        #[derive(serde::Deserialize, structout::StructuredOutput, schemars::JsonSchema)]
        pub struct Ledger {
            $($part: $part::Invoice,)*
        }
    };
}

ledger!(north south east west online retail trade export rental service);

/// The usual size and ten times that.
pub fn samples() -> [(String, Invoice); 2] {
    [100, 1000].map(|lines| (format!("{lines} lines"), sample(lines)))
}

pub fn sample(lines: u32) -> Invoice {
    let line = |index: u32| Line {
        sku: format!("BLT-{index:04}"),
        description: format!("Stainless steel hex bolt, M{} x 40 mm, box of 50", index % 20 + 3),
        quantity: index % 40 + 1,
        unit_price: f64::from(index * 37 % 9000 + 99) / 100.0,
        discount_percent: index.is_multiple_of(4).then_some(15),
    };
    Invoice {
        number: "INV-004217".into(),
        customer: Customer { name: "Harbour Works Ltd".into(), email: "ap@example.com".into() },
        lines: (0..lines).map(line).collect(),
        total: 48_210.75,
        paid: false,
    }
}
