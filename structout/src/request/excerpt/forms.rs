//! The relaxed output as each provider gets it, and the mode that asks for it.

use std::sync::{Arc, OnceLock};

use structout_core::json::{self, Json, unescape_step};
use structout_core::schema::dialect::{Dialect, STANDARD};
use structout_core::schema::node::Node;
use structout_core::schema::survey::Survey;
use structout_core::schema::totals::Totals;
use structout_core::schema::variety::Variety;
use structout_core::schema::write::write_at_run_time;
use structout_core::schema::{Template, check, is_wrapped};
use structout_core::shape::Link;
use structout_core::shape::arena::Arena;
use structout_core::text::mix_text;
use structout_core::validate::Validator;

use super::outline::{self, Relaxed};
use super::piece::{Piece, Slot};
use super::reading;
use crate::mode::{Answer, Ask, Asking, Budget, Kind, Mode};
use crate::read::{self, Context, Untyped, tags};
use crate::request::conversation::Conversation;
use crate::{Error, Rule, Violations};

/// The answer is a [`Piece`]. It is asked for as the request that it comes from would be.
#[derive(Clone, Copy, Debug)]
pub enum Excerpt {}

pub(crate) struct Forms {
    kind: Kind,
    falls_back_to_prompted: bool,
    output: Output,
    /// The form for prompting, and then each provider's.
    forms: Vec<Form>,
    /// This and the output own all that the forms point to.
    _arena: Arena,
}

/// The output as it is, which judges the values that an excerpt holds whole.
enum Output {
    Derived(Link),
    Untyped(Arc<dyn Untyped>),
    /// Only some values of these forms are asked for.
    ValuesOf(Arc<Forms>),
}

struct Form {
    dialect: &'static Dialect,
    relaxed: Arc<Relaxed>,
    /// It is written on first use, as a type need not suit the providers that are not asked.
    written: &'static OnceLock<Option<Written>>,
}

struct Written {
    json: String,
    totals: Totals,
    is_refused: bool,
}

fn dialects() -> impl Iterator<Item = &'static Dialect> {
    [&STANDARD].into_iter().chain(Variety::ALL.map(Variety::dialect))
}

fn new_arena(purpose: &str) -> Arena {
    // SAFETY: the arena goes into the `Forms` that point into it, and these keep the schema or the forms
    // whose parts they copy. Whatever follows their links holds a conversation that has them, and no piece
    // borrows from a shape of the arena's.
    #[allow(unsafe_code)]
    unsafe {
        Arena::new(mix_text(0, purpose))
    }
}

impl Forms {
    pub(super) fn of_output(
        derived: Option<Link>,
        untyped: Option<Arc<dyn Untyped>>,
        kind: Kind,
        prompted: Option<Ask>,
    ) -> Result<Self, Error> {
        let mut arena = new_arena("excerpt");
        let mut forms: Vec<Form> = Vec::new();
        for dialect in dialects() {
            let relaxed = match (&untyped, derived, forms.first()) {
                (Some(schema), ..) => {
                    Arc::new(outline::of_output(schema.form(dialect), &mut arena)?)
                }
                (None, _, Some(first)) => Arc::clone(&first.relaxed),
                (None, link, None) => {
                    Arc::new(outline::of_output(link.expect("it is not text"), &mut arena)?)
                }
            };
            forms.push(Form { dialect, relaxed, written: arena.keep(OnceLock::new()) });
        }
        let output = untyped.map(Output::Untyped).or(derived.map(Output::Derived));
        Ok(Self {
            kind,
            falls_back_to_prompted: prompted.is_some(),
            output: output.expect("it is not text"),
            forms,
            _arena: arena,
        })
    }

    pub(super) fn of_slots(whole: &Arc<Self>, values: &[(&str, &Slot)]) -> Self {
        let mut arena = new_arena("values");
        let form = |form: &Form| Form {
            dialect: form.dialect,
            relaxed: Arc::new(outline::of_slots(&form.relaxed, values, &mut arena)),
            written: arena.keep(OnceLock::new()),
        };
        Self {
            // The keys are pointers, which make no tags.
            kind: if whole.kind == Kind::Tags { Kind::Prompted } else { whole.kind },
            falls_back_to_prompted: whole.falls_back_to_prompted,
            output: Output::ValuesOf(Arc::clone(whole)),
            forms: whole.forms.iter().map(form).collect(),
            _arena: arena,
        }
    }

    /// The Rust type that the pieces are of, if there is one.
    pub(crate) fn derived_output(&self) -> Option<Link> {
        match &self.output {
            Output::Derived(link) => Some(*link),
            Output::Untyped(_) => None,
            Output::ValuesOf(whole) => whole.derived_output(),
        }
    }

