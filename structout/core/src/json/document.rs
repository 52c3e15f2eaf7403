//! JSON as it was written: keys in order and repeated, and numbers with all their digits.
//! `serde_json::Value` keeps none of these.

use std::cell::Cell;
use std::fmt;

use super::pointer::{Step, pointer_of};

/// Values in one flat list, each followed by what it holds.
#[derive(Default)]
pub struct Document {
    nodes: Vec<Node>,
    /// The text of every scalar and key, with no escapes.
    text: String,
    /// The node that serde read last, which is the place of its error.
    pub(super) last_read: Cell<usize>,
    /// In the order in which they were added.
    labels: Vec<Label>,
}

/// Says which variant a value stands for, so that what a reader makes of it can be checked.
#[derive(Clone, Copy)]
pub struct Label {
    /// The node of the value.
    pub index: usize,
    pub name: &'static str,
    /// The reader is known not to be serde's own. If it is only unknown, this is false.
    pub(crate) is_by_hand: bool,
    /// The variant is the key of the value at `index`. [`Json::labels`] sets this.
    pub(crate) is_key: bool,
    /// How many nodes there were when the label was added.
    added_at: usize,
}

/// For a scalar, `start..end` is a span of the text. For a list or an object, `end` is the index of
/// the node after its contents, and `start` holds its note.
#[derive(Clone, Copy)]
struct Node {
    kind: Kind,
    /// A 48-bit number, which keeps a node to 16 bytes.
    start: [u16; 3],
    end: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Null,
    /// A null that serde is to read as `Some(None)`.
    SomeNull,
    True,
    False,
    Number,
    Float,
    Single,
    Text,
    Key,
    Word,
    List,
    Object,
}

impl Node {
    #[inline]
    fn new(kind: Kind, start: usize, end: usize) -> Self {
        Self { kind, start: [0, 16, 32].map(|shift| (start as u64 >> shift) as u16), end }
    }

    #[inline]
    fn start(self) -> usize {
        let [low, middle, high] = self.start.map(u64::from);
        (low | middle << 16 | high << 32) as usize
    }
}

