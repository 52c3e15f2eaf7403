//! Jobs against servers with many kinds of limit, on a clock that does not wait. Every input that can be
//! answered must be, within 1.5 times the ideal time and with at most 25% extra requests.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use structout::client::{Body, Options, Transport};
use structout::job::Job;
use structout::{Client, Request, api};
use tokio::time::{Instant, sleep};

use super::failure;

/// How a server counts what it takes.
#[derive(Clone, Copy, Debug)]
enum Counting {
    /// It refills all the time.
    Bucket,
    /// It starts again with each period.
    Fixed,
    /// It counts the last period.
    Sliding,
}

const COUNTINGS: [Counting; 3] = [Counting::Bucket, Counting::Fixed, Counting::Sliding];

#[derive(Clone, Copy, Debug)]
enum Refusing {
    /// This share of the requests, between two times.
    AtRandom(f64, f64, f64),
    /// Every twentieth input, with `retry-after: 60`. Those have this many tokens.
    SomeInputs(u64),
    /// Beyond this many requests in so many seconds.
    Requests(Counting, f64, f64),
    /// As that, for a minute, and a twentieth of the others at random.
    RequestsAndStrays(Counting, f64),
    /// Beyond 30,000 tokens in a minute. This share of the inputs has so many, and the others 200 to 600.
    Tokens(Counting, f64, u64),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    refusing: Refusing,
    inputs: u64,
    concurrency: usize,
    /// A 429 takes as long as an answer, and not 50 ms.
    is_slow_to_refuse: bool,
    seed: u64,
}

/// SplitMix64, as a number from 0 to 1.
fn chance(seed: u64, draw: u64) -> f64 {
    let mut z = (seed << 32 | draw).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((z ^ z >> 31) >> 11) as f64 / (1u64 << 53) as f64
}

impl Case {
    fn tokens(&self, input: u64) -> u64 {
        match self.refusing {
            Refusing::Tokens(_, share, large) if chance(self.seed + 100, input) < share => large,
            Refusing::Tokens(..) => 200 + (400.0 * chance(self.seed + 200, input)) as u64,
            Refusing::SomeInputs(tokens) if input % 20 == 7 => tokens,
            _ => 4,
        }
    }

    /// The time that the calls take at the full concurrency, or that the limit allows.
    fn ideal_seconds(&self) -> f64 {
        let inputs = self.inputs as f64;
        let by_limit = match self.refusing {
            Refusing::Requests(_, limit, period) => (inputs - limit) / limit * period,
            Refusing::RequestsAndStrays(_, limit) => (inputs - limit) / limit * 60.0,
            Refusing::Tokens(..) => {
                ((0..self.inputs).map(|it| self.tokens(it)).sum::<u64>() as f64 - 30_000.0) / 500.0
            }
            _ => 0.0,
        };
        by_limit.max(2.0 * inputs / self.concurrency as f64) + 2.0
    }
}

struct Simulated {
    case: Case,
    start: Instant,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    requests: u64,
    /// The time and the cost of what was taken lately.
    taken: VecDeque<(f64, f64)>,
    /// What a bucket lacked at a time.
    owed: (f64, f64),
}

impl State {
    fn takes(&mut self, counting: Counting, limit: f64, period: f64, cost: f64, now: f64) -> bool {
        // A server's periods do not start with the job.
        let start = ((now + 0.3 * period) / period).floor() * period - 0.3 * period;
        let start = if let Counting::Fixed = counting { start } else { now - period };
        self.taken.retain(|(at, _)| *at >= start);
        self.owed = (now, (self.owed.1 - (now - self.owed.0) * limit / period).max(0.0));
        let used = match counting {
            Counting::Bucket => self.owed.1,
            _ => self.taken.iter().map(|(_, cost)| cost).sum(),
        };
        let has_room = used + cost <= limit;
        if has_room {
            self.owed.1 += cost;
            self.taken.push_back((now, cost));
        }
        has_room
    }
}

impl Transport for Simulated {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        let case = self.case;
        let input: u64 = request.headers()["x-input"].to_str().unwrap().parse().unwrap();
        let tokens = case.tokens(input);
        let now = self.start.elapsed().as_secs_f64();
        let state = &mut *self.state.lock().unwrap();
        state.requests += 1;
        let is_taken = match case.refusing {
            Refusing::AtRandom(share, from, to) => {
                !(from..to).contains(&now) || chance(case.seed, state.requests) >= share
            }
            Refusing::SomeInputs(_) => input % 20 != 7,
            Refusing::RequestsAndStrays(counting, limit) => {
                chance(case.seed, state.requests) >= 0.05
                    && state.takes(counting, limit, 60.0, 1.0, now)
            }
            Refusing::Requests(counting, limit, period) => {
                state.takes(counting, limit, period, 1.0, now)
            }
            Refusing::Tokens(counting, ..) => {
                state.takes(counting, 30_000.0, 60.0, tokens as f64, now)
            }
        };
        let mut response = failure(429, "Slow down.");
        let mut latency = 1.0 + 2.0 * chance(case.seed + 300, state.requests);
        if is_taken {
            response = http::Response::new(format!(
                r#"{{"content":[{{"type":"text","text":"Yes."}}],"stop_reason":"end_turn","usage":{{"input_tokens":{},"output_tokens":1}}}}"#,
                tokens - 1
            ));
        } else if !case.is_slow_to_refuse {
            latency = 0.05;
        }
        if !is_taken && matches!(case.refusing, Refusing::SomeInputs(_)) {
            response.headers_mut().insert("retry-after", 60.into());
        }
        Box::pin(async move {
            sleep(Duration::from_secs_f64(latency)).await;
            Ok(response.map(|body| stream::iter([Ok(body.into())]).boxed()))
        })
    }
}

