//! The observers of one mind.

use std::any::Any;

use smallvec::SmallVec;

use crate::mind::observer::{MindEvent, Observer};

/// Most minds have none. They pay one pointer for this, and one null check for each event.
#[derive(Default)]
pub(crate) struct Observers(Option<Box<Attached>>);

#[derive(Default)]
struct Attached {
    all: SmallVec<[Box<dyn Observer>; 1]>,
    last_tag: u32,
}

impl Observers {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline(always)]
    pub(crate) fn notify(&mut self, event: MindEvent<'_>) {
        if let Some(attached) = &mut self.0 {
            attached.notify(event);
        }
    }

    pub(crate) fn after_think(&mut self, mind: &mut dyn Any) {
        for observer in self.0.iter_mut().flat_map(|attached| &mut attached.all) {
            observer.after_think(mind);
        }
    }

    /// A tag for a child that starts or resumes: see [`MindEvent::ChildEntered`].
    #[inline]
    pub(crate) fn new_tag(&mut self) -> u32 {
        let Some(attached) = &mut self.0 else { return 0 };
        attached.last_tag = attached.last_tag.wrapping_add(1);
        attached.last_tag
    }

    pub(crate) fn add(&mut self, observer: Box<dyn Observer>) {
        self.0.get_or_insert_default().all.push(observer);
    }

    /// Takes out the observer that is a `T`.
    pub(crate) fn remove<T: Observer>(&mut self) -> Option<Box<T>> {
        let all = &mut self.0.as_mut()?.all;
        let position = all.iter().position(|observer| (&**observer as &dyn Any).is::<T>())?;
        let observer: Box<dyn Any> = all.remove(position);
        if all.is_empty() {
            self.0 = None;
        }
        observer.downcast().ok()
    }
}

impl Attached {
    #[cold]
    #[inline(never)]
    fn notify(&mut self, event: MindEvent<'_>) {
        for observer in &mut self.all {
            observer.observe(event);
        }
    }
}