/// One value in a document.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub(super) document: &'a Document,
    index: usize,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    Text(&'a str),
    /// A word with no quotes, such as `None`, which only loose JSON has.
    Word(&'a str),
    List,
    Object,
}

/// A document's length at some moment, which it can be truncated to.
#[derive(Clone, Copy)]
pub struct Mark {
    pub index: usize,
    bytes: usize,
    labels: usize,
}

impl Document {
    /// An empty document with room for about as much as `other` holds.
    pub fn sized_for(other: Json<'_>) -> Self {
        let nodes = Vec::with_capacity(other.size().min(1 << 16));
        Self { nodes, ..Self::default() }
    }

    #[inline]
    pub fn root(&self) -> Json<'_> {
        self.at(0)
    }

    /// Keys and values are numbered in the order in which they begin.
    #[inline]
    pub fn at(&self, index: usize) -> Json<'_> {
        Json { document: self, index }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { index: self.nodes.len(), bytes: self.text.len(), labels: self.labels.len() }
    }

    pub fn truncate(&mut self, mark: Mark) {
        self.nodes.truncate(mark.index);
        self.text.truncate(mark.bytes);
        self.drop_labels(mark);
    }

    /// Labels the value at `index`, which is still open or comes next.
    pub fn label(&mut self, index: usize, name: &'static str, is_by_hand: bool) {
        self.labels.push(Label {
            index,
            name,
            is_by_hand,
            is_key: false,
            added_at: self.nodes.len(),
        });
    }

    /// Forgets the labels that were added since `mark`.
    pub fn drop_labels(&mut self, mark: Mark) {
        self.labels.truncate(mark.labels);
    }

    /// Adds a scalar, or opens a list or an object. Returns its index.
    #[inline]
    pub fn push(&mut self, value: Value<'_>) -> usize {
        match value {
            Value::Null => self.add(Kind::Null, ""),
            Value::Bool(true) => self.add(Kind::True, ""),
            Value::Bool(false) => self.add(Kind::False, ""),
            Value::Number(digits) => self.add(Kind::Number, digits),
            Value::Text(text) => self.add(Kind::Text, text),
            Value::Word(word) => self.add(Kind::Word, word),
            Value::List => self.add(Kind::List, ""),
            Value::Object => self.add(Kind::Object, ""),
        }
    }

    #[inline]
    pub fn push_key(&mut self, key: &str) {
        self.add(Kind::Key, key);
    }

    pub fn push_some_null(&mut self) {
        self.add(Kind::SomeNull, "");
    }

    /// Adds a number that is to be read as an `f64`, whatever features serde_json has.
    #[inline]
    pub fn push_float(&mut self, digits: &str) {
        self.add(Kind::Float, digits);
    }

    /// Adds a number that is to be serialized as an `f32`.
    pub fn push_single(&mut self, value: f32) {
        self.add(Kind::Single, &value.to_string());
    }

    #[inline]
    fn add(&mut self, kind: Kind, text: &str) -> usize {
        let start = self.text.len();
        self.text.push_str(text);
        self.nodes.push(Node::new(kind, start, self.text.len()));
        self.nodes.len() - 1
    }

    /// Adds to the string that was pushed last.
    #[inline]
    pub(super) fn extend(&mut self, more: &str) {
        self.text.push_str(more);
        if let Some(last) = self.nodes.last_mut() {
            last.end = self.text.len();
        }
    }

    /// Ends the list or object at `index`, with a number that [`Json::note`] gives back.
    #[inline]
    pub fn close(&mut self, index: usize, note: usize) {
        self.nodes[index] = Node::new(self.nodes[index].kind, note, self.nodes.len());
    }

    /// Makes the scalar that was pushed last a key.
    pub fn make_key(&mut self) {
        match self.nodes.pop() {
            Some(Node { kind: Kind::True, .. }) => self.push_key("true"),
            Some(Node { kind: Kind::False, .. }) => self.push_key("false"),
            node => self.nodes.extend(node.map(|node| Node { kind: Kind::Key, ..node })),
        }
    }

    pub fn copy(&mut self, json: Json<'_>) {
        let node = json.node();
        if let Kind::List | Kind::Object = node.kind {
            let index = self.add(node.kind, "");
            for child in json.children() {
                self.copy(child);
            }
            self.close(index, node.start());
        } else {
            self.add(node.kind, json.text());
        }
    }

    /// The members that were added since `mark`, as an object of their own.
    pub fn members_since(&self, mark: Mark) -> Self {
        let mut object = Self::default();
        object.push(Value::Object);
        for child in self.siblings(mark.index, self.nodes.len()) {
            object.copy(child);
        }
        object.close(0, 0);
        for label in &self.labels[mark.labels..] {
            let index = (label.index + 1).saturating_sub(mark.index);
            object.labels.push(Label { index, added_at: 0, ..*label });
        }
        object
    }

    #[inline]
    fn siblings(&self, mut index: usize, end: usize) -> impl Iterator<Item = Json<'_>> + Clone {
        std::iter::from_fn(move || {
            let json = (index < end).then(|| self.at(index))?;
            index = json.end();
            Some(json)
        })
    }
}

impl<'a> Json<'a> {
    #[inline]
    fn node(self) -> Node {
        self.document.nodes[self.index]
    }

    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub(super) fn kind(self) -> Kind {
        self.node().kind
    }

    /// The index of the first node after this value and its contents.
    #[inline]
    pub(super) fn end(self) -> usize {
        match self.node() {
            Node { kind: Kind::List | Kind::Object, end, .. } => end,
            _ => self.index + 1,
        }
    }

    /// The number of nodes in this value, counting itself and all keys.
    pub fn size(self) -> usize {
        self.end() - self.index
    }

    /// The number that a list or an object was closed with.
    pub fn note(self) -> usize {
        self.node().start()
    }

    /// Whether an object that was parsed had a comment, which may stand for keys that it lacks.
    pub fn has_comment(self) -> bool {
        self.kind() == Kind::Object && self.note() > 0
    }

