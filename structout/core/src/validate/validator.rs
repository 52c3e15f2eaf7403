//! Applies rules to values. Rules are constants, so inlining leaves only the comparisons. A debug
//! build would keep all of the code for each field, so inlining is forced only in optimised builds.

use std::cmp::Ordering;
use std::fmt::{self, Display, Write};
use std::hash::Hash;

use super::comparison::{Landmark, keeps_its_spelling};
use super::fingerprint::Fingerprint;
use super::{Census, Float, Inspector, Rule, Violation, Violations};
use crate::StructuredOutput;
use crate::json::{Json, LONG_POINTER, Step, pointer_of};
use crate::rule::{Constant, Constraint, Demand, Keyword, Number, Rules};
use crate::shape::Link;
use crate::text::Text;

/// Collects violations. Their pointers are built on the way back up, so a valid value builds no
/// pointer.
pub struct Validator {
    /// The first violations. Once one has been left out, so are all that follow.
    found: Vec<Violation>,
    count: usize,
    room: usize,
    /// The value has just been read, and the reader has checked the rules that are about its JSON.
    is_after_reading: bool,
    only_customs: bool,
    /// What is found are the value's landmarks, and not its violations.
    is_outline: bool,
}

impl Default for Validator {
    fn default() -> Self {
        Self::new()
    }
}

impl Validator {
    #[inline]
    pub fn new() -> Self {
        let room = Violations::MOST;
        Self {
            found: Vec::new(),
            count: 0,
            room,
            is_after_reading: false,
            only_customs: false,
            is_outline: false,
        }
    }

    #[inline]
    pub fn after_reading() -> Self {
        Self { is_after_reading: true, ..Self::new() }
    }

    /// Each [`Landmark`] that `inspect` shows, with its pointer.
    pub(super) fn outline(inspect: &dyn Fn(&mut Self)) -> Vec<Violation> {
        let mut outline = Self { is_outline: true, ..Self::counting() };
        inspect(&mut outline);
        outline.found
    }

    /// A validator that counts violations and lists none.
    pub fn counting() -> Self {
        Self { room: 0, ..Self::new() }
    }

    #[inline]
    pub fn finish(self) -> Result<(), Violations> {
        let has_more = self.has_more();
        if self.count == 0 { Ok(()) } else { Err(Violations::new(self.found, has_more)) }
    }

    /// As [`finish`](Self::finish), for a whole value of the type `output`.
    #[inline]
    pub fn finish_as(self, output: Link) -> Result<(), Violations> {
        self.finish().map_err(|violations| violations.of_type(output))
    }

    /// How many violations there are so far.
    #[inline]
    pub fn mark(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn has_more(&self) -> bool {
        self.count > self.found.len()
    }

    fn has_room(&self) -> bool {
        self.count < self.room && !self.has_more()
    }

    pub fn count_unlisted(&mut self, violations: usize) {
        self.count += violations;
    }

    /// Prefixes `step` to the pointers of the violations that were found since `mark`.
    #[inline]
    pub fn nest(&mut self, mark: usize, step: Step<'_>) {
        if self.found.len() > mark {
            self.prefix(mark, step);
        }
    }

    #[cold]
    fn prefix(&mut self, mark: usize, step: Step<'_>) {
        let prefix = pointer_of([step]);
        if prefix.len() > LONG_POINTER {
            self.found.truncate(mark + 1);
        }
        for violation in &mut self.found[mark..] {
            violation.pointer.insert_str(0, &prefix);
        }
    }

    #[cold]
    pub fn report(&mut self, rule: Rule, message: impl Display) {
        self.report_at(String::new(), rule, message);
    }

    pub fn report_at(&mut self, pointer: String, rule: Rule, message: impl Display) {
        if self.is_outline || (self.only_customs && rule != Rule::Custom) {
            return;
        }
        if self.has_room() {
            self.found.push(Violation::new(pointer, rule, message.to_string()));
        }
        self.count += 1;
    }

    /// Says that the message just reported repeats `key` from the JSON, so that logs can go without it.
    pub fn name_stray_key(&mut self, key: &str) {
        if let Some(last) = self.found.last_mut().filter(|last| last.message.contains(key)) {
            last.set_stray_key(key);
        }
    }

    /// Reports each set or map that has fewer entries than the JSON that it was read from.
    pub fn census(&mut self, json: Json<'_>, inspect: impl FnOnce(&mut Census<'_>)) {
        for (pointer, what) in Census::shortfalls(json, inspect) {
            self.report_at(pointer, Rule::Unique, what);
        }
    }

    /// Runs `report`. With `holds_for_value`, its violations count even inside a converted value,
    /// whose rules the reader has already checked on the JSON.
    fn on_value(&mut self, holds_for_value: bool, report: impl FnOnce(&mut Self)) {
        let outer = self.only_customs;
        self.only_customs &= !holds_for_value;
        report(self);
        self.only_customs = outer;
    }

