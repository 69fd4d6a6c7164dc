//! A value of any type, held without the heap if it is small.

use std::any::Any;

use smallbox::{SmallBox, smallbox};

/// There is room for the box of any registered kind, so loading one allocates nothing more.
pub(crate) struct AnyBox(SmallBox<dyn Any, [u64; 4]>);

impl AnyBox {
    pub(crate) fn new<T: Any>(value: T) -> Self {
        Self(smallbox!(value))
    }

    pub(crate) fn as_any(&self) -> &dyn Any {
        &*self.0
    }

    /// The caller knows the type from the catalogue that made the value.
    pub(crate) fn take<T: Any>(self) -> T {
        let Ok(value) = self.0.downcast::<T>() else {
            unreachable!("it holds the box of its kind and game")
        };
        value.into_inner()
    }
}
