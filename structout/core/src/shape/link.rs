//! References between shapes, which need `unsafe` because a constant cannot refer to itself.

use std::fmt;

use super::{Kind, Shape, Summary};
use crate::schema::agreement::Agreement;
use crate::text::{each, mix, mix_text};

/// A reference to a type's [`Shape`]: the value of
/// [`StructuredOutput::SHAPE`](crate::StructuredOutput::SHAPE).
#[derive(Clone, Copy)]
pub struct Link {
    pub(super) shape: Unfollowed<Shape>,
    // Identifies the type, since pointers cannot be compared in a constant.
    #[doc(hidden)]
    pub id: u64,
    /// Runs the type's `Deserialize`, so that it can be compared with the shape. All that a static
    /// points to is compiled, so in the shape this would cost even a type that nothing uses.
    pub(crate) agreement: Option<Agreement>,
}

/// A `&'static T` as a pointer. The compiler follows a reference when it checks a constant, so
/// recursive types would be a cycle error of its own. It does not follow a pointer.
pub struct Unfollowed<T>(pub(super) *const T);

// SAFETY: an `Unfollowed<T>` stands for a `&T`, and has the same bound.
#[allow(unsafe_code)]
unsafe impl<T: Sync> Send for Unfollowed<T> {}
// SAFETY: as above.
#[allow(unsafe_code)]
unsafe impl<T: Sync> Sync for Unfollowed<T> {}

// If a part of a shape is not `Sync`, the build fails here and not in a user's crate.
const _: () = {
    const fn is_sync<T: Sync>() {}
    is_sync::<Shape>();
};

impl<T> Clone for Unfollowed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Unfollowed<T> {}

impl Link {
    /// Links to `shape`. See [`Shape::like`] for an example.
    pub const fn new(shape: &'static Shape) -> Self {
        Self { shape: Unfollowed(shape), id: identity(shape), agreement: None }
    }

    /// Links to a static without reading it, as it may be the one that is being defined.
    #[doc(hidden)]
    pub const fn declared(shape: &'static Shape, place: &str, family: u64) -> Self {
        Self { shape: Unfollowed(shape), id: mix_text(family, place), agreement: None }
    }

    #[doc(hidden)]
    pub const fn agrees(mut self, agreement: Option<Agreement>) -> Self {
        self.agreement = agreement;
        self
    }

    #[allow(unsafe_code)]
    #[doc(hidden)]
    pub const fn shape(&self) -> &'static Shape {
        // SAFETY: both constructors take a `&'static Shape`, and an `Arena` outlives its links.
        unsafe { &*self.shape.0 }
    }

    /// The type's summary. Calling this in a constant makes the compiler evaluate the summary's
    /// static.
    #[allow(unsafe_code)]
    #[doc(hidden)]
    pub const fn summary(&self) -> Option<&'static Summary> {
        match self.shape().summary {
            // SAFETY: the pointer was made from a `&'static Summary`.
            Some(summary) => Some(unsafe { &*summary.0 }),
            None => None,
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shape().fmt(f)
    }
}

/// A hash of everything that can differ between two instances of one generic type.
const fn identity(shape: &Shape) -> u64 {
    let mut hash = mix_text(mix_text(shape.family, shape.name), shape.description);
    if let Some(rules) = shape.rules {
        hash = rules.mix_into(hash);
    }
    if let Kind::Enclosing { family, .. } = shape.kind {
        return mix(hash, family);
    }
    let mut index = 0;
    while let Some(edge) = shape.edge(index) {
        hash = mix(hash, edge.link.id);
        index += 1;
    }
    each!(field in shape.fields() => {
        if let Some(rules) = field.rules {
            hash = rules.mix_into(mix_text(hash, field.name));
        }
    });
    hash
}
