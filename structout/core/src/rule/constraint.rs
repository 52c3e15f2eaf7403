//! Rules one at a time, with the keyword and the words for each.

use super::{Format, Number, Pattern, Rules};
use crate::text::{Text, each, same, say};

macro_rules! keywords {
    ($($keyword:ident = $name:literal,)*) => {
        /// The JSON Schema keywords that rules become.
        #[derive(Clone, Copy)]
        pub enum Keyword {
            $($keyword,)*
        }

        impl Keyword {
            pub(crate) const COUNT: usize = [$($name),*].len();

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$keyword => $name,)*
                }
            }

            /// The keyword as a key that follows another in a JSON object.
            pub(crate) const fn as_next_key(self) -> &'static str {
                match self {
                    $(Self::$keyword => concat!(",\"", $name, "\":"),)*
                }
            }
        }
    };
}

keywords! {
    Minimum = "minimum",
    ExclusiveMinimum = "exclusiveMinimum",
    Maximum = "maximum",
    ExclusiveMaximum = "exclusiveMaximum",
    MultipleOf = "multipleOf",
    MinLength = "minLength",
    MaxLength = "maxLength",
    MinItems = "minItems",
    MaxItems = "maxItems",
    Pattern = "pattern",
    Format = "format",
    UniqueItems = "uniqueItems",
}

impl Keyword {
    pub const fn is_lower_limit(self) -> bool {
        matches!(self, Self::Minimum | Self::ExclusiveMinimum | Self::MinLength | Self::MinItems)
    }

    /// What follows `count` in a sentence on this limit.
    pub const fn unit(self, count: Number) -> &'static str {
        match (self, count.digits == 1 && count.exponent == 0) {
            (Self::MinLength | Self::MaxLength, true) => " character",
            (Self::MinLength | Self::MaxLength, false) => " characters",
            (Self::MinItems | Self::MaxItems, true) => " item",
            (Self::MinItems | Self::MaxItems, false) => " items",
            _ => "",
        }
    }

    pub(crate) const fn is_exclusive(self) -> bool {
        matches!(self, Self::ExclusiveMinimum | Self::ExclusiveMaximum)
    }
}

#[derive(Clone, Copy)]
pub enum Constraint {
    /// A bound on a value, a length or a count.
    Limit(Keyword, Number),
    MultipleOf(Number),
    Pattern(&'static Pattern),
    Format(Format),
    Unique,
}

impl Constraint {
    pub const fn keyword(&self) -> Keyword {
        match self {
            Self::Limit(keyword, _) => *keyword,
            Self::MultipleOf(_) => Keyword::MultipleOf,
            Self::Pattern(_) => Keyword::Pattern,
            Self::Format(_) => Keyword::Format,
            Self::Unique => Keyword::UniqueItems,
        }
    }

    /// What follows "must".
    pub fn in_words(&self) -> String {
        let words: &mut Text = &mut Text::<[u8; 128]>::new();
        let ending = self.requirement(words);
        [words.as_str(), ending].concat()
    }

    /// Whether the rule's sentence ends in a pattern, where a full stop would read as part of the
    /// expression.
    pub const fn ends_in_a_pattern(&self) -> bool {
        matches!(self, Self::Pattern(_))
    }

    /// Writes the words after "must", for descriptions and violations alike. Returns the rest of
    /// the sentence, which the caller appends and may need to escape.
    pub(crate) const fn requirement(&self, out: &mut Text) -> &'static str {
        match *self {
            Self::Limit(keyword, limit) => {
                out.push(match keyword {
                    Keyword::Minimum => "be at least ",
                    Keyword::ExclusiveMinimum => "be greater than ",
                    Keyword::Maximum => "be at most ",
                    Keyword::ExclusiveMaximum => "be less than ",
                    Keyword::MinLength | Keyword::MinItems => "have at least ",
                    _ => "have at most ",
                });
                say!(out, limit, keyword.unit(limit));
                ""
            }
            Self::MultipleOf(step) => {
                say!(out, "be a multiple of ", step);
                ""
            }
            Self::Pattern(pattern) => {
                out.push("match the regular expression ");
                pattern.source
            }
            Self::Format(format) => {
                out.push("be ");
                format.in_words
            }
            Self::Unique => "have unique items",
        }
    }
}

/// The rules that meet at one value: a field's, those of its newtypes, and its type's own.
#[derive(Clone, Copy)]
pub struct Layers {
    pub rules: [Option<&'static Rules>; Self::CAPACITY],
    len: usize,
}

impl Layers {
    pub(crate) const CAPACITY: usize = 6;
    pub const NONE: Self = Self { rules: [None; Self::CAPACITY], len: 0 };

    pub const fn and(mut self, rules: Option<&'static Rules>) -> Self {
        if let Some(rules) = rules {
            self.add(rules);
        }
        self
    }

