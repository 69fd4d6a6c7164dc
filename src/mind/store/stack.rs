//! Where a mind keeps its states.

use smallvec::SmallVec;

use crate::mind::{BoxedState, Game};
use crate::time::{Moment, Nanos};

pub(in crate::mind) const MAX_STATES: usize = 256;

pub(in crate::mind) struct Stack<G: Game> {
    /// Bottom first. A state and one pushed over it need no heap.
    pub(in crate::mind) frames: SmallVec<[Frame<G>; 2]>,
    /// No active state gets a `think` before this.
    pub(in crate::mind) wake: Moment,
}

pub(in crate::mind) struct Frame<G: Game> {
    pub(in crate::mind) state: BoxedState<G>,
    /// The sleep that it had left when it was last suspended.
    pub(in crate::mind) sleep_left: Nanos,
}

impl<G: Game> Stack<G> {
    pub(in crate::mind) fn new() -> Self {
        Self { frames: SmallVec::new(), wake: Moment::START }
    }

    /// Puts a state on top, awake.
    #[inline]
    pub(in crate::mind) fn push(&mut self, state: BoxedState<G>) {
        debug_assert!(self.frames.len() < MAX_STATES);
        self.frames.push(Frame { state, sleep_left: Nanos::ZERO });
        self.wake = Moment::START;
    }

    pub(in crate::mind) fn top_name(&self) -> Option<&'static str> {
        self.frames.last().map(|frame| frame.state.name())
    }
}

impl<G: Game> Clone for Stack<G> {
    fn clone(&self) -> Self {
        let copy = |frame: &Frame<G>| Frame { state: frame.state.clone(), ..*frame };
        Self { frames: self.frames.iter().map(copy).collect(), wake: self.wake }
    }
}

/// What a think must know of the top state, without calling it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mind) enum Top {
    /// It has no `think` of its own, or the stack is empty.
    Thinkless,
    /// It has a `think`, or has not been asked yet.
    Thinking,
    /// It had no `think` when it was saved. A patch may have given it one, so it is asked again.
    ThinklessWhenSaved,
    /// The one frame is a request to enter a first state, kept here to spare an allocation.
    Unstarted,
    /// It stands in for a state whose type is gone, and leaves before it can swallow an event.
    Missing,
}
