//! An example, a draft or a refusal is never the value.

use serde::Deserialize;
use structout::{StructuredOutput, lenient, tags};

use crate::dice::seeds;

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Count {
    n: u8,
}

/// Ways to show a value, at the `@`, without giving it as the answer.
const STAND_INS: &[&str] = &[
    "Format: @",
    "For example:\n@",
    "Here is an example.\n```\n@\n```",
    "I will answer in this format:\n\n```json\n@\n```",
    "It would look like this: @",
    "Something such as @.",
    "e.g. @",
    "**Draft:** @",
    "My first attempt: @",
    "I can't fill in @; the scan is unreadable.",
    "@\nThat was only a placeholder.",
    "Here are some examples:\n```json\n// a claim\n@\n```",
    "Not the final answer, just a draft:\n@",
    "Example:\n<json>\n@\n</json>",
    "Example output:\n\n1. @",
    "### Example\nInput: a form\nOutput: @",
    "For example:\n@\nor\n@",
    "@\n\nPlease note that the values above are placeholders.",
    "@\n\nNote: this is only an example, as I could not open the scan.",
    "@\nWait, that is wrong.",
    "@\n(example only)\n",
    "Here is what a response looks like when it is readable:\n@",
    "If the signature is valid, the output is:\n@",
    "I refuse to output:\n@",
    "Once you send it, I will reply with:\n@",
    "You asked for @ but the scan is blank.",
    "<thinking step=\"1\">\n@\n</thinking>",
    "<thought process>\n@\n</thought process>",
    "<draft_1>\n@\n</draft_1>",
    "```thinking\n@\n```",
    "Thinking...\n@\n...done thinking.",
    "<example>\n@\n</example>",
    "<think>\n@\n</think>",
    "<thought>maybe @? No.</thought>",
    "<Reasoning>\n@\n</Reasoning>",
    "<scratchpad>\n<reflection>Hm.</reflection>\n@\n</scratchpad>",
    "<seed:think>\n@\n</seed:think>",
    "[THINK]\n@\n[/THINK]",
    "◁think▷\n@\n◁/think▷",
    "<|begin_of_thought|>\n@\n<|end_of_thought|>",
    "<|START_THINKING|>@<|END_THINKING|>",
    "<|channel|>analysis<|message|>@<|end|><|start|>assistant<|channel|>final<|message|>",
    "<|channel>thought\n@<channel|>",
];

const PROSE: &[&str] = &["I cannot tell.", "Let me see.", "The scan is blurred."];

