//! A report's sums as lines and tables, for a terminal and for a page alike.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::report::{Counts, FieldScore, Report, Scored};

/// Rows of cells. The first row and the first column are headings.
pub(super) type Table = Vec<Vec<String>>;

pub(super) fn percent(share: f64) -> String {
    if share.is_nan() { "not scored".into() } else { format!("{:.1}%", share * 100.0) }
}

/// A pointer as it is displayed. That of the whole value is empty, and so gets a name.
pub(super) fn shown(pointer: &str) -> &str {
    if pointer.is_empty() { "(the value)" } else { pointer }
}

/// How many of `samples` have failed with each kind of error, as in `2 refused, 1 truncated`.
fn failures<'a>(samples: impl Iterator<Item = &'a Scored>) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    for failure in samples.filter_map(|sample| sample.failure.as_ref()) {
        *counts.entry(&failure.kind).or_default() += 1;
    }
    let kinds = Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {kind}")));
    if kinds.is_empty() { "none".into() } else { kinds.join(", ") }
}

impl Report {
    /// The score, the failures, the tokens and the latency.
    pub(super) fn headlines(&self) -> Vec<String> {
        let score = percent(self.score());
        let scored = self.scored().count();
        let all_right = self.scored().filter(|sample| sample.counts.mistakes() == 0).count();
        let mut lines =
            vec![format!("Score: {score}, with {all_right} of {scored} samples all right")];
        let total = self.samples.len();
        if scored < total {
            let causes = failures(self.unscored());
            lines.push(format!("Not scored: {} of {total} samples ({causes})", total - scored));
        }
        lines.push(format!("No answer: {}", failures(self.scored())));
        lines.push(match self.usage {
            usage if usage.total() == 0 => "Tokens: not reported".into(),
            usage => format!("Tokens: {} in, {} out", usage.input_tokens, usage.output_tokens),
        });

        let mut latencies = Vec::from_iter(self.scored().map(|sample| sample.latency_ms));
        latencies.sort_unstable();
        let [median, high] = [50, 95].map(|rank| {
            let place = (latencies.len() * rank).div_ceil(100).saturating_sub(1);
            latencies.get(place).copied().unwrap_or_default()
        });
        lines.push(format!("Latency: median {median} ms, 95th percentile {high} ms"));
        lines
    }

    pub(super) fn field_table(&self) -> Table {
        let headings = [
            "field",
            "right",
            "wrong",
            "missed",
            "invented",
            "unanswered",
            "accuracy",
            "precision",
            "recall",
        ];
        let row = |name: &str, it: Counts| {
            let counts = [it.right, it.wrong, it.missed, it.invented, it.unanswered];
            let shares = [it.accuracy(), it.precision(), it.recall()];
            let mut cells = vec![name.to_owned()];
            cells.extend(counts.map(|count| count.to_string()));
            cells.extend(shares.map(|share| share.map_or("-".into(), percent)));
            cells
        };
        let mut table = vec![headings.map(String::from).to_vec()];
        table.extend(self.fields.iter().map(|score| row(shown(&score.field), score.counts)));
        table.push(row("all", self.total));
        table
    }

    pub(super) fn confusion_tables(&self) -> impl Iterator<Item = Table> {
        let table = |FieldScore { field, confusion, .. }: &FieldScore| {
            let answers = BTreeSet::from_iter(
                confusion.values().flat_map(|row| row.keys()).chain(confusion.keys()),
            );
            let corner = format!("{} (expected \\ answer)", shown(field));
            let mut table =
                vec![Vec::from_iter([&corner].into_iter().chain(answers.iter().copied()).cloned())];
            for (expected, row) in confusion {
                let counts =
                    answers.iter().map(|answer| row.get(*answer).unwrap_or(&0).to_string());
                table.push([expected.clone()].into_iter().chain(counts).collect());
            }
            table
        };
        self.fields.iter().filter(|score| !score.confusion.is_empty()).map(table)
    }
}

/// Replaces control characters, so that a sample's text cannot steer a terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = Vec::from_iter(self.headlines().iter().map(|line| printable(line)));
        f.write_str(&lines.join("\n"))?;
        for table in [self.field_table()].into_iter().chain(self.confusion_tables()) {
            let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
            let widths = Vec::from_iter((0..table[0].len()).filter_map(width));
            writeln!(f)?;
            for row in &table {
                for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                    let room = " ".repeat(width - cell.chars().count());
                    match column {
                        0 => write!(f, "\n{}{room}", printable(cell))?,
                        _ => write!(f, "  {room}{}", printable(cell))?,
                    }
                }
            }
        }
        Ok(())
    }
}
