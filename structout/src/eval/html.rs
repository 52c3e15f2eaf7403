//! A report as one page that loads nothing and runs nothing.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use serde_json::Value;

use super::report::{Marked, Report, Scored, Verdict};
use super::table::{Table, percent, shown};

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<title>Evaluation</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n<h1>Evaluation</h1>\n",
);
/// Where a source has a long stretch with no quote, only this many characters of each end are
/// shown.
const CONTEXT: usize = 1000;

impl Report {
    /// One self-contained HTML page, with the sums, each sample's two values side by side, and its
    /// quotes marked in their source. The samples with the lowest scores come first, and those that
    /// are not scored come last.
    ///
    /// The page holds the samples, the answers and the sources that they quote.
    ///
    /// ```no_run
    /// # fn show(report: structout::eval::Report) -> std::io::Result<()> {
    /// std::fs::write("report.html", report.to_html())
    /// # }
    /// ```
    pub fn to_html(&self) -> String {
        let mut page = HEAD.to_owned();
        self.write_page(&mut page).expect("a string takes any text");
        page
    }

    fn write_page(&self, out: &mut String) -> fmt::Result {
        write!(out, "<ul>")?;
        for line in self.headlines() {
            write!(out, "<li>{}</li>", Text(&line))?;
        }
        writeln!(out, "</ul>\n<h2>Fields</h2>")?;
        for table in [self.field_table()].into_iter().chain(self.confusion_tables()) {
            write_table(&table, out)?;
        }
        super::plot::write(&self.calibration(), out)?;
        writeln!(out, "<h2>Samples</h2>")?;
        let mut samples = Vec::from_iter(self.scored());
        samples.sort_by(|a, b| a.score().total_cmp(&b.score()));
        for sample in samples.into_iter().chain(self.unscored()) {
            self.write_sample(sample, out)?;
        }
        writeln!(out, "</html>")
    }

    fn write_sample(&self, sample: &Scored, out: &mut String) -> fmt::Result {
        let open = if sample.counts.mistakes() > 0 { " open" } else { "" };
        let id = Text(&sample.id);
        let score = percent(sample.score());
        write!(out, "<details{open}><summary><b><bdi>{id}</bdi></b>: {score}")?;
        if sample.usage.total() > 0 {
            write!(out, ", {} tokens", sample.usage.total())?;
        }
        writeln!(out, ", {} ms</summary>", sample.latency_ms)?;
        if let Some(failure) = &sample.failure {
            let kind = Text(&failure.kind);
            let message = Text(&failure.message);
            writeln!(out, "<p class=\"unanswered\">No answer ({kind}): {message}</p>")?;
        }
        if sample.is_scored() {
            write_values(sample, out)?;
        }

        let mut by_source = BTreeMap::<_, Vec<_>>::new();
        for quote in &sample.quotes {
            let source = self.sources.get(quote.source);
            if let Some(text) = source {
                by_source.entry((&quote.name, text)).or_default().push(quote);
            }
        }
        if !by_source.keys().any(|(_, text)| sample.input.as_str() == Some(text)) {
            write_block("Input", &plain(&sample.input), out)?;
        }
        for ((name, text), quotes) in by_source {
            writeln!(out, "<h3>Source: {}</h3><pre>", Text(name))?;
            write_marked(text, &quotes, out)?;
            writeln!(out, "</pre>")?;
        }

        let answer = match &sample.failure {
            Some(failure) => failure.output.clone().unwrap_or_default(),
            None => format!("{:#}", sample.answer),
        };
        write!(out, "<div class=\"sides\">")?;
        write_block("Expected", &format!("{:#}", sample.expected), out)?;
        write_block("Answer", &answer, out)?;
        writeln!(out, "</div></details>")
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}

fn write_block(title: &str, text: &str, out: &mut String) -> fmt::Result {
    // A browser drops a line break right after `<pre>`. One is added, so that the text loses none.
    writeln!(out, "<div><h3>{title}</h3><pre>\n{}</pre></div>", Text(text))
}

pub(super) fn write_table(table: &Table, out: &mut String) -> fmt::Result {
    write!(out, "<div class=\"wide\"><table><thead>")?;
    for (index, row) in table.iter().enumerate() {
        write!(out, "{}<tr>", if index == 1 { "<tbody>" } else { "" })?;
        for (column, cell) in row.iter().enumerate() {
            let tag = if index == 0 || column == 0 { "th" } else { "td" };
            write!(out, "<{tag}>{}</{tag}>", Text(cell))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</table></div>")
}

fn write_values(sample: &Scored, out: &mut String) -> fmt::Result {
    writeln!(
        out,
        "<table class=\"values\"><thead><tr><th>field<th>expected<th>answer<th>verdict<tbody>"
    )?;
    for value in &sample.values {
        let verdict = format!("{:?}", value.verdict).to_lowercase();
        let answer = match value.verdict {
            Verdict::Unanswered => String::new(),
            _ => value.answer.to_string(),
        };
        let confidence = value.confidence.map(|it| format!(" <small>(confidence {it:.3})</small>"));
        let pointer = Text(shown(&value.pointer));
        let expected = value.expected.to_string();
        write!(out, "<tr class=\"{verdict}\"><th>{pointer}</th>")?;
        writeln!(
            out,
            "<td>{}</td><td>{}{}</td><td>{verdict}</td></tr>",
            Text(&expected),
            Text(&answer),
            confidence.unwrap_or_default()
        )?;
    }
    writeln!(out, "</table>")
}

/// Writes `text` with its quotes marked. Quotes that overlap share a mark, whose title names them
/// all.
fn write_marked(text: &str, quotes: &[&Marked], out: &mut String) -> fmt::Result {
    // A report that was read from a file can hold a range that is not in the text.
    let mut quotes =
        Vec::from_iter(quotes.iter().filter(|it| text.get(it.range.clone()).is_some()));
    quotes.sort_by_key(|quote| quote.range.start);
    let mut quotes = quotes.into_iter().peekable();
    let mut written = 0;
    while let Some(first) = quotes.next() {
        let mut range = first.range.clone();
        let mut title = first.pointer.clone();
        while let Some(next) = quotes.next_if(|next| next.range.start < range.end) {
            range.end = range.end.max(next.range.end);
            title.extend([", ", &next.pointer]);
        }
        write_unmarked(&text[written..range.start], out)?;
        written = range.end;
        write!(out, "<mark title=\"{}\">{}</mark>", Text(&title), Text(&text[range]))?;
    }
    write_unmarked(&text[written..], out)
}

fn write_unmarked(text: &str, out: &mut String) -> fmt::Result {
    let mut places = text.char_indices().map(|(place, _)| place);
    match (places.nth(CONTEXT), places.nth_back(CONTEXT)) {
        (Some(end), Some(start)) => {
            let gap = format!("<span class=\"gap\">\n[{} bytes left out]\n</span>", start - end);
            write!(out, "{}{gap}{}", Text(&text[..end]), Text(&text[start..]))
        }
        _ => write!(out, "{}", Text(text)),
    }
}

/// Displays text escaped for an HTML element or a quoted attribute.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\0' => f.write_char('␀'),
            _ => f.write_char(letter),
        })
    }
}