    pub const fn add(&mut self, rules: &'static Rules) {
        if self.len < Self::CAPACITY {
            self.rules[self.len] = Some(rules);
        }
        self.len += 1;
    }

    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether more layers were added than fit. A type where this happens does not compile.
    pub(crate) const fn overflowed(&self) -> bool {
        self.len > Self::CAPACITY
    }

    pub const fn for_items(&self) -> Self {
        let mut items = Self::NONE;
        each!(rules in &self.rules => {
            let Some(rules) = rules else { break };
            items = items.and(rules.inner);
        });
        items
    }

    /// The outermost `choice`, which is the one that applies.
    pub const fn choice(&self) -> Option<&'static str> {
        each!(rules in &self.rules => {
            match rules {
                Some(Rules { choice: None, .. }) => {}
                Some(rules) => return rules.choice,
                None => break,
            }
        });
        None
    }

    /// Whether only an integer type's width sets `constraint`. Having no sign is no matter of width.
    pub const fn is_of_width(&self, constraint: &Constraint) -> bool {
        let is_upper = match constraint {
            Constraint::Limit(Keyword::Maximum, _) => true,
            Constraint::Limit(Keyword::Minimum, bound) if bound.compare(Number::ZERO).is_lt() => {
                false
            }
            _ => return false,
        };
        each!(rules in &self.rules => {
            let Some(rules) = rules else { break };
            if !rules.is_of_width && (if is_upper { &rules.max } else { &rules.min }).is_some() {
                return false;
            }
        });
        true
    }

    pub const fn is_enforced(&self) -> bool {
        each!(rules in &self.rules => {
            if let Some(Rules { enforced: true, .. }) = rules {
                return true;
            }
        });
        false
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static Rules> + use<> {
        self.rules.into_iter().map_while(|rules| rules)
    }
}

/// All constraints on one value. Of two limits with one keyword, only the tighter is kept.
#[derive(Clone, Copy)]
pub struct Constraints {
    /// Sorted by keyword, so that a lower limit comes before the upper one whichever layer set it.
    pub items: [Constraint; Self::CAPACITY],
    pub keywords: [Keyword; Self::CAPACITY],
    pub len: usize,
}

impl Constraints {
    pub(crate) const CAPACITY: usize = 7 + 3 * Layers::CAPACITY;
    const NONE: Self = Self {
        items: [Constraint::Unique; Self::CAPACITY],
        keywords: [Keyword::UniqueItems; Self::CAPACITY],
        len: 0,
    };

    pub const fn new(layers: &Layers, is_list: bool) -> Self {
        let mut all = Self::NONE;
        each!(rules in &layers.rules => {
            let Some(rules) = *rules else { break };
            macro_rules! limit {
                ($bound:ident, $keyword:expr) => {
                    if let Some(bound) = &rules.$bound {
                        all.add($keyword, Constraint::Limit($keyword, bound.exact));
                    }
                };
            }
            limit!(min, Keyword::Minimum);
            limit!(exclusive_min, Keyword::ExclusiveMinimum);
            limit!(max, Keyword::Maximum);
            limit!(exclusive_max, Keyword::ExclusiveMaximum);
            limit!(min_length, if is_list { Keyword::MinItems } else { Keyword::MinLength });
            limit!(max_length, if is_list { Keyword::MaxItems } else { Keyword::MaxLength });
            each!(demand in rules.demands => {
                if let Some((keyword, limit)) = demand.implied(is_list) {
                    all.add(keyword, Constraint::Limit(keyword, limit));
                }
            });
            if let Some(step) = &rules.multiple_of {
                all.add(Keyword::MultipleOf, Constraint::MultipleOf(step.exact));
            }
            if let Some(pattern) = rules.pattern {
                all.add(Keyword::Pattern, Constraint::Pattern(pattern));
            }
            if let Some(format) = rules.format {
                all.add(Keyword::Format, Constraint::Format(format));
            }
            if rules.unique {
                all.add(Keyword::UniqueItems, Constraint::Unique);
            }
        });
        all
    }

    const fn add(&mut self, keyword: Keyword, new: Constraint) {
        let mut at = self.len;
        let mut index = at;
        while index > 0 && self.keywords[index - 1] as u8 >= keyword as u8 {
            index -= 1;
            if self.keywords[index] as u8 > keyword as u8 {
                at = index;
                continue;
            }
            match (&mut self.items[index], &new) {
                (Constraint::Limit(_, old), Constraint::Limit(_, limit)) => {
                    if (limit.compare(*old) as i8 > 0) == keyword.is_lower_limit() {
                        *old = *limit;
                    }
                    return;
                }
                (Constraint::Format(a), Constraint::Format(b)) if same(a.name, b.name) => return,
                (Constraint::Unique, _) => return,
                _ => {}
            }
        }
        index = self.len;
        while index > at {
            self.items[index] = self.items[index - 1];
            self.keywords[index] = self.keywords[index - 1];
            index -= 1;
        }
        self.items[at] = new;
        self.keywords[at] = keyword;
        self.len += 1;
    }

    pub const fn as_slice(&self) -> &[Constraint] {
        self.items.split_at(self.len).0
    }
}
