//! The partial value that both clients' streams keep.

use crate::read::lenient::preamble::Preamble;
use crate::request::mode::Kind;
use crate::stream::{Event, Parser, Update};
use crate::{Error, Request, Streamable};

/// The part of a stream that is the same in both clients.
pub(super) struct Progress<T: Streamable> {
    pub(super) parser: Parser<T>,
    pub(super) is_over: bool,
    mode: Kind,
    preamble: Preamble,
}

impl<T: Streamable> Progress<T> {
    pub(super) fn new<K, M>(request: &Request<T, K, M>, mode: Kind) -> Self {
        let mut progress = Self {
            parser: Parser::for_request(request),
            is_over: false,
            mode,
            preamble: Preamble::default(),
        };
        progress.restart();
        progress
    }

    /// Feeds an update to the parser. Text that is not JSON stops the partial but is no error here,
    /// as the stop reason may yet show it to be a refusal.
    pub(super) fn observe<V>(&mut self, update: &Result<Update<V>, Error>) {
        self.is_over = !matches!(update, Ok(Update::Event(_)));
        match (update, self.mode) {
            (Ok(Update::Event(Event::Restart)), _) => self.restart(),
            (Ok(Update::Event(Event::Text(text))), Kind::Strict | Kind::Prompted) => {
                self.preamble.push(text, |json| self.parser.feed(json.as_bytes()));
            }
            (Ok(Update::Event(Event::Text(text))), Kind::Text) => {
                let quoted = serde_json::Value::from(&**text).to_string();
                self.parser.feed(&quoted.as_bytes()[1..quoted.len() - 1]);
            }
            _ => self.parser.feed(b""),
        }
    }

    fn restart(&mut self) {
        self.parser.restart();
        self.preamble = Preamble::default();
        if self.mode == Kind::Text {
            // The parser reads only JSON, so plain text is fed to it as a string that never closes.
            self.parser.feed(b"\"");
        }
    }
}

pub(super) fn already_over() -> Error {
    Error::bad_request("the stream has already given its outcome", "take it from the last item")
}
