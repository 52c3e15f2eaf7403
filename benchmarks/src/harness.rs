//! Times contenders in turn, so that a busy machine slows them alike, and keeps each one's best.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

use crate::heap;

const HEADER: &str =
    "| Case | Contender | Time | Ratio | Allocations | Peak memory |\n|---|---|--:|--:|--:|--:|";

const ROUNDS: usize = 300;

/// A contender sits out the remaining rounds once it has taken this long.
const BUDGET: Duration = Duration::from_millis(300);

/// A shorter sample would be mostly the clock's own cost.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(50);

pub struct Contender<'a> {
    name: &'a str,
    work: Box<dyn FnMut() + 'a>,
    repeats: u32,
    spent: Duration,
    best_seconds: f64,
}

impl<'a> Contender<'a> {
    /// Dropping what `work` returns is part of the work.
    pub fn new<T>(name: &'a str, mut work: impl FnMut() -> T + 'a) -> Self {
        let work = Box::new(move || drop(black_box(work())));
        Self { name, work, repeats: 1, spent: Duration::ZERO, best_seconds: f64::INFINITY }
    }

    fn sample(&mut self) {
        // The wall clock would count the time that other programs have the core.
        let start = ThreadTime::now();
        (0..self.repeats).for_each(|_| (self.work)());
        let elapsed = start.elapsed();
        self.spent += elapsed;
        self.best_seconds = self.best_seconds.min(elapsed.as_secs_f64() / f64::from(self.repeats));
        if elapsed < SHORTEST_SAMPLE {
            self.repeats = self.repeats.saturating_mul(2);
        }
    }
}

/// Prints the head of a table, whose `rows` come from [`compare`].
pub fn table(rows: fn()) {
    println!("{HEADER}");
    rows();
}

/// Prints a row for each contender. Ratios are to the first.
pub fn compare(case: &str, mut contenders: Vec<Contender<'_>>) {
    // Once it has freed a large block, glibc stops returning memory to the system after each round.
    // Otherwise one contender pays in page faults for what the one before it has freed.
    drop(black_box(Vec::<u8>::with_capacity(30 << 20)));
    for _ in 0..ROUNDS {
        contenders.iter_mut().filter(|one| one.spent < BUDGET).for_each(Contender::sample);
    }
    let baseline = contenders[0].best_seconds;
    for Contender { name, work, best_seconds, .. } in contenders {
        let usage = heap::measure(work);
        println!(
            "| {case} | {name} | {} | {:.2} | {} | {} |",
            time(best_seconds),
            best_seconds / baseline,
            usage.allocations,
            bytes(usage.peak_bytes as f64),
        );
    }
}

pub fn time(seconds: f64) -> String {
    scaled(seconds * 1e9, &["ns", "µs", "ms", "s"])
}

pub fn bytes(count: f64) -> String {
    scaled(count, &["B", "KB", "MB", "GB"])
}

/// Three digits, in the largest unit that fits.
fn scaled(value: f64, units: &[&str]) -> String {
    if value >= 999.5 && units.len() > 1 {
        return scaled(value / 1000.0, &units[1..]);
    }
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {}", units[0])
}
