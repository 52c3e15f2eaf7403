//! The public face of a run-time schema, and the reading and writing of its values.

use std::fmt;
use std::sync::Arc;
#[cfg(feature = "tree")]
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use structout_core::json::{self, Json};
use structout_core::rule::Number;
use structout_core::schema::Template;
use structout_core::schema::dialect::{Dialect, STANDARD};
use structout_core::schema::provider::Provider;
use structout_core::schema::variety::Variety;
use structout_core::shape::Link;
use structout_core::shape::arena::Arena;
use structout_core::text::mix_text;
use structout_core::validate::{Rule, Validator, Violations};

use super::faults;
use super::form::{self, Form};
use super::original::Original;
use super::source::{DEEPEST, DEEPEST_CYCLE, Source, is_reserved, too_large};
use super::stack::with_stack;
use crate::read::{self, Choices, Context, Filling, meaning};
use crate::write::{Example, Notation};
use crate::{Error, ErrorKind};

/// The bytes of stack that the deepest schema is made with.
const LARGE_STACK: usize = 64 << 20;

/// A JSON Schema that is known only at run time, made fit for every provider. Needs the feature
/// `dynamic`. Making one takes time, so make it once and reuse it. Clones are cheap.
///
/// ```
/// use structout::{DynamicSchema, Request};
///
/// let schema = DynamicSchema::new(
///     r#"{"type":"object","properties":{"name":{"type":"string"},"age":{"type":"integer","minimum":0}},"required":["name"]}"#,
/// )?;
/// let request = Request::dynamic("claude-opus-5", &schema).user("Ada signed up.");
/// assert_eq!(request.parse(r#"{"name":"Ada","age":null}"#)?, serde_json::json!({"name": "Ada"}));
/// # Ok::<(), structout::Error>(())
/// ```
///
#[doc = include_str!("docs/schema.md")]
#[derive(Clone)]
pub struct DynamicSchema(Arc<Shared>);

struct Shared {
    original: Original,
    /// An evaluation follows this through its values. A document is not `Sync`, and so needs the lock.
    #[cfg(feature = "tree")]
    source: Mutex<Source>,
    is_tool: bool,
    forms: Vec<Form>,
    /// The arena owns all that the forms point to.
    _arena: Arena,
}

impl DynamicSchema {
    /// Reads a schema in any draft from 4 to 2020-12. Its properties keep the order of the text.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](crate::ErrorKind::BadRequest) if it is not a valid schema, has a `$ref` to
    /// another document, or has a pattern that is invalid or too large.
    /// [`TooLarge`](crate::ErrorKind::TooLarge) past one of the
    /// [limits](Self#a-schema-from-a-stranger).
    pub fn new(json_text: impl AsRef<str>) -> Result<Self, Error> {
        Self::of(json_text.as_ref(), false)
    }

