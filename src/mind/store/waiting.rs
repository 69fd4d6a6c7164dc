//! What waits for a task that cannot be stopped yet.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::order::{BoxedChange, Order};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{BoxedState, FinishedTask, Game, Stop, StoredTask, SubsystemIndex};
use crate::time::Moment;

pub(in crate::mind) struct Waiting<G: Game> {
    pub(in crate::mind) change: Option<AskedChange<G>>,
    /// When the last of `refusing` joined them. A change that replaces another does not move this, or a rule
    /// that fires in each think would put the limit off for ever.
    pub(in crate::mind) since: Option<Moment>,
    /// The subsystems whose tasks have held that change up. No new task starts in them.
    pub(in crate::mind) refusing: SubsystemSet,
    /// Oldest first.
    pub(in crate::mind) edits: Vec<QueueEdit<G>>,
    /// The host's orders and the events that have come meanwhile, for the next state.
    pub(in crate::mind) held: VecDeque<Order<G>>,
    /// Tasks that have ended meanwhile, each with the level of its state, which hears of it once it is
    /// active again. A standing task has no level.
    pub(in crate::mind) news: Vec<(Option<u8>, FinishedTask<G>)>,
}

pub(in crate::mind) struct AskedChange<G: Game> {
    pub(in crate::mind) change: BoxedChange<BoxedState<G>>,
    pub(in crate::mind) manner: Manner,
}

/// Who has asked for a change, and how. These names are part of the save format.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::mind) struct Manner {
    /// The place in the stack of the state that asks. The game and the host ask as the innermost.
    pub(in crate::mind) level: u8,
    pub(in crate::mind) is_forced: bool,
    pub(in crate::mind) reenters: bool,
}

/// An operation on a queue.
pub(in crate::mind) struct QueueEdit<G: Game> {
    pub(in crate::mind) subsystem: SubsystemIndex<G>,
    pub(in crate::mind) task: Option<StoredTask<G>>,
    pub(in crate::mind) how: HowToEdit,
}

/// These names are part of the save format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::mind) struct HowToEdit {
    pub(in crate::mind) kind: EditKind,
    /// The place in the stack of the state that asks.
    pub(in crate::mind) level: u8,
    /// It may interrupt the tasks of states from this place up to that.
    pub(in crate::mind) lowest: u8,
    pub(in crate::mind) since: crate::time::Nanos,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::mind) enum EditKind {
    Queue,
    Push,
    Switch,
    Clear,
}

impl<G: Game> Waiting<G> {
    pub(in crate::mind) fn new() -> Self {
        Self {
            change: None,
            since: None,
            refusing: SubsystemSet::EMPTY,
            edits: Vec::new(),
            held: VecDeque::new(),
            news: Vec::new(),
        }
    }

    /// Whether the next think has anything here to see to. `base` is the place of the outermost active state.
    pub(in crate::mind) fn has_work(&self, base: usize) -> bool {
        self.change.is_some()
            || !self.edits.is_empty()
            || !self.held.is_empty()
            || self.next_news(base).is_some()
    }

    /// The position of the oldest news for an active state.
    pub(in crate::mind) fn next_news(&self, base: usize) -> Option<usize> {
        self.news.iter().position(|(level, _)| level.is_none_or(|level| usize::from(level) >= base))
    }

    pub(in crate::mind) fn forget_change(&mut self) {
        (self.change, self.since, self.refusing) = (None, None, SubsystemSet::EMPTY);
    }

    /// The position of the oldest edit that waits for this subsystem.
    pub(in crate::mind) fn first_edit(&self, subsystem: SubsystemIndex<G>) -> Option<usize> {
        self.edits.iter().position(|edit| edit.subsystem.get() == subsystem.get())
    }

    pub(in crate::mind) fn edits_of(
        &self,
        subsystem: SubsystemIndex<G>,
    ) -> impl Iterator<Item = &QueueEdit<G>> {
        self.edits.iter().filter(move |edit| edit.subsystem.get() == subsystem.get())
    }

    /// The stop that the task at the front of a subsystem is holding up, if it is.
    pub(in crate::mind) fn stop_in(&self, subsystem: SubsystemIndex<G>) -> Option<Stop> {
        match (self.first_edit(subsystem).map(|at| self.edits[at].how.kind), &self.change) {
            (Some(EditKind::Queue | EditKind::Push), _) => Some(Stop::Suspend),
            (Some(_), _) => Some(Stop::Interrupt),
            (None, Some(asked)) if self.refusing.has(subsystem) => Some(asked.change.stop()),
            _ => None,
        }
    }
}

impl<G: Game> Clone for Waiting<G> {
    fn clone(&self) -> Self {
        let mut copy = Self { since: self.since, refusing: self.refusing, ..Self::new() };
        if let Some(AskedChange { change, manner }) = &self.change {
            copy.change = Some(AskedChange { change: change.clone(), manner: *manner });
        }
        for edit in &self.edits {
            copy.edits.push(QueueEdit { task: edit.task.clone(), ..*edit });
        }
        copy.held = self.held.clone();
        for (level, news) in &self.news {
            copy.news.push((*level, FinishedTask { task: news.task.clone(), ..*news }));
        }
        copy
    }
}