    #[cold]
    pub fn broke(&mut self, rules: &Rules, constraint: Constraint, length: Option<usize>) {
        let rule = match constraint {
            Constraint::Limit(..) if length.is_some() => Rule::Length,
            Constraint::Limit(..) => Rule::Range,
            Constraint::MultipleOf(_) => Rule::MultipleOf,
            Constraint::Pattern(_) => Rule::Pattern,
            Constraint::Format(_) => Rule::Format,
            Constraint::Unique => Rule::Unique,
        };
        let found = length.map(|length| format!(", but has {length}")).unwrap_or_default();
        self.on_value(rules.on_value.iter().any(|key| *key == rule.to_string()), |validator| {
            validator.report(rule, format_args!("must {}{found}", constraint.in_words()));
        });
    }

    #[cold]
    fn unmet(&mut self, rules: &Rules, demand: &Demand, text: &str) {
        let (rule, ending) = match demand.length() {
            Some((unit, _)) => (Rule::Length, format!(", but has {}", unit.count(text))),
            _ if matches!(demand, Demand::Ip) => (Rule::Format, String::new()),
            _ => (Rule::Pattern, String::new()),
        };
        self.on_value(rules.on_value.contains(&demand.key()), |validator| {
            validator.report(rule, format_args!("must {}{ending}", demand.in_words()));
        });
    }

    #[cold]
    fn note(&mut self, landmark: Landmark<'_>) {
        self.found.push(landmark.to_violation());
        self.count += 1;
    }

    pub fn repeated(&mut self, index: usize, first: usize) {
        self.report(
            Rule::Unique,
            format_args!("must have unique items, but item {index} repeats item {first}"),
        );
    }

    fn unique(&mut self, items: Vec<Fingerprint>) {
        for (index, first) in Fingerprint::repeats(items) {
            self.repeated(index, first);
        }
    }

