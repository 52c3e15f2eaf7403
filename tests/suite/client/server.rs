//! A scripted HTTP/1.1 server on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

/// Ends a test that would otherwise hang. No passing test waits for it.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub type Received = http::Request<Vec<u8>>;

/// What the server does about one request.
#[derive(Clone)]
pub enum Step {
    /// Writes this, and keeps the connection until the client sends again or closes it.
    Send(String),
    /// Writes this, and closes the connection.
    Hangup(String),
    /// Writes a head and then chunks of this size, with this pause, while the client listens.
    Pour(usize, Duration),
    /// Writes each of these after this pause, and closes the connection.
    Drip(Vec<String>, Duration),
}

pub fn response(status: u16, headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    let length = body.len();
    format!(
        "HTTP/1.1 {status} X\r\nx-request-id: req_1\r\n{headers}content-length: {length}\r\n\r\n{body}"
    )
}

#[derive(Default)]
pub struct Log {
    pub requests: Vec<Received>,
    pub opened: usize,
    pub closed: usize,
}

#[derive(Default)]
struct Shared {
    log: Mutex<Log>,
    changed: Condvar,
    is_stopped: AtomicBool,
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut Log) -> T) -> T {
        let result = change(&mut self.log.lock().unwrap());
        self.changed.notify_all();
        result
    }
}

pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    /// Takes the steps in order, and repeats the last.
    pub fn script(steps: impl Into<Vec<Step>>) -> Self {
        let steps = steps.into();
        Self::new(move |index, _| steps[index.min(steps.len() - 1)].clone())
    }

    pub fn new(choose: impl Fn(usize, &Received) -> Step + Send + Sync + 'static) -> Self {
        Self::behind(Ok, choose)
    }

    /// Speaks HTTP over what `handshake` makes of each connection.
    pub fn behind<S: Read + Write>(
        handshake: impl Fn(TcpStream) -> io::Result<S> + Clone + Send + 'static,
        choose: impl Fn(usize, &Received) -> Step + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let (shared, choose) = (Arc::clone(&server.shared), Arc::new(choose));
        thread::spawn(move || {
            let incoming = listener.incoming().map_while(Result::ok);
            for stream in incoming.take_while(|_| !shared.is_stopped.load(Ordering::SeqCst)) {
                let (shared, choose) = (Arc::clone(&shared), Arc::clone(&choose));
                let handshake = handshake.clone();
                stream.set_read_timeout(Some(PATIENCE)).unwrap();
                stream.set_write_timeout(Some(PATIENCE)).unwrap();
                shared.update(|log| log.opened += 1);
                thread::spawn(move || {
                    // A failed read or write is the client leaving.
                    let _ = handshake(stream).and_then(|stream| serve(stream, &shared, &*choose));
                    shared.update(|log| log.closed += 1);
                });
            }
        });
        server
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn log<T>(&self, read: impl FnOnce(&Log) -> T) -> T {
        read(&self.shared.log.lock().unwrap())
    }

    #[track_caller]
    pub fn wait_until(&self, holds: impl Fn(&Log) -> bool) {
        let log = self.shared.log.lock().unwrap();
        // Gives up before a connection does, whose end would look like the client's doing.
        let waited = self.shared.changed.wait_timeout_while(log, PATIENCE / 2, |log| !holds(log));
        assert!(!waited.unwrap().1.timed_out(), "the server never saw it");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(
    stream: impl Read + Write,
    shared: &Shared,
    choose: &impl Fn(usize, &Received) -> Step,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    while let Some(request) = read_request(&mut reader)? {
        let index = shared.update(|log| {
            log.requests.push(request.clone());
            log.requests.len() - 1
        });
        let stream = reader.get_mut();
        match choose(index, &request) {
            Step::Send(text) => stream.write_all(text.as_bytes())?,
            Step::Hangup(text) => return stream.write_all(text.as_bytes()),
            Step::Pour(size, pause) => return pour(stream, size, pause),
            Step::Drip(pieces, pause) => {
                return pieces.iter().try_for_each(|piece| {
                    thread::sleep(pause);
                    stream.write_all(piece.as_bytes())
                });
            }
        }
    }
    Ok(())
}

fn pour(stream: &mut impl Write, size: usize, pause: Duration) -> io::Result<()> {
    const MOST_CHUNKS: usize = 4000;
    stream.write_all(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")?;
    let chunk = format!("{size:x}\r\n{}\r\n", " ".repeat(size));
    for _ in 0..MOST_CHUNKS {
        stream.write_all(chunk.as_bytes())?;
        thread::sleep(pause);
    }
    Ok(())
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Option<Received>> {
    let lines = reader.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = lines.collect::<io::Result<Vec<_>>>()?;
    let Some((first, headers)) = head.split_first() else { return Ok(None) };
    let words: Vec<_> = first.split(' ').collect();
    let (mut request, mut length) = (http::Request::builder().method(words[0]).uri(words[1]), 0);
    for (name, value) in headers.iter().filter_map(|line| line.split_once(": ")) {
        if name.eq_ignore_ascii_case("content-length") {
            length = value.parse().unwrap();
        }
        request = request.header(name, value);
    }
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body)?;
    Ok(Some(request.body(body).unwrap()))
}