    #[inline]
    pub(super) fn text(self) -> &'a str {
        let node = self.node();
        &self.document.text[node.start()..node.end]
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        match self.kind() {
            Kind::Null | Kind::SomeNull => Value::Null,
            Kind::True => Value::Bool(true),
            Kind::False => Value::Bool(false),
            Kind::Number | Kind::Float | Kind::Single => Value::Number(self.text()),
            Kind::Text | Kind::Key => Value::Text(self.text()),
            Kind::Word => Value::Word(self.text()),
            Kind::List => Value::List,
            Kind::Object => Value::Object,
        }
    }

    pub fn is_null(self) -> bool {
        matches!(self.kind(), Kind::Null | Kind::SomeNull)
    }

    /// Whether it is a null that serde is to read as `Some(None)`.
    pub fn is_some_null(self) -> bool {
        self.kind() == Kind::SomeNull
    }

    /// The key that this value has in its object.
    pub fn key(self) -> Self {
        self.document.at(self.index - 1)
    }

    /// The items of a list, or the keys and values of an object in turn.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.document.siblings(self.index + 1, self.end())
    }

    /// The keys of an object with their values. Any other value has none.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        let end = if self.kind() == Kind::Object { self.end() } else { 0 };
        let mut children = self.document.siblings(self.index + 1, end);
        std::iter::from_fn(move || Some((children.next()?.text(), children.next()?)))
    }

    /// The value of `key` in an object.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// This value, and every key and value in it at any depth.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (self.index..self.end()).map(|index| self.document.at(index))
    }

    /// Every key in this value, at any depth.
    pub fn all_keys(self) -> impl Iterator<Item = &'a str> {
        self.all().filter(|json| json.kind() == Kind::Key).map(Self::text)
    }

    /// Every string in this value that is not a key, at any depth.
    pub fn all_strings(self) -> impl Iterator<Item = &'a str> {
        self.all().filter(|json| json.kind() == Kind::Text).map(Self::text)
    }

    /// The labels in this value, in the order of their nodes. That of a map's key is moved to the key's
    /// value, as a key has no pointer of its own.
    pub fn labels(self) -> Vec<Label> {
        let all = &self.document.labels;
        let first = all.partition_point(|label| label.added_at < self.index);
        let nearby = all[first..].iter().take_while(|label| label.added_at <= self.end());
        let own = nearby.filter(|label| (self.index..self.end()).contains(&label.index));
        let mut labels = Vec::from_iter(own.copied());
        for label in &mut labels {
            label.is_key = self.document.at(label.index).kind() == Kind::Key;
            label.index += usize::from(label.is_key);
        }
        labels.sort_by_key(|label| label.index);
        labels
    }

    /// The pointer and the value of the part that serde read last.
    pub fn last_read(self) -> (String, Self) {
        self.locate(&[self.document.last_read.get()]).pop().expect("one was wanted")
    }

    /// The pointer and the value of the innermost part that holds each node in `wanted`, whose
    /// indices must ascend.
    pub fn locate(self, mut wanted: &[usize]) -> Vec<(String, Self)> {
        let items = self.children().take_while(|_| self.kind() == Kind::List);
        let items = items.enumerate().map(|(index, item)| (Step::Index(index), item));
        let mut found = Vec::new();
        for (step, child) in items.chain(self.entries().map(|(key, it)| (Step::Key(key), it))) {
            let (own, rest) = wanted.split_at(wanted.partition_point(|at| *at < child.index));
            let (inside, rest) = rest.split_at(rest.partition_point(|at| *at < child.end()));
            found.extend(own.iter().map(|_| (String::new(), self)));
            if !inside.is_empty() {
                let prefix = pointer_of([step]);
                let inner = child.locate(inside);
                found.extend(inner.into_iter().map(|(rest, it)| (format!("{prefix}{rest}"), it)));
            }
            wanted = rest;
        }
        found.extend(wanted.iter().map(|_| (String::new(), self)));
        found
    }
}

impl Value<'_> {
    /// What kind of value it is, for a message.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "a string",
            Self::Word(_) => "a word with no quotes",
            Self::List => "a list",
            Self::Object => "an object",
        }
    }
}

/// Compact JSON.
impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [opening, closing] = match self.value() {
            Value::Null => return f.write_str("null"),
            Value::Bool(value) => return value.fmt(f),
            Value::Number(text) | Value::Word(text) => return f.write_str(text),
            Value::Text(text) => return serde_json::Value::from(text).fmt(f),
            Value::List => ["[", "]"],
            Value::Object => ["{", "}"],
        };
        f.write_str(opening)?;
        let mut separator = "";
        for child in self.children() {
            write!(f, "{separator}{child}")?;
            separator = if child.kind() == Kind::Key { ":" } else { "," };
        }
        f.write_str(closing)
    }
}
