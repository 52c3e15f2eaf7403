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
    attributes: "docs/attributes.md",
    batches: "docs/batches.md",
    bedrock: "docs/bedrock.md",
    checks: "docs/checks.md",
    choices: "docs/choices.md",
    clients: "docs/clients.md",
    conversations: "docs/conversations.md",
    #[cfg(feature = "dynamic")]
    dynamic: "docs/dynamic.md",
    errors: "docs/errors.md",
    evaluation: "docs/evaluation.md",
    few_shot: "docs/few-shot.md",
    hosts: "docs/hosts.md",
    jobs: "docs/jobs.md",
    migrating: "docs/migrating.md",
    modes: "docs/modes.md",
    providers: "docs/providers.md",
    requests: "docs/requests.md",
    snapshots: "docs/snapshots.md",
    streaming: "docs/streaming.md",
    testing: "docs/testing.md",
    tools: "docs/tools.md",
    tutorial: "docs/tutorial.md",
    types: "docs/types.md",
    validating: "docs/validating.md",
}
