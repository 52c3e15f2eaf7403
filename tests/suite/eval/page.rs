use serde_json::json;
use structout::eval::{Report, Sample};
use structout::testing::Script;

use super::{Bill, eval, report, request};

#[tokio::test]
async fn a_quote_is_marked_in_its_source() {
    let report =
        report::<Bill>(&[json!({"vendor": "Acme"})], &[json!({"proof": "<b>nails</b>"})]).await;
    let marked = r#"Acme sells <mark title="/proof">&lt;b&gt;nails&lt;/b&gt;</mark> &amp; glue."#;
    assert!(report.to_html().contains(marked));

    let damaged = serde_json::to_string(&report).unwrap().replace(r#""end":23"#, r#""end":999"#);
    assert!(!serde_json::from_str::<Report>(&damaged).unwrap().to_html().contains("<mark"));
}

#[tokio::test]
async fn the_text_of_samples_and_models_stays_text() {
    let markup = "\"'></pre><img src=x><script>";
    let line =
        |id: &str| json!({"id": id, "input": markup, "expected": {"vendor": markup}}).to_string();
    let samples =
        Sample::<Bill>::parse_all(&[line(markup), line("b"), line("c")].join("\n")).unwrap();
    let answer = json!({"vendor": markup, "proof": markup}).to_string();
    let script = Script::new().answer(answer).refusal(markup).answer(markup);
    let page = eval(script).run(&samples, request).await.unwrap().to_html();
    assert!(page.matches("&lt;img src=x&gt;").count() > 10);
    assert!(!page.contains("<img") && !page.contains("<script"));
}
