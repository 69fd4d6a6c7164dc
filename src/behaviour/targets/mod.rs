//! Choosing among targets: a source lists them, and conditions and scorers rate them.

mod choose;
mod rating;
mod source;

pub use choose::Choose;
pub use rating::BestTarget;
#[cfg(feature = "data")]
pub(crate) use rating::USUAL_NAME;
pub use source::{RegisteredSource, Source};
