//! The part of a report's page that plots error against coverage.

use std::fmt::{self, Write};

use super::calibration::{Calibration, Point, share};
use super::html::write_table;
use super::table::percent;

/// The edges of the plot's area.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 290.0;
const GRID_STEPS: u8 = 5;
const MOST_POINTS: usize = 400;
/// The tops that the axis of errors can have.
const SCALES: [f64; 10] = [0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.35, 0.5, 0.75, 1.0];
/// So few points are all that a threshold can give, and are labelled and not joined.
const FEW_POINTS: usize = 8;
const LISTED_ERRORS: [f64; 5] = [0.01, 0.02, 0.05, 0.1, 0.2];

/// Writes nothing if no value has a confidence.
pub(super) fn write(calibration: &Calibration, out: &mut String) -> fmt::Result {
    let curve = calibration.curve();
    if curve.is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>Confidence</h2>")?;
    write_curve(&curve, out)?;
    if let Some(auc) = calibration.auc() {
        writeln!(
            out,
            "<p>AUC: {auc:.3}, where 0.5 says nothing and 1 tells right from wrong without fail."
        )?;
    }
    writeln!(out, "<p>Each threshold is 95% certain, and each answer counts equally.")?;
    let mut table = vec![["at most wrong", "accept from", "covers"].map(String::from).into()];
    for max_error in LISTED_ERRORS {
        let [from, covers] = match calibration.threshold(max_error) {
            Ok(threshold) => [threshold.rounded().to_string(), percent(threshold.coverage)],
            Err(_) => ["none shown".to_owned(), String::new()],
        };
        table.push(vec![share(max_error), from, covers]);
    }
    write_table(&table, out)
}

fn write_curve(curve: &[Point], out: &mut String) -> fmt::Result {
    let error = |point: &Point| point.error.unwrap_or_default();
    let stride = curve.len().div_ceil(MOST_POINTS);
    let points = Vec::from_iter(curve.iter().rev().step_by(stride).rev());
    let highest = points.iter().map(|point| error(point)).fold(0.0, f64::max);
    let scale = SCALES.into_iter().find(|scale| highest <= *scale).unwrap_or(1.0);
    let x = |coverage: f64| LEFT + coverage * (RIGHT - LEFT);
    let y = |error: f64| BOTTOM - error / scale * (BOTTOM - TOP);

    writeln!(
        out,
        r#"<div class="wide"><svg viewBox="-8 0 658 340" role="img" aria-label="Error against coverage">"#
    )?;
    for part in (0..=GRID_STEPS).map(|step| f64::from(step) / f64::from(GRID_STEPS)) {
        let (across, up) = (x(part), y(part * scale));
        write!(out, r#"<line x1="{LEFT}" x2="{RIGHT}" y1="{up:.1}" y2="{up:.1}"/>"#)?;
        write!(out, r#"<line x1="{across:.1}" x2="{across:.1}" y1="{TOP}" y2="{BOTTOM}"/>"#)?;
        let (of_errors, of_coverage) = (share(part * scale), part * 100.0);
        write!(
            out,
            r#"<text x="{LEFT}" y="{up:.1}" dx="-6" dy="4" text-anchor="end">{of_errors}</text>"#
        )?;
        writeln!(
            out,
            r#"<text x="{across:.1}" y="{BOTTOM}" dy="18" text-anchor="middle">{of_coverage:.0}%</text>"#
        )?;
    }
    let (middle_x, middle_y) = (x(0.5), y(scale / 2.0));
    write!(
        out,
        r#"<text x="{middle_x}" y="332" text-anchor="middle">Values accepted, the surest first</text>"#
    )?;
    write!(out, r#"<text transform="translate(10 {middle_y}) rotate(-90)" text-anchor="middle">"#)?;
    writeln!(out, "Wrong among them</text>")?;

    let place = |point: &&Point| format!("{:.1},{:.1}", x(point.coverage), y(error(point)));
    let is_joined = points.len() > FEW_POINTS;
    if is_joined {
        writeln!(
            out,
            r#"<polyline points="{}"/>"#,
            Vec::from_iter(points.iter().map(place)).join(" ")
        )?;
    }
    for point in
        points.iter().rev().step_by(points.len().div_ceil(if is_joined { 4 } else { FEW_POINTS }))
    {
        let (across, up) = (x(point.coverage).max(LEFT + 72.0), y(error(point)).max(TOP + 8.0));
        let label = format!("from {:.3}", point.threshold);
        writeln!(
            out,
            r#"<text x="{across:.1}" y="{up:.1}" dy="-8" text-anchor="end">{label}</text>"#
        )?;
    }
    // A dot shows its numbers when it is pointed at.
    for point in points.iter().rev().step_by(points.len().div_ceil(20)) {
        let (across, up) = (x(point.coverage), y(error(point)));
        let (coverage, error) = (percent(point.coverage), percent(error(point)));
        write!(out, r#"<circle cx="{across:.1}" cy="{up:.1}" r="3.5"><title>"#)?;
        writeln!(
            out,
            "From {:.4}: {coverage} accepted, {error} wrong</title></circle>",
            point.threshold
        )?;
    }
    writeln!(out, "</svg></div>")
}