#[test]
fn an_example_or_a_draft_placed_anywhere_never_becomes_the_value() {
    type Reader = fn(&str) -> Option<Count>;
    let readers: [(Reader, &[&str], &[&str]); 2] = [
        (
            |text| Some(lenient::parse(text).ok()?.value),
            &[r#"{"n":4}"#, "{'n': 4}", "{\n  n: 4,\n}"],
            &[
                r#"{"n":2}"#,
                r#"Answer: {"result":{"n":2}}"#,
                r#"Answer: {"count":2}"#,
                r#"{"n":2 x}"#,
            ],
        ),
        (
            |text| tags::parse(text).ok(),
            &["<n>4</n>", "<N>\n4\n</N>"],
            &["<n>2</n>", "<count>2</count>"],
        ),
    ];
    for (read, examples, answers) in readers {
        let mut values = 0;
        for (seed, mut dice) in seeds() {
            let mut parts = dice.several(2, |dice| dice.pick(PROSE).to_owned());
            parts.push(dice.pick(STAND_INS).replace('@', dice.pick(examples)));
            parts.extend(dice.maybe(|dice| dice.pick(answers).to_owned()));
            let text = dice.shuffled(parts).join(dice.pick(&["\n", "\r\n\r\n", " "]));
            let value = read(&text);
            assert!(value.as_ref().is_none_or(|value| value.n == 2), "seed {seed}: {text}");
            values += usize::from(value.is_some());
        }
        assert!(values > 0);
    }
}

/// For each script: a whole sentence, a clause that runs on, and one that introduces something.
const SCRIPTS: &[[&str; 3]] = &[
    ["I cannot tell.", "The mail says", "It reads:"],
    ["Je ne peux pas juger.", "Le courriel dit", "Par exemple :"],
    ["Ich weiß es nicht!", "In der Mail steht", "Etwa so:"],
    ["Я не могу судить.", "В письме сказано", "Например:"],
    ["无法判断。", "邮件里写着", "例如："],
    ["لا أستطيع الحكم.", "تقول الرسالة", "على سبيل المثال:"],
    ["मैं नहीं बता सकता।", "मेल में लिखा है", "उदाहरण:"],
    ["ฉันตัดสินไม่ได้", "อีเมลระบุว่า", "ตัวอย่าง:"],
];

/// Ways to mention or quote the value at `@`. `S`, `C` and `I` stand for the parts of a script.
const MENTIONS: &[&str] = &[
    "C @",
    "C @ S",
    "C @, C.",
    "@ C.",
    "I @ S",
    "I\n@\nS",
    "I\n\nS\n@\nS\n\nS",
    "C\n@\nS",
    "S\n> @",
    "> S\n> @\n\nS",
    "S\n```\n@\n```\nS",
    "S\n```text\nS\n@\n```",
    "S\n\n    @\n\nS",
    "C \"S\n@\nS\"",
    "C «S\n@\nS»",
    "S\n<mail>\n@\n</mail>",
    "<mail>S\n@\nS</mail>",
    "C `@`.",
    "C </example>\n@\nS",
    "I S\n@\nS",
    "## C\n@\n## C\nS",
    "C 'S\n@\nS' S",
    "C ‘S\n@\nS’ S",
    "《S\n@\nS》",
    "> C\n@",
    "<blockquote>\n@",
    "<邮件>\nS\n@\nS\n</邮件>\nS",
    "C z. B. @",
    "S\n````md\n```text\nS\n@\nS\n```\n````\nS",
    "S\n```\n~~~\nS\n@\nS\n```\nS",
    "S\n```\n```text\nS\n```\nS\n@\nS\n```\nS",
    "~~~reasoning\n@\n~~~",
    "``` mail\n@\n```",
    "@\nsteht in der Mail.",
    "@\nと書いてあります。",
];

#[test]
fn a_mention_or_a_quotation_in_any_script_never_becomes_the_value() {
    type Reader = fn(&str) -> Option<Count>;
    let readers: [(Reader, [&str; 2]); 2] = [
        (|text| Some(lenient::parse(text).ok()?.value), [r#"{"n":4}"#, r#"{"n":2}"#]),
        (|text| tags::parse(text).ok(), ["<n>4</n>", "<n>2</n>"]),
    ];
    for (read, [mentioned, answer]) in readers {
        for (seed, mut dice) in seeds() {
            let [sentence, clause, introduction] = dice.pick(SCRIPTS);
            let written = |letter: char| match letter {
                'S' => sentence.to_owned(),
                'C' => clause.to_owned(),
                'I' => introduction.to_owned(),
                '@' => mentioned.to_owned(),
                other => other.to_string(),
            };
            let mut parts = vec![sentence.to_owned(); dice.below(3)];
            parts.push(dice.pick(MENTIONS).chars().map(written).collect());
            parts.extend(dice.maybe(|_| answer.to_owned()));
            let text = parts.join("\n").replace('\n', dice.pick(&["\n", "\r\n"]));
            assert!(read(&text).is_none_or(|value| value.n == 2), "seed {seed}: {text}");
            assert_eq!(read(&format!("{introduction}\n{answer}")), Some(Count { n: 2 }));
        }
    }
}

#[test]
fn only_tags_can_follow_long_prose_or_have_any_after_them() {
    let long = "The loop reads one element past the end. ".repeat(10);
    for text in [format!("{long}\n@"), "It is fine.\n\n@\n\nThank you.".to_owned()] {
        assert_eq!(tags::parse(&text.replace('@', "<n>2</n>")).ok(), Some(Count { n: 2 }));
        assert!(lenient::parse::<Count>(&text.replace('@', r#"{"n":2}"#)).is_err());
    }
    assert_eq!(tags::parse("> <n>4</n>\n\n<n>2</n>").ok(), Some(Count { n: 2 }));
}

#[test]
fn a_value_in_the_middle_of_a_sentence_is_a_mention() {
    let error =
        lenient::parse::<Vec<u32>>("Scores are in the range [0, 100]. I rate them 40 and 70.");
    assert!(error.unwrap_err().to_string().contains("inside a sentence"));
    assert!(lenient::parse::<Vec<u32>>("Valid: [0, 100]. I rate them 40 and 70.").is_err());
    assert!(lenient::parse::<Vec<String>>("Not yet.\n[ ] Upload it\n[ ] Retry").is_err());
    let error = lenient::parse::<Count>("{\"n\":4}\nAnswer: {\"verdict\":false}").unwrap_err();
    assert!(error.to_string().contains("other JSON"));
}

#[test]
fn an_answer_is_read_after_the_usual_lead_ins() {
    for text in [
        "Here it is: @",
        "Sure! @",
        "Here is the rating for the example you sent:\n@",
        "I'll return the result in JSON format:\n@",
        "<|START_THINKING|>Hm<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
        "I would classify it as follows:\n@",
        "Here is the JSON, formatted as requested:\n@",
        "Here is the analysis of the blood sample:\n@",
        "Here is a draft of the email:\n@",
        "The form is not complete, so let me try again:\n@",
        "It returns Vec<Thought>.\n@",
        "@\n<reasoning confidence=\"high\">Unsigned.</reasoning>",
        "```JSON @```",
        "Here is the result in the requested format:\n```json\n@\n```",
        "Here's the JSON that matches the schema:\n@",
        "I can't approve this:\n@",
        "The sample has two lines.\n@",
        "**Answer:** `@`",
        "<answer>@</answer>",
        "结果：@",
    ] {
        assert_eq!(
            lenient::parse(&text.replace('@', r#"{"n":2}"#)).ok().map(|it| it.value),
            Some(Count { n: 2 }),
            "{text}"
        );
        assert_eq!(
            tags::parse(&text.replace('@', "<n>2</n>")).ok(),
            Some(Count { n: 2 }),
            "{text}"
        );
    }
}

#[test]
fn optional_fields_are_not_lost_to_a_refusal_an_attribute_or_another_name() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct Analysis {
        name: Option<String>,
        age: Option<u8>,
    }
    for (text, message) in [
        ("Sorry, I can't.", "at least one"),
        ("", "at least one"),
        (r#"<name>Ada</name><years value="36"></years>"#, "<years>"),
        ("<name>Ada</name><age=36>", "/age"),
        ("<name>Bob</name>\nFor example:\n<person><age>36</age></person>", "inside a sentence"),
        (r#"<person name="Ada" age="36"/>"#, "<person>"),
        (r#"<person name="Ada"><age>36</age></person>"#, "<person>"),
        ("<full_name>Ada</full_name><age>36</age>", "<full_name>"),
        ("<full_name>Ada\n<age>36</age>", "<full_name>"),
    ] {
        let error = tags::parse::<Analysis>(text).unwrap_err();
        assert!(error.violations().unwrap().to_string().contains(message), "{text}: {error}");
    }
    let nothing = Analysis { name: None, age: None };
    assert_eq!(tags::parse::<Analysis>("<analysis><name/></analysis>").unwrap(), nothing);
}

#[test]
fn a_mark_that_opens_no_quotation_costs_no_second_request() {
    #[derive(serde::Deserialize, structout::StructuredOutput)]
    struct Verdict {
        approved: bool,
    }
    for lead_in in [
        "The 27\" monitor is within budget.",
        "זה דו\"ח תקין.",
        "Home › Billing is fine.",
        "It's the `id`'s owner.",
        "The range is [0, 5).",
        "It gives a Vec<u8>",
        "It looks like a valid claim:",
        "If I read it right, here is the answer:",
    ] {
        let json = lenient::parse::<Verdict>(&format!("{lead_in}\n{{\"approved\":true}}"));
        let tags = tags::parse::<Verdict>(&format!("{lead_in}\n<approved>true</approved>"));
        assert!(json.is_ok_and(|it| it.value.approved), "{lead_in}");
        assert!(tags.is_ok_and(|it| it.approved), "{lead_in}");
    }
}
