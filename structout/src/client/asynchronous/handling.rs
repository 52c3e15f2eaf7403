//! One call of an async handler, as a future that rustc can tell is `Send`.
//!
//! Rustc cannot prove that of the future of an `AsyncFnMut` or `AsyncFn` that borrows anything, so a
//! loop that awaited one could not be spawned. It can prove it of the same closure's future as an
//! `AsyncFnOnce`. That has the same body, and so serves as the proof for this one.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

pub struct Handling<'h, R, Proof> {
    future: Pin<Box<dyn Future<Output = R> + 'h>>,
    proof: PhantomData<fn() -> Proof>,
}

// SAFETY: The future holds the call, the locals of the handler's body, and references into the
// handler. Every proof is made in this file, and holds the call, the same locals and the handler
// itself, so all of those are `Send`. The references come from an exclusive borrow of the handler,
// or else the proof holds an `Arc` of it, which makes it `Sync`.
#[expect(unsafe_code)]
unsafe impl<R, Proof: Send> Send for Handling<'_, R, Proof> {}

impl<R, Proof> Future for Handling<'_, R, Proof> {
    type Output = R;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<R> {
        self.future.as_mut().poll(context)
    }
}

/// Calls an async closure that may borrow, in a future that is `Send` if the closure is.
///
/// Awaiting `handler(tool)` in a generic function does the same, but rustc then refuses to spawn that
/// function with "implementation of `Send` is not general enough".
///
/// ```
/// async fn twice(mut step: impl AsyncFnMut(u32)) {
///     for number in [1, 2] {
///         structout::client::call_sendable(&mut step, number).await;
///     }
/// }
///
/// fn spawn(_: impl Future + Send) {}
/// spawn(async {
///     let mut sum = 0;
///     twice(async |number| sum += number).await;
/// });
/// ```
pub fn call_sendable<'h, K: 'h, R, H: AsyncFnMut(K) -> R>(
    handler: &'h mut H,
    tool: K,
) -> Handling<'h, R, impl Sized + use<K, R, H>> {
    let future = Box::pin(async move { handler(tool).await });
    Handling { future, proof: result_of(once::<K, R, H, ()>) }
}

pub(super) fn shared<'h, K: 'h, R, H: AsyncFn(K) -> R>(
    handler: &'h H,
    tool: K,
) -> Handling<'h, R, impl Sized + use<K, R, H>> {
    let future = Box::pin(async move { handler(tool).await });
    Handling { future, proof: result_of(once::<K, R, H, Arc<H>>) }
}

/// This is never called. The type of its future serves as the proof for a `Handling`.
async fn once<K, R, H: AsyncFnOnce(K) -> R, Held>(handler: H, tool: K, _held: Held) {
    handler(tool).await;
}

fn result_of<H, K, Held, Proof>(_: fn(H, K, Held) -> Proof) -> PhantomData<fn() -> Proof> {
    PhantomData
}
