//! Pairs the samples of two runs, and checks that both were scored by the same rules.

use std::collections::HashMap;

use super::comparators::Comparators;
use super::fault;
use super::report::{Report, Scored, ScoredValue, Verdict};
use crate::Error;

/// The ids of the samples that a [`Comparison`](super::Comparison) leaves out, by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// Those that one run or both did not [score](Scored::is_scored), as when the server failed.
    pub unscored: Vec<String>,
    /// Those that have another input or expectation in the baseline.
    pub edited: Vec<String>,
    /// Those that only this run has.
    pub added: Vec<String>,
    /// Those that only the baseline has.
    pub removed: Vec<String>,
}

impl LeftOut {
    /// Each cause that has any samples, in words, with their ids.
    pub(super) fn causes(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let causes = [
            ("not scored in both runs", &*self.unscored),
            ("with another input or expectation", &self.edited),
            ("not in the baseline", &self.added),
            ("only in the baseline", &self.removed),
        ];
        causes.into_iter().filter(|(_, ids)| !ids.is_empty())
    }
}

/// One sample in both runs.
pub(super) struct Pair<'a> {
    pub(super) before: &'a Scored,
    pub(super) after: &'a Scored,
}

/// The samples that both runs have scored, of which there is at least one, and the rest.
pub(super) fn pair<'a>(
    baseline: &'a Report,
    run: &'a Report,
) -> Result<(Vec<Pair<'a>>, LeftOut), Error> {
    if let (Some(before), Some(after)) = (&baseline.custom_fields, &run.custom_fields)
        && let Some(field) = before.symmetric_difference(after).next()
    {
        return Err(other_rules(&format!("only one has a `compare_field` for {field:?}")));
    }
    let mut earlier: HashMap<_, _> = baseline.samples.iter().map(|it| (&it.id, it)).collect();
    let mut pairs = Vec::new();
    let mut left_out = LeftOut::default();
    for after in &run.samples {
        let id = after.id.clone();
        match earlier.remove(&id) {
            None => left_out.added.push(id),
            Some(before) if before.fingerprint != after.fingerprint => left_out.edited.push(id),
            Some(before) if !before.is_scored() || !after.is_scored() => left_out.unscored.push(id),
            Some(before) => {
                check_verdicts(before, &run.comparators)?;
                check_verdicts(after, &baseline.comparators)?;
                pairs.push(Pair::new(before, after)?);
            }
        }
    }
    let ids = baseline.samples.iter().map(|sample| &sample.id);
    left_out.removed = ids.filter(|id| earlier.contains_key(id)).cloned().collect();
    if pairs.is_empty() {
        let causes = left_out.causes().map(|(cause, ids)| format!("{} {cause}", ids.len()));
        let causes = Vec::from_iter(causes).join(", ");
        let problem = format!("the runs share no scored sample ({causes})");
        return Err(fault(problem, "run both on the same samples"));
    }
    Ok((pairs, left_out))
}

impl<'a> Pair<'a> {
    fn new(before: &'a Scored, after: &'a Scored) -> Result<Self, Error> {
        let has_answers = before.failure.is_none() && after.failure.is_none();
        if !has_answers || before.answer != after.answer {
            return Ok(Self { before, after });
        }
        if before.counts.right != after.counts.right {
            let id = &after.id;
            return Err(other_rules(&format!("one answer to the sample {id:?} has two scores")));
        }
        // An invented item counts once for each field that any sample names, so a new sample can
        // move the score of an old one. The same answer must not count as a change.
        Ok(Self { before: after, after })
    }
}

/// Checks that the other run's comparators would give `sample` the verdicts that it has. Two closures
/// for one field can be told apart only by what they say.
fn check_verdicts(sample: &Scored, comparators: &Comparators) -> Result<(), Error> {
    for field in comparators.fields() {
        if sample.values.iter().any(|value| disagrees(comparators, field, value)) {
            let id = &sample.id;
            return Err(other_rules(&format!("they judge {field:?} of the sample {id:?} apart")));
        }
    }
    Ok(())
}

fn disagrees(comparators: &Comparators, field: &str, value: &ScoredValue) -> bool {
    if value.field != field {
        // A field with a comparator is one value, so none of its parts has a verdict.
        return value.field.strip_prefix(field).is_some_and(|rest| rest.starts_with('/'));
    }
    // A comparator never sees null, and a report keeps only the name of a variant.
    if value.expected.is_null() || value.answer.is_null() || value.is_label {
        return false;
    }
    let judge = comparators.get(field);
    let is_right =
        judge.and_then(|judge| judge(&value.expected.to_string(), &value.answer.to_string()));
    is_right.is_some_and(|is_right| is_right != (value.verdict == Verdict::Right))
}

fn other_rules(evidence: &str) -> Error {
    fault(
        format!("the runs were scored by different rules, as {evidence}"),
        "score the baseline again by this run's rules, as by replaying its recording",
    )
}
