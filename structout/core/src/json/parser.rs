//! Builds a document from the lexer's tokens.

use super::document::{Document, Value};
use super::lexer::{DEEPEST, Lexer, Problem, State, Token, unquote};
use super::loose::{self, Comments, Mended};
use super::pointer::{Step, pointer_of};
use super::repair::{RepairKind, Repairs};

/// Where text stops being JSON.
pub struct Fault {
    pub offset: usize,
    pub pointer: String,
    pub problem: Problem,
}

pub fn parse(text: &str) -> Result<Document, Fault> {
    parse_inside(text, 0)
}

/// Reads a text that stands for a value `depth` levels down.
pub fn parse_inside(text: &str, depth: usize) -> Result<Document, Fault> {
    let mut parser = Parser::new(text, Lexer::at(0), None);
    parser.deepest = DEEPEST.saturating_sub(depth);
    parser.value()?;
    parser.lexer.next(text.as_bytes()).map_err(|problem| parser.fault(problem))?;
    Ok(parser.document)
}

/// Reads the value at `start`, `depth` levels down, through the loose forms. Also returns its end.
pub fn parse_loosely(
    text: &str,
    start: usize,
    depth: usize,
    comments: Comments,
) -> Result<(Document, Repairs, usize), Fault> {
    let mut parser = Parser::new(text, Lexer::at(start), Some(Repairs::default()));
    parser.comments = comments;
    parser.deepest = DEEPEST.saturating_sub(depth);
    parser.value()?;
    Ok((parser.document, parser.repairs.unwrap_or_default(), parser.lexer.at))
}

/// The JSON Pointer at which a cut-off document ends.
pub fn open_pointer(text: &str) -> String {
    parse(text).err().map(|fault| fault.pointer).unwrap_or_default()
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer,
    document: Document,
    open: Vec<Open>,
    /// Where the scalar that is being read starts.
    scalar: Option<usize>,
    is_done: bool,
    /// The depth limit. It is less than the lexer's for JSON inside a string of other JSON.
    deepest: usize,
    /// The repairs so far, or `None` if only strict JSON is read.
    repairs: Option<Repairs>,
    comments: Comments,
}

/// A list or an object that has not closed.
struct Open {
    index: usize,
    /// How many of its members are complete.
    whole: usize,
    /// The index of its last key.
    key: Option<usize>,
    has_comment: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, lexer: Lexer, repairs: Option<Repairs>) -> Self {
        let document = Document::default();
        let open = Vec::new();
        Self {
            text,
            lexer,
            document,
            open,
            scalar: None,
            is_done: false,
            deepest: DEEPEST,
            repairs,
            comments: Comments::Unambiguous,
        }
    }

    fn value(&mut self) -> Result<(), Fault> {
        while !self.is_done {
            let token = match self.lexer.next(self.text.as_bytes()) {
                Ok(None) => self.lexer.finish(self.text.as_bytes()),
                token => token,
            };
            match token {
                Ok(Some(Token::Begin(start))) => self.begin(start)?,
                Ok(Some(Token::Key(span, has_escapes))) => {
                    self.key(&unquote(&self.text[span], has_escapes))
                }
                Ok(Some(Token::Run(span))) => self.document.extend(&self.text[span]),
                Ok(Some(Token::Escaped(letter))) => {
                    self.document.extend(letter.encode_utf8(&mut [0; 4]))
                }
                Ok(Some(Token::End(end))) => self.end(end),
                Ok(None) => {}
                Err(problem) => self.mend(problem)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn begin(&mut self, start: usize) -> Result<(), Fault> {
        match self.text.as_bytes()[start] {
            b'[' | b'{' if self.open.len() == self.deepest => {
                return Err(self.fault(Problem::TooDeep));
            }
            bracket @ (b'[' | b'{') => {
                let index =
                    self.document.push(if bracket == b'[' { Value::List } else { Value::Object });
                self.open.push(Open { index, whole: 0, key: None, has_comment: false });
            }
            b'"' => {
                self.document.push(Value::Text(""));
                self.scalar = Some(start);
            }
            // The lexer would take the start of `false_alarm` or of `5.` for a value.
            _ if self.repairs.is_some() && !loose::is_strict_scalar(&self.text[start..]) => {
                self.lexer.at = start;
                self.lexer.state = State::Value;
                return self.mend(Problem::Expected("a value"));
            }
            _ => self.scalar = Some(start),
        }
        Ok(())
    }

    #[inline]
    fn key(&mut self, key: &str) {
        if let Some(object) = self.open.last_mut() {
            object.key = Some(self.document.mark().index);
        }
        self.document.push_key(key);
    }

    #[inline]
    fn end(&mut self, end: usize) {
        if let Some(start) = self.scalar.take() {
            match self.text.as_bytes()[start] {
                b'"' => {}
                b'n' => _ = self.document.push(Value::Null),
                first @ (b't' | b'f') => _ = self.document.push(Value::Bool(first == b't')),
                _ => _ = self.document.push(Value::Number(&self.text[start..end])),
            }
        } else if let Some(Open { index, has_comment, .. }) = self.open.pop() {
            self.document.close(index, has_comment.into());
        }
        self.count();
    }

    /// Counts a value that is whole.
    #[inline]
    fn count(&mut self) {
        match self.open.last_mut() {
            Some(parent) => parent.whole += 1,
            None => self.is_done = true,
        }
    }

    /// Goes on from an error of the lexer, if the text there has a loose form.
    #[cold]
    fn mend(&mut self, problem: Problem) -> Result<(), Fault> {
        let Some(mut repairs) = self.repairs.take() else { return Err(self.fault(problem)) };
        let (mended, kinds) = loose::mend(&mut self.lexer, self.text, problem, self.comments)
            .map_err(|problem| self.fault(problem))?;
        let is_scalar = matches!(mended, Mended::Text(_) | Mended::Number(_) | Mended::Word(_));
        match &mended {
            Mended::Skipped => {}
            Mended::Key(key) => self.key(key),
            Mended::MoreText(more) => self.document.extend(more),
            Mended::Text(text) => _ = self.document.push(Value::Text(text)),
            Mended::Number(digits) => _ = self.document.push(Value::Number(digits)),
            Mended::Word(word) => _ = self.document.push(Value::Word(word)),
        }
        for kind in kinds.into_iter().flatten() {
            if let (RepairKind::Comment, Some(object)) = (kind, self.open.last_mut()) {
                object.has_comment = self.comments == Comments::Unambiguous;
            }
            repairs.add_at(kind, || self.pointer(!matches!(mended, Mended::Skipped)));
        }
        if is_scalar {
            self.count();
        }
        self.repairs = Some(repairs);
        Ok(())
    }

    /// The pointer of the innermost list or object, or with `to_member` of its current member.
    fn pointer(&self, to_member: bool) -> String {
        let open = &self.open[..self.open.len().saturating_sub(usize::from(!to_member))];
        pointer_of(open.iter().map(|open| match open.key {
            Some(key) => Step::Key(self.document.at(key).text()),
            None => Step::Index(open.whole),
        }))
    }

    #[cold]
    fn fault(&self, problem: Problem) -> Fault {
        use State::{AfterValue, Colon, InKey, Key, KeyOrClose};
        let is_between = matches!(self.lexer.state, Key | KeyOrClose | InKey | Colon | AfterValue);
        Fault { offset: self.lexer.at, pointer: self.pointer(!is_between), problem }
    }
}
