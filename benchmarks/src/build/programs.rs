//! The programs that are compiled. Each is written once, and spelled for either library.

/// How a program derives its schemas, and what it does with an output called `TYPE`.
#[derive(Clone, Copy)]
pub(super) struct Library {
    derive: &'static str,
    /// The attribute that holds a field's rules.
    attribute: &'static str,
    pub(super) schema: &'static str,
    value: &'static str,
}

pub(super) const SCHEMARS: Library = Library {
    derive: "schemars::JsonSchema",
    attribute: "schemars",
    schema: "serde_json::to_string(&schemars::schema_for!(TYPE)).unwrap()",
    value: "serde_json::from_str::<TYPE>(&text)",
};

pub(super) const STRUCTOUT: Library = Library {
    derive: "structout::StructuredOutput",
    attribute: "structout",
    schema: "structout::schema::<TYPE, structout::provider::OpenAi>().as_str()",
    value: "structout::parse::<TYPE>(&text)",
};

/// A request for an API that is chosen at run time holds its schema in four dialects.
pub(super) const STRUCTOUT_FOR_ANY_API: Library = Library {
    schema: r#"structout::api::Api::encode(
        &structout::api::Any::from(structout::api::Anthropic::new("key")),
        &structout::Request::<TYPE>::new("model").user("Fill it in."),
    ).unwrap().into_body()"#,
    ..STRUCTOUT
};

/// The doc comment that [`edited`] changes. In each program it is on a type that an output holds.
const FIRST_COMMENT: &str = "/// Part 0";

/// Each round gives the comment another length, as most edits do. That moves all the code after it,
/// and rustc then reuses little.
pub(super) fn edited(program: &str, round: usize) -> String {
    assert!(program.contains(FIRST_COMMENT));
    program.replacen(FIRST_COMMENT, &format!("{FIRST_COMMENT}{}", ", edited".repeat(round + 1)), 1)
}

fn with_serde_attribute(item: &str, arguments: &str) -> String {
    item.replacen("\npub ", &format!("\n#[serde({arguments})]\npub "), 1)
}

impl Library {
    /// 125 structs in five levels, each with two of the level below, and 25 enums. Each struct of
    /// the lowest level has an enum of labels, and each of the next has a tagged enum. Ten structs
    /// of the top level are outputs.
    pub(super) fn nested(&self) -> String {
        const LEVELS: usize = 5;
        const WIDTH: usize = 25;
        const LABEL_ENUMS: usize = 15;
        const TAGGED_ENUMS: usize = 10;
        let mut program = String::new();
        for (level, index) in (0..LEVELS * WIDTH).map(|at| (at / WIDTH, at % WIDTH)) {
            let mut fields = self.field("Its title.", "title: String", "length(min = 1, max = 80)")
                + &self.field("How many there are.", "count: u32", "range(max = 1000)");
            if level == 0 {
                let field = format!("status: Status{}", index % LABEL_ENUMS);
                fields += &self.field("Where it stands.", &field, "");
            } else if level == 1 {
                let field = format!("action: Action{}", index % TAGGED_ENUMS);
                fields += &self.field("What to do next.", &field, "");
            }
            if let Some(below) = level.checked_sub(1) {
                let part = |offset| format!("Level{below}Part{}", (2 * index + offset) % WIDTH);
                fields += &self.field("The main part.", &format!("main: {}", part(0)), "");
                fields += &self.field("The others.", &format!("others: Vec<{}>", part(1)), "");
            }
            program += &self.item(
                &format!("Part {index} of level {level}."),
                &format!("struct Level{level}Part{index}"),
                &fields,
            );
        }
        program.extend((0..LABEL_ENUMS).map(|index| self.label_enum(index)));
        program.extend((0..TAGGED_ENUMS).map(|index| self.tagged_enum(index)));
        program + &self.main((0..10).map(|index| format!("Level{}Part{index}", LEVELS - 1)))
    }

