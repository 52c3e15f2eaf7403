//! Asking again makes no value surer.

use super::*;

#[derive(Deserialize, StructuredOutput)]
struct Tags {
    #[structout(length(max = 2))]
    tags: Vec<String>,
    #[structout(range(max = 5))]
    price: f64,
}

fn after(answers: &[&str]) -> Value {
    let request = Request::<Tags>::new("m").user("Go.").with_confidence().prompted();
    let reply = chat(&saying(answers)).send(&request).unwrap();
    assert_eq!(reply.attempts as usize, answers.len());
    assert_eq!((reply.value.tags.len(), reply.value.price), (2, 2.5));
    all(&reply)
}

const SECOND: &str = r#"{"tags":[|"a"|,|"b"|],"price":|2.5|}"#;

#[test]
fn a_value_that_moves_or_is_spelled_otherwise_keeps_its_probability() {
    let first = r#"{"tags":[|"x"|,|"a"@0.2|,|"b"@0.3|],"price":|2.50@0.4|}"#;
    assert_eq!(after(&[first, SECOND]), json!({"/tags/0": 0.2, "/tags/1": 0.3, "/price": 0.4}));
}

#[test]
fn nothing_is_known_after_an_answer_that_could_not_be_weighed() {
    assert_eq!(after(&[r#"{"tags":[|"a"@0.2|,|"b"|],"price":}"#, SECOND]), json!({}));
}
