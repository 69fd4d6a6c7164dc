//! Ready-made tasks. They work in any game, and need no registration.

mod wait;

pub use wait::Wait;
