//! Compiles and runs every code sample in `docs/`.

#[cfg(doctest)]
#[doc = include_str!("../../docs/requests.md")]
mod requests {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/hosts.md")]
mod hosts {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/attributes.md")]
mod attributes {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/migrating.md")]
mod migrating {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/reading.md")]
mod reading {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/types.md")]
mod types {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/providers.md")]
mod providers {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/bedrock.md")]
mod bedrock {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/clients.md")]
mod clients {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/batches.md")]
mod batches {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
mod tools {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/streaming.md")]
mod streaming {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/modes.md")]
mod modes {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/snapshots.md")]
mod snapshots {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/production.md")]
mod production {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/architecture.md")]
mod architecture {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/conversations.md")]
mod conversations {}

#[cfg(all(doctest, feature = "dynamic"))]
#[doc = include_str!("../../docs/dynamic.md")]
mod dynamic {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/jobs.md")]
mod jobs {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/checks.md")]
mod checks {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/evaluation.md")]
mod evaluation {}
