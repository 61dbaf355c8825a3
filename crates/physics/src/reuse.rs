//! Keeping memory from one world for the next, so that a step allocates nothing.

use std::ops::{Deref, DerefMut};

/// `Clone`, with a `clone_from` that reuses each field's memory. The derived one does not.
macro_rules! clone_in_place {
    ($name:ident $(<$scalar:ident>)? { $($field:ident),* }) => {
        impl$(<$scalar: crate::math::Real>)? Clone for $name$(<$scalar>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
            }
        }
    };
}

/// Working memory that holds nothing between events. A clone starts with its own.
#[derive(Debug, Default)]
pub(crate) struct Scratch<S>(S);

impl<S: Default> Clone for Scratch<S> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<S> Deref for Scratch<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.0
    }
}

impl<S> DerefMut for Scratch<S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.0
    }
}
