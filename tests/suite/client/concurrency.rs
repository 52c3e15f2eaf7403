//! 1,000 calls at once. They queue in the transport, as a process may have only 1,024 files open.

use std::io::{self, Cursor, Read};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use structout::client::{self, Reqwest};
use structout::{Client, Request, blocking};
use tokio::sync::Semaphore;

use super::drivers::{anthropic, once, runtime};
use super::server::{Server, Step, response};
use super::ureq_transport::Ureq;
use crate::api::{Review, Wire};

const CALLS: usize = 1000;
const CONNECTIONS: usize = 32;

/// Answers with the question as the title.
fn echo() -> Server {
    Server::new(|_, request| {
        let body: Value = serde_json::from_slice(request.body()).unwrap();
        let answer = json!({"title": body["messages"][0]["content"], "stars": 1});
        Step::Send(response(200, "", Wire::Anthropic.finished(&answer.to_string())))
    })
}

fn question(number: usize) -> Request<Review> {
    Request::new("m").user(number.to_string())
}

fn check(server: &Server, titles: Vec<String>) {
    assert_eq!(titles, (0..CALLS).map(|number| number.to_string()).collect::<Vec<_>>());
    assert_eq!(server.log(|log| log.requests.len()), CALLS);
    assert!(server.log(|log| log.opened) < CALLS, "no connection was used twice");
}

struct AsyncQueue(Reqwest, Arc<Semaphore>);

impl client::Transport for AsyncQueue {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<client::Body>>> {
        Box::pin(async move {
            let permit = Arc::clone(&self.1).acquire_owned().await.unwrap();
            let hold = move |_: &_| {
                let _until_the_body_is_dropped = &permit;
            };
            Ok(self.0.send(request).await?.map(|body| body.inspect(hold).boxed()))
        })
    }
}

#[test]
fn a_thousand_tasks_each_get_their_own_answer() {
    let (server, runtime) = (echo(), runtime());
    let reqwest = Reqwest::new(reqwest::Client::builder().no_proxy()).unwrap();
    let permits = Arc::new(Semaphore::new(0));
    let client = Client::with_options(anthropic(&server), once())
        .transport(AsyncQueue(reqwest, Arc::clone(&permits)));
    // `spawn` takes only a future that is `Send`.
    let spawn = |number| {
        let client = client.clone();
        runtime.spawn(async move { client.send(&question(number)).await.unwrap().value.title })
    };
    let calls: Vec<_> = (0..CALLS).map(spawn).collect();
    permits.add_permits(CONNECTIONS);
    check(&server, calls.into_iter().map(|call| runtime.block_on(call).unwrap()).collect());
}

struct BlockingQueue(Ureq, Arc<[Mutex<()>; CONNECTIONS]>, AtomicUsize);

impl blocking::Transport for BlockingQueue {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        timeouts: blocking::Timeouts,
    ) -> io::Result<http::Response<blocking::Body>> {
        let _lane = self.1[self.2.fetch_add(1, Ordering::Relaxed) % CONNECTIONS].lock().unwrap();
        let (head, mut body) = self.0.send(request, timeouts)?.into_parts();
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes)?;
        Ok(http::Response::from_parts(head, Box::new(Cursor::new(bytes))))
    }
}

#[test]
fn a_thousand_threads_each_get_their_own_answer() {
    let server = echo();
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let lanes = Arc::new([const { Mutex::new(()) }; CONNECTIONS]);
    let client = blocking::Client::with_options(anthropic(&server), once())
        .transport(BlockingQueue(Ureq(agent), Arc::clone(&lanes), AtomicUsize::new(0)));
    let spawn = |number| {
        let client = client.clone();
        thread::spawn(move || client.send(&question(number)).unwrap().value.title)
    };
    let closed: Vec<_> = lanes.iter().map(|lane| lane.lock().unwrap()).collect();
    let calls: Vec<_> = (0..CALLS).map(spawn).collect();
    drop(closed);
    check(&server, calls.into_iter().map(|call| call.join().unwrap()).collect());
}
