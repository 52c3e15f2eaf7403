//! Each rule is a keyword where the provider enforces it, and a sentence where not.

use structout_conformance::case;

types! { struct Review { #[structout(range(min = 1, max = 10))] score: u8 } }
case!(bounds_go_where_each_provider_takes_them: Review,
    has_in(("Anthropic", r#"{"description":"Must be at least 1. Must be at most 10.","type":"integer"}"#)),
    has_in(("OpenAi", r#""score":{"type":"integer","minimum":1,"maximum":10}"#)),
    has_in(("Gemini", r#""score":{"type":"integer","minimum":1,"maximum":10}"#)),
    writes([Review { score: 1 }, Review { score: 10 }]));

types! {
    struct Numbers {
        #[structout(range(exclusive_min = 0, exclusive_max = 1))] chance: f64,
        #[structout(range(min = -2.5, max = 2.5), multiple_of = 0.25)] offset: f32,
        #[structout(range(exclusive_min = 0), multiple_of = 5)] step: Option<u8>,
        #[structout(range(min = -3, exclusive_max = 0))] debt: i64,
    }
}
case!(exclusive_bounds_and_steps: Numbers, has_in(("OpenAi", r#""multipleOf":0.25"#)), has_in(("Gemini", "Must be greater than 0.")));

types! { struct Huge { #[structout(range(min = 1u64 << 60, max = u64::MAX - 1))] id: u64 } }
case!(bounds_past_a_double_are_only_described: Huge, has(r#"Must be at most 18446744073709551614.","type":"integer"}"#));

types! { struct Texts { #[structout(length(min = 1, max = 20))] title: String, #[structout(length(max = 1001))] body: Option<String> } }
case!(string_lengths_are_always_described: Texts, has("Must have 1 to 20 characters."));

types! {
    struct Lists {
        #[structout(length(min = 1))] some: Vec<bool>,
        #[structout(length(min = 2, max = 4), unique, inner(length(max = 3)))] tags: Vec<String>,
        #[structout(inner(length(max = 2), inner(range(max = 1))))] grid: Vec<Vec<Option<u8>>>,
    }
}
case!(list_rules: Lists, has(r#""items":{"type":"boolean"},"minItems":1}"#), has_in(("Anthropic", "Must have 2 to 4 items.")));

types! { struct Long { #[structout(length(max = 500))] a: Vec<bool>, #[structout(length(max = 500))] b: Vec<bool> } }
case!(max_items_past_geminis_budget_are_described: Long, has_in(("Gemini", r#"at most 500 items.","type":"array","items":{"type":"boolean"}}"#)));

types! {
    struct Codes {
        #[structout(pattern = r"^acct_\d+$")] account: Option<String>,
        #[structout(pattern = r#"^"[a-c]{2}\\(x|y)$"#)] escaped: String,
        #[structout(pattern = "^[a-z]{1,200}$", length(max = 30))] long: String,
    }
}
case!(patterns: Codes, has_in(("Anthropic", r#""pattern":"^acct_"#)), has_in(("Gemini", "Must match the regular expression ^acct_")),
    has_in(("Anthropic", "Must match the regular expression ^[a-z]{1,200}$")));

types! {
    struct Slug(#[structout(pattern = "^[a-d]+$", length(max = 9))] String);
    struct Post { #[structout(pattern = "^a[a-f]*$", length(min = 2, max = 5))] slug: Slug }
}
case!(a_fields_rules_join_its_newtypes: Post, has("^[a-d]+$"), has("^a[a-f]*$"), has("2 to 5 characters"));

types! {
    struct Formats {
        #[structout(format = "date-time")] a: String,
        #[structout(format = "date")] b: String,
        #[structout(format = "time")] c: String,
        #[structout(format = "duration")] d: String,
        #[structout(format = "email")] e: String,
        #[structout(format = "hostname")] f: String,
        #[structout(format = "uri")] g: String,
        #[structout(format = "ipv4")] h: String,
        #[structout(format = "ipv6")] i: String,
        #[structout(format = "uuid")] j: String,
    }
}
case!(formats: Formats, has_in(("Anthropic", r#""format":"uri""#)), has_in(("OpenAi", "Must be an absolute URI.")));

types! {
    #[serde(untagged)]
    enum Amount { Count(#[structout(range(min = 1, max = 9))] u8), Word(#[structout(length(max = 4))] String) }
    struct Basket { amount: Option<Amount> }
}
case!(rules_stay_on_their_branch: Basket);

types! { #[structout(providers(openai, gemini))] struct Strict { #[structout(range(max = 3), enforced)] tries: u8 } }
case!(enforced_rules_are_keywords: Strict, has(r#""maximum":3"#));
