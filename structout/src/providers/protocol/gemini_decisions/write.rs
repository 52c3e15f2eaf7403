use serde::{Serialize, Serializer};

use crate::providers::protocol::body::{self, Object};
use crate::providers::protocol::decisions::{self, Kind, Question};
use crate::providers::protocol::plan::Plan;
use crate::providers::protocol::turn;
use crate::request::conversation::{Content, File, Message, Source};

/// An object whose keys keep their order.
struct Members<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Members<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

pub(super) fn body(body: &mut Object<'_>, plan: &Plan<'_>) {
    body.value("model", &plan.conversation.model);
    body.array("input", |blocks| {
        // There is no system text, and the input is all that the questions share.
        if let Some(system) = plan.system() {
            blocks.object(|block| turn::write_text(block, "text", &system));
        }
        for part in plan.history.messages.iter().flat_map(Message::parts) {
            blocks.object(|block| match &part.content {
                Content::Text(text) => turn::write_text(block, "text", text),
                Content::Attachment(file) => write_file(block, file),
            });
        }
    });
    let questions = decisions::questions_of(plan).expect("the plan has been checked");
    let member = |it: &Question| (it.name(), body::fragment(|object| write_question(object, it)));
    body.value("questions", &Members(questions.iter().map(member).collect()));
}

fn write_question(object: &mut Object<'_>, question: &Question) {
    object.text("instructions", &question.instructions);
    let answers = question.answers.iter();
    match question.kind {
        Kind::YesOrNo => object.value("type", "noul"),
        Kind::Choice => {
            object.value("type", "choice");
            object.value(
                "criteria",
                &Members(answers.map(|it| (&it.name, &it.description)).collect()),
            );
        }
        Kind::Score => {
            object.value("type", "score");
            object.value("criteria", &Vec::from_iter(answers.map(|answer| &answer.name)));
        }
    }
}

fn write_file(block: &mut Object<'_>, file: &File) {
    block.value("type", if file.is_pdf() { "document" } else { "image" });
    block.value("mime_type", &file.media_type);
    match &file.source {
        Source::Base64(data) => block.plain("data", &[data]),
        Source::Url(url) => block.value("uri", url),
    }
}
