//! Keeping memory from one world for the next, so that a step allocates nothing.

/// `Clone`, with a `clone_from` that reuses each field's memory. The derived one does not.
macro_rules! clone_in_place {
    ($name:ident $(<$scalar:ident>)?: $($field:ident),*) => {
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

/// `Default` for a struct that is generic over the scalar. It cannot be derived, since dual numbers have no default.
macro_rules! impl_default {
    ($name:ident<$scalar:ident>: $($field:ident),* $(; $($other:ident: $value:expr),*)?) => {
        impl<$scalar: crate::math::Real> Default for $name<$scalar> {
            fn default() -> Self {
                Self { $($field: Default::default(),)* $($($other: $value),*)? }
            }
        }
    };
}

/// Working memory that holds nothing between events. A clone starts with its own.
#[derive(Debug, Default)]
pub(crate) struct Scratch<S>(pub S);

impl<S: Default> Clone for Scratch<S> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}
