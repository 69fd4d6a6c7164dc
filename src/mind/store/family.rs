//! Which states in the stack are nested in which.
//!
//! A child lies just above its parent. The top state and its ancestors are the *active path*, and all
//! beneath them are suspended.

use super::stack::MAX_STATES;
use crate::kept_name::KeptName;
use crate::mind::{BoxedState, Game};
use crate::time::Moment;

/// How many states can be within each other.
pub(crate) const MAX_DEPTH: usize = 16;

/// Not generic, so that its code is compiled once.
#[derive(Clone, Default)]
pub(in crate::mind) struct Family {
    /// A bit for each place in the stack that holds a child.
    children: [u64; MAX_STATES / 64],
    /// The active path, outermost first, if it has more than one state.
    pub(in crate::mind) path: Vec<Active>,
    /// The place in the stack of the first of those.
    pub(in crate::mind) base: u8,
}

#[derive(Clone, Copy)]
pub(in crate::mind) struct Active {
    /// A hook cannot reach the stack to read this, since its own state is borrowed from there.
    pub(in crate::mind) name: &'static str,
    /// It gets no `think` before this.
    pub(in crate::mind) wake: Moment,
}

/// A parent that has a history, and the child that it last had.
pub(in crate::mind) type LastChild<G> = (KeptName, BoxedState<G>);

impl Family {
    pub(in crate::mind) fn is_child(&self, level: usize) -> bool {
        self.children[level / 64] >> (level % 64) & 1 == 1
    }

    pub(in crate::mind) fn set_child(&mut self, level: usize, is_child: bool) {
        let word = &mut self.children[level / 64];
        *word = *word & !(1 << (level % 64)) | u64::from(is_child) << (level % 64);
    }

    /// The places in the stack that hold a child.
    pub(in crate::mind) fn child_levels(&self) -> Vec<u8> {
        (0..=u8::MAX).filter(|&level| self.is_child(level.into())).collect()
    }

    pub(in crate::mind) fn is_flat(&self) -> bool {
        self.children == [0; _]
    }

    /// The place of the outermost ancestor of the state at `level`.
    pub(in crate::mind) fn root_of(&self, level: usize) -> usize {
        (0..=level).rev().find(|&level| !self.is_child(level)).unwrap_or(0)
    }

    pub(in crate::mind) fn active(&mut self, level: usize) -> &mut Active {
        &mut self.path[level - usize::from(self.base)]
    }

    pub(in crate::mind) fn first_wake(&self) -> Moment {
        self.path.iter().map(|state| state.wake).min().unwrap_or(Moment::START)
    }
}

/// Whether a restore has put this in the place of a state whose type is gone, or that is to start again.
pub(in crate::mind) fn is_stand_in<G: Game>(state: &BoxedState<G>) -> bool {
    state.name() == STAND_IN
}

pub(in crate::mind) const STAND_IN: &str = "npc_mind::Missing";
