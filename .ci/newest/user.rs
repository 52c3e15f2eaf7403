//! A user's first program: it asks the server at the URL in its argument for a derived type.

use serde::Deserialize;
use structout::{Error, Request, StructuredOutput, api, blocking::Client};

#[derive(Debug, Deserialize, StructuredOutput)]
struct Review {
    sentiment: Sentiment,
    #[structout(range(min = 1, max = 5))]
    stars: u8,
}

#[derive(Debug, Deserialize, StructuredOutput)]
enum Sentiment {
    Positive,
    Negative,
}

fn main() -> Result<(), Error> {
    let url = std::env::args().nth(1).expect("the first argument is the server's URL");
    let request = Request::<Review>::new("local")
        .temperature(0)
        .max_tokens(100)
        .user("Rate this review: The kettle is superb.");
    let Review { sentiment, stars } = Client::new(api::Compatible::new(url, "")).send(&request)?.value;
    println!("{sentiment:?}, with {stars} stars");
    Ok(())
}
