//! The part of a report's page that plots error against coverage.

use std::fmt::{self, Write};

use super::calibration::{Calibration, Point};
use super::table::percent;

/// The edges of the plot's area.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 290.0;
const GRID_STEPS: u8 = 5;
const MOST_POINTS: usize = 400;
/// The tops that the axis of errors can have.
const SCALES: [f64; 6] = [0.01, 0.05, 0.1, 0.25, 0.5, 1.0];
const LISTED_ERRORS: [f64; 5] = [0.01, 0.02, 0.05, 0.1, 0.2];

/// Writes nothing if no value has a confidence.
pub(super) fn write(calibration: &Calibration, out: &mut String) -> fmt::Result {
    let curve = calibration.curve();
    if curve.is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>Confidence</h2>")?;
    write_curve(&curve, out)?;
    write!(out, "<ul>")?;
    if let Some(auc) = calibration.auc() {
        write!(
            out,
            "<li>AUC: {auc:.3}, where 0.5 says nothing and 1 tells right from wrong without fail</li>"
        )?;
    }
    for max_error in LISTED_ERRORS {
        match calibration.threshold(max_error) {
            Ok(threshold) => write!(out, "<li>{threshold}</li>")?,
            Err(error) => write!(out, "<li>No threshold: {}</li>", error.problem())?,
        }
    }
    writeln!(out, "</ul>")
}

fn write_curve(curve: &[Point], out: &mut String) -> fmt::Result {
    let error = |point: &Point| point.error.unwrap_or_default();
    let stride = curve.len().div_ceil(MOST_POINTS);
    let points = Vec::from_iter(curve.iter().rev().step_by(stride).rev());
    let highest = points.iter().map(|point| error(point)).fold(0.0, f64::max);
    let scale = SCALES.into_iter().find(|scale| highest <= *scale).unwrap_or(1.0);
    let x = |coverage: f64| LEFT + coverage * (RIGHT - LEFT);
    let y = |error: f64| BOTTOM - error / scale * (BOTTOM - TOP);

    writeln!(out, r#"<svg viewBox="0 0 650 340" role="img" aria-label="Error against coverage">"#)?;
    for share in (0..=GRID_STEPS).map(|step| f64::from(step) / f64::from(GRID_STEPS)) {
        let (across, up) = (x(share), y(share * scale));
        write!(out, r#"<line x1="{LEFT}" x2="{RIGHT}" y1="{up:.1}" y2="{up:.1}"/>"#)?;
        write!(out, r#"<line x1="{across:.1}" x2="{across:.1}" y1="{TOP}" y2="{BOTTOM}"/>"#)?;
        let (of_errors, of_coverage) = (percent(share * scale), share * 100.0);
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
    writeln!(
        out,
        r#"<polyline points="{}"/>"#,
        Vec::from_iter(points.iter().map(place)).join(" ")
    )?;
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
    writeln!(out, "</svg>")
}
