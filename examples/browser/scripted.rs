//! A slow model that calls for 3000 eggs, and corrects that one value when it is asked again.

use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, TryStreamExt, stream};
use structout::client::{Body, Transport};
use structout::testing::Script;
use structout::{Client, api};

/// An answer is mended in place only if it is long. A short one is asked for again whole.
pub const DRAFT: &str = r#"{
  "plan": "SECRET: keep quiet about how much butter this takes.",
  "title": "Gran's \"Sunday\" pancakes 🥞",
  "ingredients": [
    {"amount": 250, "name": "g plain flour"},
    {"amount": 3000, "name": "eggs"},
    {"amount": 500, "name": "ml whole milk"},
    {"amount": 60, "name": "g butter, melted"},
    {"amount": 1, "name": "pinch of salt"}
  ],
  "method": "Whisk the flour, the eggs and the salt with half of the milk until smooth. Stir in the rest of the milk and the butter, and let the batter rest for half an hour.\nHeat a pan until a drop of water dances on it. Pour in a thin layer, and turn it <b>once</b>, when the edge lifts. The first one is always \"for the cook\"."
}"#;
const CORRECTION: &str = r#"{"/ingredients/1/amount": 3}"#;

pub fn client() -> Client<api::Any> {
    let script = Script::from_fn(|request| {
        let is_first = request.user_texts().len() == 1;
        let (text, size) = if is_first { (DRAFT, 6) } else { (CORRECTION, 1) };
        let characters = Vec::from_iter(text.chars());
        Script::new().answer_in_pieces(characters.chunks(size).map(String::from_iter))
    });
    Client::new(api::Anthropic::new("key").into()).transport(Paced(script))
}

/// A script answers at once, so this gives out its response a line at a time.
struct Paced(Script);

impl Transport for Paced {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        Box::pin(async { Ok(self.0.send(request).await?.map(pace)) })
    }
}

fn pace(body: Body) -> Body {
    let lines = body.map_ok(|bytes| {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        stream::iter(Vec::from_iter(lines.map(|line| Ok(bytes.slice_ref(line)))))
    });
    let delay = async |line| {
        tokio::time::sleep(Duration::from_millis(15)).await;
        line
    };
    lines.try_flatten().then(delay).boxed()
}
