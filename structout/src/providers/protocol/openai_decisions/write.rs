use crate::providers::protocol::body::Object;
use crate::providers::protocol::decisions::{self, Kind, Question};
use crate::providers::protocol::plan::{Entry, Plan};
use crate::providers::protocol::{openai, turn};
use crate::request::conversation::{Content, Part};

pub(super) fn body(body: &mut Object<'_>, plan: &Plan<'_>) {
    body.value("model", &plan.conversation.model);
    body.array("input", |turns| {
        if let Some(parts) = openai::marked_system(plan) {
            turns.object(|turn| turn::write(turn, "system", &parts, write_part));
        } else if let Some(system) = plan.system() {
            turns.object(|turn| turn::write_string(turn, "system", &system));
        }
        for entry in plan.entries() {
            turns.object(|turn| match entry {
                Entry::User(parts) => turn::write(turn, "user", parts, write_part),
                Entry::Model(said) => turn::write_string(turn, "assistant", said.text.as_str()),
                Entry::Original(_) | Entry::Results(_) => {
                    unreachable!("it repeats no turn and has no tools")
                }
            });
        }
    });
    body.array("questions", |list| {
        for question in decisions::questions_of(plan).expect("the plan has been checked") {
            list.object(|object| write_question(object, &question));
        }
    });
}

fn write_question(object: &mut Object<'_>, question: &Question) {
    let (kind, keys) = match question.kind {
        Kind::YesOrNo => ("predicate", None),
        Kind::Choice => ("choice", Some(("choices", "value"))),
        Kind::Score => ("score", Some(("levels", "label"))),
    };
    object.value("type", kind);
    object.value("name", &question.name());
    object.text("instructions", &question.instructions);
    let Some((list_key, name_key)) = keys else { return };
    object.array(list_key, |list| {
        for answer in &question.answers {
            list.object(|object| {
                object.value(name_key, &answer.name);
                if !answer.description.is_empty() {
                    object.text("description", &answer.description);
                }
            });
        }
    });
}

fn write_part(object: &mut Object<'_>, part: &Part) {
    match &part.content {
        Content::Text(text) => turn::write_text(object, "input_text", text),
        Content::Attachment(image) => {
            object.value("type", "input_image");
            openai::write_url(object, "image_url", image);
        }
    }
    // This API has only one lifetime.
    if part.cache.is_some() {
        object.json("prompt_cache_breakpoint", r#"{"mode":"explicit"}"#);
    }
}