    /// `order` compares the value with a bound, and is `None` for NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn range(&mut self, rules: &Rules, order: impl Fn(&Constant) -> Option<Ordering>) {
        macro_rules! bound {
            ($bound:ident, $keyword:ident, $holds:ident) => {
                if let Some(bound) = &rules.$bound
                    && !order(bound).is_some_and(Ordering::$holds)
                {
                    self.broke(rules, Constraint::Limit(Keyword::$keyword, bound.exact), None);
                }
            };
        }
        bound!(min, Minimum, is_ge);
        bound!(exclusive_min, ExclusiveMinimum, is_gt);
        bound!(max, Maximum, is_le);
        bound!(exclusive_max, ExclusiveMaximum, is_lt);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn length(&mut self, length: usize, rules: &Rules, min: Keyword, max: Keyword) {
        let exact = Number::unsigned(length as u128);
        if let Some(bound) = &rules.min_length
            && exact.compare(bound.exact).is_lt()
        {
            self.broke(rules, Constraint::Limit(min, bound.exact), Some(length));
        }
        if let Some(bound) = &rules.max_length
            && exact.compare(bound.exact).is_gt()
        {
            self.broke(rules, Constraint::Limit(max, bound.exact), Some(length));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(&mut self, items: usize, rules: &Rules) {
        self.length(items, rules, Keyword::MinItems, Keyword::MaxItems);
        for (keyword, bound) in rules.demands.iter().filter_map(|demand| demand.implied(true)) {
            let order = Number::unsigned(items as u128).compare(bound);
            if order.is_ne() && order.is_lt() == keyword.is_lower_limit() {
                self.broke(rules, Constraint::Limit(keyword, bound), Some(items));
            }
        }
    }
}

impl crate::sealed::Sealed for Validator {}

impl Inspector for Validator {
    #[inline]
    fn check<E: Display>(&mut self, check: impl FnOnce() -> Result<(), E>) {
        if !self.is_outline
            && let Err(error) = check()
        {
            self.report(Rule::Custom, error);
        }
    }

    #[inline]
    fn opaque<T: Hash + ?Sized>(&mut self, _: &T) {}

    #[inline]
    fn converted(&mut self) {}

    #[inline]
    fn variant(&mut self, name: &str) {
        if self.is_outline {
            self.note(Landmark::Variant(name));
        }
    }

    fn missing(&mut self) {
        // A field's own reader can make `None` of a value that fits, so this counts after reading too.
        self.on_value(true, |validator| validator.report(Rule::Required, "is required"));
    }

    #[inline]
    fn reread(&mut self, inspect: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.only_customs, self.is_after_reading);
        inspect(self);
        self.only_customs = outer;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn number(&mut self, value: Number, rules: &Rules) {
        self.range(rules, |bound| Some(value.compare(bound.exact)));
        if let Some(step) = &rules.multiple_of
            && !value.is_multiple_of(step.exact)
        {
            self.broke(rules, Constraint::MultipleOf(step.exact), None);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn float<F: Float>(&mut self, value: F, rules: &Rules) {
        self.range(rules, |bound| value.into().partial_cmp(&F::round_to_self(bound.float)));
        if let Some(step) = &rules.multiple_of
            && !is_multiple(value, step.exact)
        {
            self.broke(rules, Constraint::MultipleOf(step.exact), None);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn text(&mut self, value: &str, rules: &Rules) {
        // A code point takes one to four bytes, which settles most lengths without counting.
        let below =
            |bytes: usize, bound: &Constant| Number::unsigned(bytes as u128).compare(bound.exact);
        if rules.min_length.as_ref().is_some_and(|min| below(value.len().div_ceil(4), min).is_lt())
            || rules.max_length.as_ref().is_some_and(|max| below(value.len(), max).is_gt())
        {
            self.length(value.chars().count(), rules, Keyword::MinLength, Keyword::MaxLength);
        }
        if let Some(pattern) = rules.pattern
            && !(pattern.matches)(value)
        {
            self.broke(rules, Constraint::Pattern(pattern), None);
        }
        if let Some(format) = rules.format
            && !format.check.is_some_and(|check| check(value))
        {
            self.broke(rules, Constraint::Format(format), None);
        }
        for demand in rules.demands {
            if !demand.is_met(value) {
                self.unmet(rules, demand, value);
            }
        }
    }

    #[inline]
    fn list<'a, T: StructuredOutput + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T> + Clone,
        ordered: bool,
        rules: &Rules,
    ) {
        self.count(items.len(), rules);
        if self.is_outline && !ordered {
            self.note(Landmark::Unordered);
        }
        if rules.unique {
            self.unique(Fingerprint::of_each(items.clone()));
        }
        let rules = rules.for_items();
        let mut index = 0;
        #[allow(
            clippy::explicit_counter_loop,
            reason = "`enumerate` would be compiled for each type"
        )]
        for item in items {
            let mark = self.mark();
            item.inspect(rules, self);
            self.nest(mark, Step::Index(index));
            index += 1;
        }
    }

    #[inline]
    fn slice<T: StructuredOutput>(&mut self, items: &[T], rules: &Rules) {
        self.count(items.len(), rules);
        if rules.unique {
            self.unique(Fingerprint::of_slice(items, false));
        }
        let rules = rules.for_items();
        let mut index = 0;
        while index < items.len() {
            let mark = self.mark();
            items[index].inspect(rules, self);
            self.nest(mark, Step::Index(index));
            index += 1;
        }
    }

    fn map<'a, K, V>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
        rules: &Rules,
    ) where
        K: StructuredOutput + 'a,
        V: StructuredOutput + 'a,
    {
        self.count(entries.len(), rules);
        let mut first = Vec::new();
        let mut count = 0;
        for (index, (key, value)) in entries.enumerate() {
            let mut own = Self { found: Vec::new(), count: 0, ..*self };
            own.entry(index, key, |validator| {
                key.inspect(&Rules::NONE, validator);
                value.inspect(rules.for_items(), validator);
            });
            if self.is_outline {
                self.count += own.count;
                self.found.append(&mut own.found);
                continue;
            }
            count += own.count;
            // The violations are sorted by pointer. A hash map's order changes from run to run, and
            // a request that quotes them must stay the same.
            for violation in own.found {
                let at =
                    first.partition_point(|kept: &Violation| kept.pointer <= violation.pointer);
                first.insert(at, violation);
                first.truncate(Violations::MOST);
            }
        }
        let unlisted = count - first.len();
        for Violation { pointer, rule, message, .. } in first {
            self.on_value(true, |validator| validator.report_at(pointer, rule, message));
        }
        self.count_unlisted(unlisted);
    }

    fn entry<K: StructuredOutput>(
        &mut self,
        index: usize,
        key: &K,
        inspect: impl FnOnce(&mut Self),
    ) {
        let mark = self.mark();
        inspect(self);
        if self.found.len() > mark {
            let name = Fingerprint::key_name(key);
            self.prefix(mark, name.as_deref().map_or(Step::Index(index), Step::Key));
            if self.is_outline && (name.is_none() || !keeps_its_spelling(K::SHAPE)) {
                self.note(Landmark::Unordered);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&mut self, _: Step<'_>) -> usize {
        self.mark()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leave(&mut self, mark: usize, step: Step<'_>) {
        self.nest(mark, step);
    }
}

/// Takes a float as the decimal that it was written as, so that 0.3 is a multiple of 0.1.
#[inline]
fn is_multiple<F: Float>(value: F, step: Number) -> bool {
    // This shortcut is exact, as no two decimals of up to 15 digits give the same `f64`.
    if size_of::<F>() == size_of::<f64>() && (-15..=0).contains(&step.exponent) {
        let value = value.into().abs();
        let scale = 10u64.pow(step.exponent.unsigned_abs()) as f64;
        if value * scale < 1e15 {
            let units = (value * scale + 0.5) as u64;
            return units as f64 / scale == value && u128::from(units).is_multiple_of(step.digits);
        }
    }
    as_decimal(value).is_some_and(|value| value.is_multiple_of(step))
}

/// The shortest decimal that reads as `value`, or `None` for NaN and the infinities.
pub(super) fn as_decimal<F: Float>(value: F) -> Option<Number> {
    struct Digits<'a>(&'a mut Text);

    impl Write for Digits<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push(text);
            Ok(())
        }
    }

    let text: &mut Text = &mut Text::<[u8; 32]>::new();
    write!(Digits(text), "{value:e}").ok()?;
    Number::parse(text.as_str())
}
