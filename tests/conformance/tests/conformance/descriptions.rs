//! Doc comments reach the model.

use structout_conformance::case;

types! {
    /// A storage class.
    enum Tier { Hot, Cold }
    /// A wiki page.
    struct Page {
        /// Where it is kept.
        tier: Tier,
    }
}
case!(a_documented_enum_field_is_inlined: Page, has(r#"{"description":"A wiki page.","#),
    has(r#""tier":{"description":"Where it is kept.","type":"string","enum":["Hot","Cold"]}"#));

types! {
    enum Mode {
        /// Replace.
        Write,
        /// Patch.
        Edit,
        Read,
    }
    struct Change { mode: Mode }
}
case!(documented_unit_variants_stay_a_plain_enum: Change,
    has(r#"{"description":"- Write: Replace.\n- Edit: Patch.","type":"string","enum":["Write","Edit","Read"]}"#));

types! {
    #[serde(tag = "kind")]
    enum Action {
        /// Go somewhere.
        Go {
            /// The place.
            to: String,
        },
        /// Stay put.
        Stop,
        /// Publish it.
        Post(Page),
    }
}
case!(variants_with_data_are_described_on_their_branches: Action, wrapped,
    has("Go somewhere."), has("The place."), has("Stay put."), has(r"Publish it.\nA wiki page."));

types! {
    /// For programmers.
    #[structout(description = "For \"models\": a \\ and\na line,\t語.")]
    struct Replaced { flag: bool }
}
case!(description_replaces_the_comment_and_is_escaped: Replaced, has(r#"{"description":"For \"models\": a \\ and\na line,"#));

types! {
    /// In euros.
    struct Price(#[structout(range(min = 0))] f64);
    struct Offer {
        /// If known.
        price: Option<Price>,
    }
}
case!(a_field_and_its_newtype_are_both_described: Offer, has(r"If known.\nIn euros."));

types! {
    /// A filter.
    #[serde(untagged)]
    enum Filter {
        /// By class.
        Class(Tier),
        /// By mode.
        Mode(Mode),
    }
}
case!(untagged_variants_keep_their_comments: Filter, wrapped, has("A filter."), has(r"By class.\nA storage class."), has(r"By mode.\n- Write: Replace."));

types! {
    enum Coupon {
        /// A sum off.
        Fixed(
            /// In cents.
            u32,
        ),
        /// All of it.
        Free,
    }
    struct Sale {
        /// How it was paid.
        #[serde(flatten)]
        coupon: Coupon,
    }
}
case!(a_flattened_field_and_a_variants_content_are_described: Sale, wrapped, has("How it was paid."), has("A sum off."), has("In cents."), has("All of it."));

types! {
    /// A shelf.
    struct Shelf(Page);
}
case!(a_newtype_at_the_root_is_described: Shelf, has(r"A shelf.\nA wiki page."));
