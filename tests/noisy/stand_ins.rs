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

#[test]
fn a_value_in_the_middle_of_a_sentence_is_a_mention() {
    let error =
        lenient::parse::<Vec<u32>>("Scores are in the range [0, 100]. I rate them 40 and 70.");
    assert!(error.unwrap_err().to_string().contains("inside a sentence"));
    assert!(lenient::parse::<Vec<u32>>("Valid: [0, 100]. I rate them 40 and 70.").is_err());
    assert!(lenient::parse::<Vec<String>>("Not yet.\n[ ] Upload it\n[ ] Retry").is_err());
    let error = lenient::parse::<Count>("{\"n\":4}\nAnswer: {\"verdict\":false}").unwrap_err();
    assert!(error.to_string().contains("two that differ"));
}

#[test]
fn an_answer_is_read_after_the_usual_lead_ins() {
    for text in [
        "Here it is: @",
        "Sure! @",
        "If you need it as JSON, here it is:\n@",
        "I'll return the result in JSON format:\n@",
        "@ (unsigned)\nSee <https://a.example>",
        "<|START_THINKING|>Hm<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
        "I would classify it as follows:\n@",
        "Here is the JSON, formatted as requested:\n@",
        "Here is the analysis of the blood sample:\n@\nThe sample is below the threshold.",
        "Here is a draft of the email:\n@\nThis draft has three parts.",
        "The form is not complete, so let me try again:\n@",
        "It returns Vec<Thought>.\n@",
        "@\n<reasoning confidence=\"high\">Unsigned.</reasoning>",
        "```JSON @```",
        "The answer is @.",
        "Here is the result in the requested format:\n```json\n@\n```",
        "Here's the JSON that matches the schema:\n@\nLet me know if you need more.",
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
        ("<name>Bob</name>\nFor example:\n<person><age>36</age></person>", "an example"),
        (r#"<person name="Ada" age="36"/>"#, "<person>"),
        (r#"<person name="Ada"><age>36</age></person>"#, "<person>"),
        ("<full_name>Ada</full_name><age>36</age>", "<full_name>"),
        ("<full_name>Ada\n<age>36</age>", "<full_name>"),
    ] {
        let error = tags::parse::<Analysis>(text).unwrap_err();
        assert!(error.to_string().contains(message), "{text}: {error}");
    }
    let nothing = Analysis { name: None, age: None };
    assert_eq!(tags::parse::<Analysis>("<analysis><name/></analysis>").unwrap(), nothing);
}