    /// Whether the answer's keys are pointers into the output, which can hold keys that are data.
    pub(crate) fn is_of_values(&self) -> bool {
        matches!(self.output, Output::ValuesOf(_))
    }

    /// How to ask once the schema has been refused.
    pub(super) fn prompted(&self) -> Option<Ask> {
        self.falls_back_to_prompted.then_some(|_, conversation| of(conversation).forms[0].asking())
    }

    fn form(&self, variety: Option<Variety>) -> &Form {
        let dialect =
            variety.filter(|_| self.kind == Kind::Strict).map_or(&STANDARD, Variety::dialect);
        self.forms.iter().find(|form| form.dialect.name == dialect.name).expect("each has a form")
    }

    fn read(&self, text: &str, context: &Context<'_>) -> Result<Piece, Violations> {
        let relaxed = &*self.form(context.variety).relaxed;
        let read = |json: Json<'_>, wrapped: bool, context: &Context<'_>| {
            read::examined(json, wrapped, relaxed.link, context, |plain, claims, faults| {
                let piece = reading::piece(plain, relaxed, claims, context);
                self.check_complete_values(&piece, relaxed, faults);
                piece
            })
        };
        if self.kind == Kind::Tags {
            return tags::with_document(text, relaxed.link, context, read).map(|it| it.value);
        }
        let wrapped = is_wrapped(relaxed.link);
        read::with_document(text, relaxed.link, wrapped, context, |json, it| {
            read(json, it, context)
        })
    }

    /// Reports the faults that the relaxed shape does not show, while the model can still be asked again.
    fn check_complete_values(&self, piece: &Piece, relaxed: &Relaxed, out: &mut Validator) {
        let check = |check: &dyn Fn(Json<'_>) -> Option<Violations>| {
            check(json::parse(&piece.to_string()).ok()?.root())
        };
        let faults = match &self.output {
            Output::Untyped(schema) => check(&|json| schema.validate(json).err()),
            Output::Derived(link) if relaxed.has_open_items => {
                check(&|json| read::faults_in_value(json, *link))
            }
            _ => None,
        };
        for fault in faults.iter().flatten() {
            let steps = Vec::from_iter(fault.pointer().split('/').skip(1).map(unescape_step));
            if piece.is_complete_at(&steps) {
                out.report_at(fault.pointer().to_owned(), fault.rule(), fault.message());
            }
        }
    }
}

impl Form {
    fn template(&self) -> Option<Template> {
        let link = self.relaxed.link;
        let write = || {
            let objects = [Node::root(link).link];
            let is_refused = !check::accepts(link, &objects, self.dialect);
            let dialect = if is_refused { &STANDARD } else { self.dialect };
            let survey = Survey::for_writing(link, dialect);
            let json = write_at_run_time(link, false, dialect, &survey)?;
            Some(Written { json, totals: survey.totals, is_refused })
        };
        let Written { json, totals, is_refused } = self.written.get_or_init(write).as_ref()?;
        let name = link.shape().schema_name;
        Some(Template { name, link, json, totals, dialect: self.dialect, is_refused: *is_refused })
    }

    fn asking(&self) -> Result<Asking, Error> {
        let too_large = || Error::bad_request("the schema for a part is too long", "ask for less");
        self.template().map(Asking::Schema).ok_or_else(too_large)
    }
}

fn of(conversation: &Conversation) -> &Forms {
    conversation.excerpt.as_ref().expect("a request for a piece is made with its forms")
}

impl crate::sealed::Sealed for Excerpt {}

impl Budget<Piece> for Excerpt {}

impl<P> Mode<Piece, P> for Excerpt {
    const KIND: Kind = Kind::Strict;

    fn kind(conversation: &Conversation) -> Kind {
        of(conversation).kind
    }

    fn template(variety: Variety, conversation: &Conversation) -> Option<Template> {
        let forms = Some(of(conversation)).filter(|forms| forms.kind == Kind::Strict)?;
        forms.form(Some(variety)).template()
    }

    fn ask(variety: Variety, conversation: &Conversation) -> Result<Asking, Error> {
        let forms = of(conversation);
        let form = forms.form(Some(variety));
        match forms.kind {
            Kind::Tags => tags::instructions(form.relaxed.link, &conversation.choices)
                .map(Asking::Instructions),
            _ => form.asking(),
        }
    }

    fn read(
        text: &str,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Answer<Piece>, Violations> {
        let forms = of(conversation);
        // A stored answer to a run-time schema is then tried in each provider's form.
        if context.variety.is_none()
            && forms.kind == Kind::Strict
            && conversation.untyped().is_some()
        {
            let message = "must come from a provider that is known";
            return Err(Violations::one(String::new(), Rule::Type, message));
        }
        forms.read(text, context).map(Answer::from)
    }
}
