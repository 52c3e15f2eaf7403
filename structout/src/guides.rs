//! The manual: a tutorial, and a short guide for each task. Start with the [`tutorial`].

macro_rules! guides {
    ($($page:ident: $items:tt,)*) => {
        guides!(@each [$($page)*] $($page $items)*);
    };
    (@each $all:tt $($page:ident $items:tt)*) => {
        $(guides!(@one $page $items $all);)*
    };
    // A page defines its links for a Git host, and an earlier definition takes the place of that.
    (@one $page:ident [$($($kind:ident @)? $item:literal),*] [$($other:ident)*]) => {
        $(#[doc = concat!("[", stringify!($other), "]: crate::guides::", stringify!($other))])*
        #[doc = ""]
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        #[cfg_attr(
            all(feature = "blocking", feature = "dynamic", feature = "eval", feature = "extract"),
            doc = concat!(
                "\n## In the reference\n\n",
                $("- [`", $item, "`](", $(stringify!($kind), "@",)? "crate::", $item, ")\n",)*
            )
        )]
        pub mod $page {}
    };
}

guides! {
    tutorial: [macro@"StructuredOutput", "Request", "blocking::Client"],
    types: [macro@"StructuredOutput", "Violations", "provider"],
    migrating: [macro@"StructuredOutput"],
    dynamic: ["DynamicSchema", "tools::DynamicTool"],
    providers: ["provider", "api"],
    requests: ["Request", "mode", "lenient", "tags"],
    clients: ["Client", "blocking::Client", "client::Options", "Error", "ErrorKind"],
    hosts: ["api", "api::Host"],
    interop: [fn@"schema", fn@"parse", "api::Api"],
    streaming: ["stream", "Partial"],
    tools: ["tools", macro@"Tools", "Client::run", "Request::needs_approval"],
    testing: ["testing::Script"],
    checks: ["Request::check", "Request::document", "Quote"],
    documents: ["extract::Extract", "extract::Unfinished"],
    evaluation: ["eval::Eval", "eval::Report"],
    confidence: ["Request::with_confidence", "Reply::confidence", "eval"],
    jobs: ["job::Job", "batch"],
    performance: ["Usage"],
}