/// Returns the time as a multiple of the ideal, the share of extra requests and the inputs that are lost.
async fn measure(case: Case) -> (f64, f64, u64) {
    let start = Instant::now();
    let state = Arc::<Mutex<State>>::default();
    let client =
        Client::with_options(api::Anthropic::new("key"), Options::new().jitter_seed(case.seed))
            .transport(Simulated { case, start, state: state.clone() });
    let inputs = (0..case.inputs).map(|input| {
        let text = "word".repeat(case.tokens(input) as usize - 1);
        (input, Request::text("claude-opus-5").header("x-input", input.to_string()).user(text))
    });
    let mut last_answer = Duration::ZERO;
    let job = Job::new(&client).concurrency(case.concurrency);
    let ended = job.run(inputs, |outcome| {
        if outcome.result.is_ok() {
            last_answer = start.elapsed();
        }
    });
    let answered = ended.await.map_or_else(|stopped| stopped.summary.answered, |it| it.answered);
    let hopeless = if let Refusing::SomeInputs(_) = case.refusing { case.inputs / 20 } else { 0 };
    let lost = case.inputs - hopeless - answered;
    let time = last_answer.as_secs_f64() / case.ideal_seconds();
    let extra = state.lock().unwrap().requests as f64 / case.inputs as f64 - 1.0;
    (time, extra, lost)
}

/// Prints the case's figures, and returns whether they meet the goal.
async fn meets_the_goal(case: Case) -> bool {
    let (time, extra, lost) = measure(case).await;
    let is_met = lost == 0 && time <= 1.5 && extra <= 0.25;
    let verdict = if is_met { "met" } else { "MISSED" };
    println!("{verdict}: {time:.2} times, {:.1}% extra, {lost} lost: {case:?}", 100.0 * extra);
    is_met
}

/// Runs each server with 8, 64 and 200 calls at once, and with quick and slow 429s. `inputs` gives the
/// size of a job from its concurrency. The two speeds take turns, unless `SEEDS` gives each case that many.
async fn simulate(servers: impl IntoIterator<Item = Refusing>, inputs: fn(u64) -> u64) {
    let seeds = std::env::var("SEEDS").ok().map(|seeds| seeds.parse().unwrap());
    let mut missed = 0;
    let mut turn = false;
    for refusing in servers {
        for concurrency in [8, 64, 200] {
            turn = !turn;
            let speeds = [false, true].into_iter().filter(|it| seeds.is_some() || *it == turn);
            let seeded = |speed| (1..=seeds.unwrap_or(1)).map(move |seed| (speed, seed));
            for (is_slow_to_refuse, seed) in speeds.flat_map(seeded) {
                let inputs = inputs(concurrency as u64);
                let case = Case { refusing, inputs, concurrency, is_slow_to_refuse, seed };
                missed += u32::from(!meets_the_goal(case).await);
            }
        }
    }
    assert_eq!(missed, 0);
}

#[tokio::test(start_paused = true)]
async fn a_twentieth_of_the_requests_is_refused_at_random() {
    simulate([Refusing::AtRandom(0.05, 0.0, f64::MAX)], |at_once| 20 * at_once).await;
}

#[tokio::test(start_paused = true)]
async fn a_fifth_is_refused_for_a_minute() {
    simulate([Refusing::AtRandom(0.2, 10.0, 70.0)], |at_once| 45 * at_once).await;
}

#[tokio::test(start_paused = true)]
async fn some_inputs_are_always_refused() {
    simulate([4, 2000].map(Refusing::SomeInputs), |at_once| 20 * at_once.max(50)).await;
}

#[tokio::test(start_paused = true)]
async fn fifteen_requests_a_minute() {
    simulate(COUNTINGS.map(|it| Refusing::Requests(it, 15.0, 60.0)), |_| 400).await;
}

#[tokio::test(start_paused = true)]
async fn twenty_requests_a_second() {
    simulate(COUNTINGS.map(|it| Refusing::Requests(it, 20.0, 1.0)), |at_once| 40 * at_once.min(64))
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_limit_on_tokens_with_some_large_inputs() {
    simulate(COUNTINGS.map(|it| Refusing::Tokens(it, 0.05, 10_000)), |_| 1000).await;
}

#[tokio::test(start_paused = true)]
async fn a_limit_among_strays() {
    simulate([Refusing::RequestsAndStrays(Counting::Sliding, 600.0)], |at_once| {
        50 * at_once.min(80)
    })
    .await;
}

/// Such a server costs over 25% extra requests at any pace, but slowing down must not go on for ever.
#[tokio::test(start_paused = true)]
async fn very_many_strays_are_no_limit() {
    for (share, concurrency) in [(0.33, 64), (0.4, 8), (0.4, 200), (0.5, 64)] {
        let refusing = Refusing::AtRandom(share, 0.0, f64::MAX);
        let inputs = 25 * concurrency.max(40) as u64;
        let case = Case { refusing, inputs, concurrency, is_slow_to_refuse: false, seed: 1 };
        let (time, _, lost) = measure(case).await;
        println!("{time:.2} times: {case:?}");
        assert!(lost == 0 && time < 5.0, "{time} times, {lost} lost: {case:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_low_limit_among_strays() {
    simulate([Refusing::RequestsAndStrays(Counting::Fixed, 30.0)], |_| 1000).await;
}
