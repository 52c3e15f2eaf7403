//! Each way to make a call, behind one blocking function.

use serde::de::DeserializeOwned;
use structout::api::{self, Any, Api};
use structout::client::{Options, Reqwest};
use structout::testing::Script;
use structout::{Client, Error, Reply, Request, Targets, blocking};
use tokio::runtime::{Builder, Runtime};

use super::server::{Server, Step, response};
use crate::api::{ANSWER, KEY, Review, Wire, request};

#[derive(Clone, Copy, Debug)]
pub enum Driver {
    Blocking,
    Async,
    OwnAgent,
    OwnReqwest,
}

impl Driver {
    /// The two clients as they come.
    pub const BOTH: [Self; 2] = [Self::Blocking, Self::Async];
    pub const ALL: [Self; 4] = [Self::Blocking, Self::Async, Self::OwnAgent, Self::OwnReqwest];

    pub fn ask(self, server: &Server, options: Options) -> Result<Reply<Review>, Error> {
        self.send(anthropic(server), options, &request())
    }

    pub fn send<T: Targets<<Any as Api>::Provider> + DeserializeOwned>(
        self,
        api: Any,
        options: Options,
        request: &Request<T>,
    ) -> Result<Reply<T>, Error> {
        match self {
            Self::Blocking => blocking::Client::with_options(api, options).send(request),
            Self::Async => runtime().block_on(Client::with_options(api, options).send(request)),
            // These two are set to follow redirects, and the agent to fail on a bad status.
            Self::OwnAgent => {
                let agent =
                    ureq::Agent::config_builder().proxy(None).max_redirects(5).build().new_agent();
                blocking::Client::with_options(api, options)
                    .transport(super::ureq_transport::Ureq(agent))
                    .send(request)
            }
            Self::OwnReqwest => {
                let builder = reqwest::Client::builder()
                    .no_proxy()
                    .redirect(reqwest::redirect::Policy::limited(5));
                let client =
                    Client::with_options(api, options).transport(Reqwest::new(builder).unwrap());
                runtime().block_on(client.send(request))
            }
        }
    }
}

/// Either client, with a script in place of the network.
#[derive(Clone, Copy, Debug)]
pub enum Player {
    Blocking,
    Async,
}

impl Player {
    pub const BOTH: [Self; 2] = [Self::Blocking, Self::Async];

    pub fn ask(self, api: impl Into<Any>, script: &Script) -> Result<Reply<Review>, Error> {
        self.send(api, Options::new(), script, &request())
    }

    pub fn send(
        self,
        api: impl Into<Any>,
        options: Options,
        script: &Script,
        request: &Request<Review>,
    ) -> Result<Reply<Review>, Error> {
        let (api, script) = (api.into(), script.clone());
        match self {
            Self::Blocking => {
                blocking::Client::with_options(api, options).transport(script).send(request)
            }
            Self::Async => runtime()
                .block_on(Client::with_options(api, options).transport(script).send(request)),
        }
    }
}

pub fn runtime() -> Runtime {
    Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap()
}

pub fn anthropic(server: &Server) -> Any {
    api::Anthropic::new(KEY).base_url(server.url()).into()
}

pub fn once() -> Options {
    Options::new().retries(0)
}

/// A whole, valid response from [`anthropic`].
pub fn success() -> String {
    response(200, "", Wire::Anthropic.finished(ANSWER))
}

/// [`success`] without its last byte.
pub fn unfinished() -> String {
    let mut text = success();
    text.pop();
    text
}

/// Reads a request, and says nothing.
pub const SILENCE: Step = Step::Send(String::new());
