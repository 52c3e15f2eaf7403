//! Regular expressions, which the derive has already parsed and translated.

use std::fmt;

pub use structout_pattern::Syntax;

/// The value of a `pattern` rule.
pub struct Pattern {
    /// The pattern as the user wrote it.
    pub source: &'static str,
    /// The pattern as providers get it, with `\d` and `\w` spelled out, which some servers need.
    pub wire: &'static str,
    /// The subset of the syntax that an engine must understand to take the pattern.
    pub syntax: Syntax,
    /// The highest repeat count in the pattern, with nested counts multiplied.
    pub longest_repeat: u32,
    /// Tests a string. This is a function because a constant cannot refer to the mutable static of
    /// a [`Matcher`].
    pub matches: fn(&str) -> bool,
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

/// The `&'static Pattern` of a constant `&str`, which the caller also gives to `check_pattern`.
#[doc(hidden)]
#[macro_export]
macro_rules! __translated {
    ($source:ident) => {{
        const __LENGTHS: (::core::primitive::usize, ::core::primitive::usize) =
            $crate::__private::measure_pattern($source);
        const __WRITTEN: &$crate::__private::Translation<{ __LENGTHS.0 }, { __LENGTHS.1 }> =
            &$crate::__private::Translation::of($source);
        const __PATTERN: &$crate::__private::Pattern = &$crate::__private::Pattern {
            source: $source,
            wire: __WRITTEN.wire(),
            syntax: __WRITTEN.syntax,
            longest_repeat: __WRITTEN.longest_repeat,
            matches: |__text| {
                static __MATCHER: $crate::__private::Matcher =
                    $crate::__private::Matcher::new(__WRITTEN.local());
                __MATCHER.matches(__text)
            },
        };
        __PATTERN
    }};
}

/// A regular expression that is compiled when it is first used.
pub struct Matcher {
    #[cfg_attr(not(feature = "pattern"), expect(dead_code))]
    expression: &'static str,
    #[cfg(feature = "pattern")]
    engine: std::sync::OnceLock<engine::Engine>,
}

impl Matcher {
    /// Takes an expression in the syntax of the `regex` crate.
    pub const fn new(expression: &'static str) -> Self {
        Self {
            expression,
            #[cfg(feature = "pattern")]
            engine: std::sync::OnceLock::new(),
        }
    }

    /// Whether the expression is found in `text`.
    #[cfg(feature = "pattern")]
    #[inline]
    pub fn matches(&self, text: &str) -> bool {
        self.engine.get_or_init(|| engine::Engine::new(self.expression)).matches(text)
    }

    /// Without the feature, a pattern is a compile error. If this is reached anyway, no text
    /// passes.
    #[cfg(not(feature = "pattern"))]
    pub fn matches(&self, _: &str) -> bool {
        false
    }
}

#[cfg(feature = "pattern")]
mod engine {
    use regex_automata::Input;
    use regex_automata::dfa::{Automaton, StartKind, dense};
    use regex_automata::nfa::thompson::pikevm::PikeVM;
    use regex_automata::util::primitives::StateID;

    const LARGEST_TABLE: usize = 2 << 20;

    type Table = dense::DFA<Vec<u32>>;

    /// A table needs no scratch space, so a search allocates nothing. The few expressions whose
    /// table would be huge are simulated instead, also in linear time.
    pub(super) enum Engine {
        /// The table, and its start state if [`walk`] can be used in place of a full search.
        Table(Box<Table>, Option<StateID>),
        Simulation(PikeVM),
    }

    impl Engine {
        #[cold]
        pub(super) fn new(expression: &str) -> Self {
            let config = dense::Config::new()
                .start_kind(StartKind::Unanchored)
                .accelerate(false)
                .dfa_size_limit(Some(LARGEST_TABLE))
                .determinize_size_limit(Some(LARGEST_TABLE));
            match dense::Builder::new().configure(config).build(expression) {
                Ok(table) => {
                    // A pattern that can match the empty string needs a full search, which skips
                    // empty matches inside a character.
                    let start = table.start_state_forward(&Input::new("")).ok();
                    let start = start.filter(|_| !table.has_empty());
                    Self::Table(Box::new(table), start)
                }
                Err(_) => Self::Simulation(PikeVM::new(expression).expect("parsed by the derive")),
            }
        }

        #[inline]
        pub(super) fn matches(&self, text: &str) -> bool {
            match self {
                Self::Table(table, Some(start)) => walk(table, *start, text),
                _ => self.search(text),
            }
        }

        fn search(&self, text: &str) -> bool {
            let input = Input::new(text).earliest(true);
            match self {
                Self::Table(table, _) => matches!(table.try_search_fwd(&input), Ok(Some(_))),
                Self::Simulation(machine) => machine.is_match(&mut machine.create_cache(), input),
            }
        }
    }

    /// Steps through the table byte by byte. Most fields are so short that setting up a search
    /// would cost more.
    fn walk(table: &Table, mut state: StateID, text: &str) -> bool {
        for byte in text.bytes() {
            state = table.next_state(state, byte);
            // The table has no acceleration and no quit bytes, so a special state is a match or a
            // dead end.
            if table.is_special_state(state) {
                return table.is_match_state(state);
            }
        }
        table.is_match_state(table.next_eoi_state(state))
    }
}
