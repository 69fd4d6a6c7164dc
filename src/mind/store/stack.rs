//! Where a mind keeps its states.

use smallvec::SmallVec;

use crate::mind::{BoxedState, Game, Mind};
use crate::time::Nanos;

pub(in crate::mind) const MAX_STATES: usize = 256;

/// Bottom first. A state and one pushed over it need no heap.
pub(in crate::mind) type Stack<G> = SmallVec<[Frame<G>; 2]>;

pub(in crate::mind) struct Frame<G: Game> {
    pub(in crate::mind) state: BoxedState<G>,
    /// On top, the moment at which it wakes. Beneath, how much sleep it has left.
    pub(in crate::mind) sleep: Nanos,
}

impl<G: Game> Clone for Frame<G> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), sleep: self.sleep }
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

impl<G: Game> Mind<G> {
    pub(in crate::mind) fn set_first_state(&mut self, state: BoxedState<G>) {
        self.stack.push(Frame { state, sleep: Nanos::ZERO });
        self.top = Top::Unstarted;
    }

    /// The states that have been entered, bottom first.
    #[inline]
    pub(in crate::mind) fn frames(&self) -> &[Frame<G>] {
        if self.top == Top::Unstarted { &[] } else { &self.stack }
    }

    pub(in crate::mind) fn frames_mut(&mut self) -> &mut [Frame<G>] {
        if self.top == Top::Unstarted { &mut [] } else { &mut self.stack }
    }
}
