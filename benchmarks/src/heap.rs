//! Counts what a piece of work takes from the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Growing a block counts as one.
    pub allocations: usize,
    pub peak_bytes: isize,
    bytes: isize,
}

thread_local! {
    /// `None` while work is timed, so that counting does not slow it.
    static USAGE: Cell<Option<Usage>> = const { Cell::new(None) };
}

pub fn measure(work: impl FnOnce()) -> Usage {
    USAGE.set(Some(Usage::default()));
    work();
    USAGE.take().unwrap_or_default()
}

fn record(allocations: usize, change: isize) {
    if let Some(mut usage) = USAGE.get() {
        usage.allocations += allocations;
        usage.bytes += change;
        usage.peak_bytes = usage.peak_bytes.max(usage.bytes);
        USAGE.set(Some(usage));
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: Every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size().cast_signed());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(1, size.cast_signed() - layout.size().cast_signed());
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(0, -layout.size().cast_signed());
        unsafe { System.dealloc(block, layout) }
    }
}