    /// An enum of five labels, each with a doc comment.
    fn label_enum(&self, index: usize) -> String {
        let labels = ["Draft", "InReview", "Approved", "Rejected", "Archived"]
            .map(|label| format!("    /// Choose this if its state is {label}.\n    {label},\n"));
        let item =
            self.item(&format!("State {index}."), &format!("enum Status{index}"), &labels.concat());
        with_serde_attribute(&item, r#"rename_all = "snake_case""#)
    }

    /// An internally tagged enum of three struct variants, each with two fields and a rule.
    fn tagged_enum(&self, index: usize) -> String {
        let variants = [
            ("Search", "query: String", "length(min = 1, max = 200)", "limit: u32"),
            ("Open", "page: u32", "range(min = 1)", "path: String"),
            ("Reply", "text: String", "length(max = 2000)", "is_final: bool"),
        ];
        let variants = variants.map(|(name, first, rule, second)| {
            let fields = self.field("What it is about.", first, rule)
                + &self.field("How to go about it.", second, "");
            format!(
                "    /// The step {name}.\n    {name} {{\n{}    }},\n",
                fields.replace("pub ", "")
            )
        });
        let head = format!("enum Action{index}");
        let item = self.item(&format!("Step {index}."), &head, &variants.concat());
        with_serde_attribute(&item, r#"tag = "type", rename_all = "snake_case""#)
    }

    /// An output with an enum of 500 labels, each with a doc comment.
    pub(super) fn wide_enum(&self) -> String {
        let label = |index| {
            format!(
                "    /// Choose this for a request about topic number {index}.\n    Topic{index},\n"
            )
        };
        self.item("Part 0 of the answer.", "enum Topic", &String::from_iter((0..500).map(label)))
            + &self.item("The answer.", "struct Answer", &self.field("", "topic: Topic", ""))
            + &self.main(["Answer".to_owned()])
    }

    /// 200 structs that hold no other. Ten of them are outputs.
    pub(super) fn flat(&self) -> String {
        self.flat_structs(200) + &self.main((0..10).map(|index| format!("Item{index}")))
    }

    /// Declares `Item0`, `Item1` and so on, each with six fields and four rules.
    pub(super) fn flat_structs(&self, count: usize) -> String {
        let fields = [
            ("title: String", "length(min = 1, max = 80)"),
            ("quantity: u32", "range(min = 1, max = 1000)"),
            ("price: f64", "range(min = 0.0)"),
            ("tags: Vec<String>", "length(max = 10)"),
            ("note: Option<String>", ""),
            ("active: bool", ""),
        ];
        let fields = fields.map(|(field, rule)| self.field("", field, rule)).concat();
        let item =
            |index| self.item(&format!("Part {index}."), &format!("struct Item{index}"), &fields);
        (0..count).map(item).collect()
    }

    fn item(&self, comment: &str, head: &str, members: &str) -> String {
        let derive = self.derive;
        format!(
            "/// {comment}\n#[derive(serde::Deserialize, {derive})]\npub {head} {{\n{members}}}\n"
        )
    }

    fn field(&self, comment: &str, field: &str, rule: &str) -> String {
        let mut lines = String::new();
        if !comment.is_empty() {
            lines += &format!("    /// {comment}\n");
        }
        if !rule.is_empty() {
            lines += &format!("    #[{}({rule})]\n", self.attribute);
        }
        lines + &format!("    pub {field},\n")
    }

    /// It gets each output's schema and reads a value of it, and prints the length of the schemas.
    fn main(&self, outputs: impl IntoIterator<Item = String>) -> String {
        let Self { schema, value, .. } = self;
        let using = format!("bytes += {schema}.len();\nlet _ = std::hint::black_box({value});\n");
        let uses = String::from_iter(outputs.into_iter().map(|name| using.replace("TYPE", &name)));
        format!(
            "fn main() {{\nlet (text, mut bytes) = (String::from_iter(std::env::args()), 0);\n{uses}print!(\"{{bytes}}\");\n}}\n"
        )
    }
}
