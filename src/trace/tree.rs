//! The definition of a named tree, as a recording holds it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The steps of one definition, each followed by all that lies beneath it. All agents' tracks share it.
pub(crate) struct TreeText {
    /// No other in this process has it.
    pub(crate) id: usize,
    pub(crate) name: String,
    pub(crate) steps: Vec<StepText>,
}

impl TreeText {
    pub(crate) fn new(name: &str, steps: Vec<StepText>) -> Arc<Self> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Arc::new(Self { id: NEXT.fetch_add(1, Ordering::Relaxed), name: name.to_owned(), steps })
    }
}

pub(crate) struct StepText {
    pub(crate) depth: usize,
    pub(crate) name: &'static str,
    pub(crate) label: String,
    /// Its parameters, and what it or its parent asks.
    pub(crate) detail: String,
}

/// One step of one definition. After an edit it is another definition, whatever its name.
#[derive(Clone)]
pub(crate) struct TreePlace {
    pub(crate) tree: Arc<TreeText>,
    pub(crate) step: u32,
}

impl TreePlace {
    pub(crate) fn key(&self) -> (usize, u32) {
        (self.tree.id, self.step)
    }
}

impl PartialEq for TreePlace {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for TreePlace {}

impl Hash for TreePlace {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}