    pub(super) fn of(text: &str, is_tool: bool) -> Result<Self, Error> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        match Source::read(text, DEEPEST) {
            Ok((source, value)) if !source.has_long_cycles() => {
                return Self::build(text, source, &value, is_tool);
            }
            Err(error) if error.kind() != ErrorKind::TooLarge => return Err(error),
            _ => {}
        }
        // Following a route through many models could overflow this thread's stack.
        let build = || {
            let (source, value) = Source::read(text, DEEPEST_CYCLE)?;
            Self::build(text, source, &value, is_tool)
        };
        with_stack(LARGE_STACK, build)
            .unwrap_or_else(|| Err(too_large("needs a thread of its own, and none could start")))
    }

    fn build(text: &str, source: Source, value: &Value, is_tool: bool) -> Result<Self, Error> {
        let original = Original::new(text, &source, value)?;
        // SAFETY: the forms and the arena go into one `Arc`. Whatever follows a form's links holds the
        // schema or its conversation, and no error, reply or global table borrows from a shape.
        #[allow(unsafe_code)]
        let mut arena = unsafe { Arena::new(mix_text(0, text)) };
        let forms = form::all(&source, is_tool, &mut arena)?;
        Ok(Self(Arc::new(Shared {
            original,
            #[cfg(feature = "tree")]
            source: Mutex::new(source),
            is_tool,
            forms,
            _arena: arena,
        })))
    }

    /// The schema as provider `P` gets it, in compact JSON.
    pub fn as_sent<P: Provider>(&self) -> String {
        let filled = Filling::new(None, 0).fill(&self.template(P::DIALECT));
        filled.expect("only the values of a choice can be at fault").into_owned()
    }

    /// What provider `P` cannot hold a model to, as JSON Pointers into the original schema. The model
    /// is told of these, and the reply is checked for them.
    ///
    /// A pointer names a keyword, or a subschema whose value travels as JSON text. The empty pointer
    /// is the whole schema. [`Reply::mode`](crate::Reply::mode) says whether a request had to be
    /// prompted, which also depends on its model and its tools.
    ///
    /// ```
    /// use structout::{DynamicSchema, provider};
    ///
    /// let schema = DynamicSchema::new(r#"{"type":"integer","minimum":1}"#)?;
    /// assert_eq!(schema.unenforced::<provider::Anthropic>(), ["/minimum"]);
    /// assert!(schema.unenforced::<provider::OpenAi>().is_empty());
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn unenforced<P: Provider>(&self) -> Vec<String> {
        let document = json::parse(&self.0.original.text).ok().expect("it has been read before");
        let places = document.root().locate(&self.form(P::DIALECT).unenforced);
        places.into_iter().map(|(pointer, _)| pointer).collect()
    }

    /// Reads a model's answer to [`as_sent::<P>`](Self::as_sent), turns it back into the form of the
    /// original schema, and validates it.
    ///
    /// # Errors
    ///
    /// Those of [`parse`](crate::parse).
    pub fn parse<P: Provider>(&self, text: &str) -> Result<Value, Error> {
        let link = self.template(P::DIALECT).link;
        let read = self.read_as(link, text, &Context::strict(Choices::NONE));
        read.map_err(|violations| Error::invalid_text(violations, text, Some(link)))
    }

    /// Whether a condition or a union that no shape can hold may decide which rules a value has.
    pub(super) fn relates_values(&self) -> bool {
        const RELATING: [&str; 8] = [
            "if",
            "anyOf",
            "oneOf",
            "dependencies",
            "dependentRequired",
            "dependentSchemas",
            "$dynamicRef",
            "$recursiveRef",
        ];
        let document = json::parse(&self.0.original.text).ok().expect("it has been read before");
        let operands = self.0.forms.iter().flat_map(|form| &form.unenforced).filter(|at| **at > 0);
        let mut keywords = operands.map(|at| document.at(*at).key().value());
        keywords.any(|key| matches!(key, json::Value::Text(key) if RELATING.contains(&key)))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.original.text
    }

    #[cfg(feature = "tree")]
    pub(super) fn source(&self) -> MutexGuard<'_, Source> {
        self.0.source.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn form(&self, dialect: &Dialect) -> &Form {
        let found = self.0.forms.iter().find(|form| form.template.dialect.name == dialect.name);
        found.expect("there is a form for each dialect")
    }

    /// The template for `dialect`. It points into the arena, so it must not outlive `self`,
    /// although its lifetimes are `'static`.
    pub(crate) fn template(&self, dialect: &Dialect) -> Template {
        self.form(dialect).template
    }

    /// Reads an answer in its provider's form. If the provider is not known, all the forms that can
    /// read `text` must give the same value.
    pub(crate) fn read(&self, text: &str, context: &Context<'_>) -> Result<Value, Violations> {
        let link = |variety: Variety| self.template(variety.dialect()).link;
        if let Some(variety) = context.variety {
            return self.read_as(link(variety), text, context);
        }
        let mut links = Variety::ALL.map(link).to_vec();
        links.dedup_by_key(|link| link.id);
        let defers_faults = context.defers_faults.replace(false);
        let readings = links.iter().map(|link| self.read_as(*link, text, context).ok());
        let mut values = Vec::from_iter(readings.flatten());
        context.defers_faults.set(defers_faults);
        if values.windows(2).any(|pair| pair[0] != pair[1]) {
            let message = "must have one meaning, but a string in it may or may not be JSON text";
            return Err(Violations::one(String::new(), Rule::Type, message));
        }
        values.pop().map_or_else(|| self.read_as(links[0], text, context), Ok)
    }

    pub(super) fn read_as(
        &self,
        link: Link,
        text: &str,
        context: &Context<'_>,
    ) -> Result<Value, Violations> {
        let judge = |written: Json<'_>, plain: Json<'_>, out: &mut Validator| {
            self.judge(written, plain, out)
        };
        read::judged(text, link, self.0.is_tool, context, judge)
    }

    /// Validates a value that is in the schema's own form.
    pub(super) fn validate(&self, json: Json<'_>) -> Result<Value, Violations> {
        let mut faults = Validator::new();
        let value = self.judge(json, json, &mut faults);
        faults.finish().map(|()| value)
    }

    fn judge(&self, written: Json<'_>, plain: Json<'_>, out: &mut Validator) -> Value {
        for problem in plain.all().filter_map(lost_in_a_value) {
            out.report(Rule::Range, problem);
        }
        let value = Value::deserialize(plain).unwrap_or_else(|_| {
            out.report(Rule::Range, "must hold no number that is too large for a double");
            Value::Null
        });
        if out.mark() == 0 {
            let found = self.0.original.findings(&value);
            for finding in found {
                faults::report(finding, written, plain, out);
            }
        }
        value
    }

    /// Writes a value in each form. A text is kept only if it is read back as that value.
    pub(crate) fn example(&self, value: &impl Serialize) -> Example {
        let value = serde_json::to_value(value).unwrap_or_default();
        let parsed = |value: &Value| json::parse(&value.to_string()).map_err(Violations::from);
        let prove = |link, text: Option<&str>| {
            let own = parsed(&value)?;
            self.validate(own.root())?;
            let Some(text) = text else { return Ok(()) };
            let back = parsed(&self.read_as(link, text, &Context::strict(Choices::NONE))?)?;
            let message = "would be read back as another value";
            let is_same = meaning(back.root()) == meaning(own.root());
            is_same.then_some(()).ok_or_else(|| Violations::one(String::new(), Rule::Type, message))
        };
        let fitted = Variety::ALL.map(|variety| (Notation::Fitted(variety), variety.dialect()));
        let forms = [(Notation::Json, &STANDARD)].into_iter().chain(fitted);
        Example::in_forms(
            &value,
            forms.map(|(it, dialect)| (it, self.template(dialect).link)),
            prove,
        )
    }
}

/// Why a `serde_json::Value` would hold something else in place of this object or number.
fn lost_in_a_value(json: Json<'_>) -> Option<&'static str> {
    let json::Value::Number(digits) = json.value() else {
        return json
            .entries()
            .any(|(key, _)| is_reserved(key))
            .then_some("must have no key that starts with \"$serde_json::\"");
    };
    let is_long = digits.len() > 18 && !digits.contains(['.', 'e', 'E']);
    if !is_long || digits.parse::<i64>().is_ok() || digits.parse::<u64>().is_ok() {
        return None;
    }
    let rounded = Number::parse(&format!("{:e}", digits.parse::<f64>().ok()?));
    let is_kept = rounded.zip(Number::parse(digits)).is_some_and(|(a, b)| a.compare(b).is_eq());
    (!is_kept).then_some("must hold no whole number that has more digits than 64 bits keep")
}

/// None of the schema is printed, as it is a part of the prompt.
impl fmt::Debug for DynamicSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicSchema")
            .field("bytes", &self.0.original.text.len())
            .finish_non_exhaustive()
    }
}
