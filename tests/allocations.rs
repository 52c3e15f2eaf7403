//! In a binary of its own, because it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use structout::StructuredOutput;
use structout::provider::OpenAi;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<T>(work: impl FnOnce() -> T) -> usize {
    let before = ALLOCATIONS.get();
    black_box(work());
    ALLOCATIONS.get() - before
}

#[derive(StructuredOutput)]
struct Order {
    #[structout(pattern = r"^[A-Z]{2}-\d+$", length(max = 20))]
    id: String,
    #[structout(format = "email")]
    email: String,
    #[structout(format = "uri")]
    link: Option<String>,
    #[structout(format = "date-time")]
    placed: String,
    #[structout(length(min = 1), inner(range(min = 0), multiple_of = 0.01))]
    prices: Vec<f32>,
}

fn order(id: &str) -> Order {
    Order {
        id: id.into(),
        email: "a@example.com".into(),
        link: Some("https://example.com/a".into()),
        placed: "2025-03-14T09:30:00Z".into(),
        prices: vec![19.99; 100],
    }
}

#[test]
fn a_valid_value_costs_no_allocation() {
    // A pattern is compiled once, when it is first used.
    order("AB-1").validate().unwrap();
    let (valid, invalid) = (order("ZZ-987654"), order("z"));
    assert_eq!(allocations(|| valid.validate().unwrap()), 0);
    assert_ne!(allocations(|| invalid.validate().unwrap_err()), 0);
}

#[test]
fn a_schema_costs_no_allocation() {
    assert_eq!(allocations(|| structout::schema::<Order, OpenAi>().as_str()), 0);
}
