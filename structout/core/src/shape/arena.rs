//! Owns the shapes that are made at run time.
//!
//! All code that walks a shape takes `&'static` parts, as the derive's are constants. An arena lends
//! its parts under that lifetime, so that the same code serves both and nothing has to leak. The
//! compiler cannot check such a loan, so making an arena is `unsafe`.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;

use super::{Link, Memo, Shape, Unfollowed};
use crate::text::mix;

type Part = dyn Any + Send + Sync + RefUnwindSafe + UnwindSafe;

pub struct Arena {
    /// Pointers and not boxes, as moving a box would assert that nothing else points into it.
    parts: Vec<NonNull<Part>>,
    last_id: u64,
}

// SAFETY: an arena owns its parts as boxes would, and they are `Send` and `Sync`.
#[allow(unsafe_code)]
unsafe impl Send for Arena {}
// SAFETY: as above.
#[allow(unsafe_code)]
unsafe impl Sync for Arena {}

/// A shape that can be linked to before it is known, as one that holds itself must be.
pub struct Reserved(Link);

impl Reserved {
    /// A link to the shape.
    pub fn link(&self) -> Link {
        self.0
    }

    /// # Safety
    ///
    /// Nothing may have followed the [`link`](Self::link) yet, as the shape behind it changes.
    #[allow(unsafe_code)]
    pub unsafe fn fill(self, shape: Shape) -> Link {
        let place = self.0.shape.0.cast_mut();
        // SAFETY: the pointer is the arena's own, and the caller has made no reference from it.
        unsafe { *place = Shape { memo: (*place).memo, ..shape } };
        self.0
    }
}

impl Arena {
    /// An empty arena, whose links get ids that follow from `seed`.
    ///
    /// # Safety
    ///
    /// Nothing that the arena gives out may be used after it is dropped, although the types say
    /// `'static`. That covers references, links and reservations, and all that holds one. A value
    /// that owns the arena must keep such references behind a pointer, since a function may assume that
    /// those in its arguments last until it returns.
    #[allow(unsafe_code)]
    pub unsafe fn new(seed: u64) -> Self {
        Self { parts: Vec::new(), last_id: seed }
    }

    fn own<T: Any + Send + Sync + RefUnwindSafe + UnwindSafe>(&mut self, part: T) -> NonNull<T> {
        let pointer = NonNull::from(Box::leak(Box::new(part)));
        self.parts.push(pointer);
        pointer
    }

    #[allow(unsafe_code)]
    pub fn keep<T: Any + Send + Sync + RefUnwindSafe + UnwindSafe>(
        &mut self,
        part: T,
    ) -> &'static T {
        // SAFETY: the part is neither moved nor changed until the arena is dropped, and whoever made
        // the arena has promised that the reference is not used after that.
        unsafe { self.own(part).as_ref() }
    }

    pub fn text(&mut self, text: impl Into<String>) -> &'static str {
        let text = text.into();
        if text.is_empty() { "" } else { self.keep(text) }
    }

    /// Reserves a place for a shape. The place keeps `shape` if it is never filled.
    pub fn reserve(&mut self, shape: Shape) -> Reserved {
        let memo = Some(self.keep(Memo::new()));
        self.last_id = mix(self.last_id, 1);
        Reserved(Link {
            shape: Unfollowed(self.own(Shape { memo, ..shape }).as_ptr()),
            id: self.last_id,
            agreement: None,
        })
    }

    pub fn link(&mut self, shape: Shape) -> Link {
        self.reserve(shape).link()
    }
}

impl Drop for Arena {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        for part in self.parts.drain(..) {
            // SAFETY: each part came from a box, and is freed once. No part reads another as it is
            // dropped.
            drop(unsafe { Box::from_raw(part.as_ptr()) });
        }
    }
}
