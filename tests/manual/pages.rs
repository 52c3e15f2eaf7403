//! Compiles and runs the Rust samples in the README and in `docs/`.
//!
//! `examples/interop` includes `docs/interop.md`. `main.rs` fails if another page is missing here.

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident: $path:literal,)*) => {$(
        $(#[$condition])?
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    checks: "docs/checks.md",
    clients: "docs/clients.md",
    confidence: "docs/confidence.md",
    documents: "docs/documents.md",
    #[cfg(feature = "dynamic")]
    dynamic: "docs/dynamic.md",
    evaluation: "docs/evaluation.md",
    hosts: "docs/hosts.md",
    jobs: "docs/jobs.md",
    migrating: "docs/migrating.md",
    providers: "docs/providers.md",
    requests: "docs/requests.md",
    streaming: "docs/streaming.md",
    testing: "docs/testing.md",
    tools: "docs/tools.md",
    tutorial: "docs/tutorial.md",
    types: "docs/types.md",
}
