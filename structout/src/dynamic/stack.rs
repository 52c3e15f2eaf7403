//! Room for work that recurses more deeply than the caller's stack may allow.

use std::panic::resume_unwind;
use std::thread;

/// Runs `work` on a thread with `bytes` of stack, or returns `None` if none can be started.
pub(super) fn with_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work).ok()?;
        Some(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}
