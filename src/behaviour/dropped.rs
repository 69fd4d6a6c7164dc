//! Keeping choices and retries away from trees whose tasks a restore has dropped.
//!
//! A dropped task fails at once. An option that depends on it would go on winning and failing, and
//! the agent would never do anything else.

use std::fmt;

use super::{
    Cooldown, Fallback, Force, If, Invert, Parallel, RandomChoice, Repeat, Retry, Sequence,
    Timeout, Utility, While,
};
use crate::save::Wired;
use crate::{BoxedTask, Game, RegisteredTask};

/// The task of an option or of a counted loop, with what dropped tasks have left of it.
/// It is saved as that task alone.
pub(super) struct Checked<G: Game> {
    pub(super) task: BoxedTask<G>,
    /// Worked out once, as the task never changes. It is not saved, and follows from the task.
    fate: Fate,
}

impl<G: Game> Checked<G> {
    pub(super) fn new(task: impl RegisteredTask<G>) -> Self {
        Self::of(BoxedTask::new(task))
    }

    fn of(task: BoxedTask<G>) -> Self {
        Self { fate: fate(&task), task }
    }

    pub(super) fn is_possible(&self) -> bool {
        self.fate == Fate::Works
    }

    /// Whether trying it again is of no use.
    pub(super) fn always_fails(&self) -> bool {
        self.fate == Fate::Fails
    }
}

/// What dropped tasks have left of a tree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Works,
    /// It does not do its job, but may end as done, so what follows it in a sequence still runs.
    Skipped,
    Fails,
}

fn fate<G: Game>(task: &BoxedTask<G>) -> Fate {
    if task.is_dropped() {
        Fate::Fails
    } else if let Some(Sequence { tasks, .. }) = task.get::<Sequence<G>>() {
        needs_all(tasks.iter().map(fate))
    } else if let Some(Fallback { tasks, .. }) = task.get::<Fallback<G>>() {
        needs_one(tasks.iter().map(fate))
    } else if let Some(parallel) = task.get::<Parallel<G>>() {
        let fates = parallel.tasks.iter().map(fate);
        if parallel.outlives_a_failure() { needs_one(fates) } else { needs_all(fates) }
    } else if let Some(Utility { options, .. }) = task.get::<Utility<G>>() {
        any_option(options.iter().map(|option| &option.task))
    } else if let Some(RandomChoice { options, .. }) = task.get::<RandomChoice<G>>() {
        any_option(options.iter().map(|option| &option.task))
    } else if let Some(If { then, otherwise, .. }) = task.get::<If<G>>() {
        match (fate(then), otherwise.as_ref().map(fate)) {
            (Fate::Works, _) | (_, Some(Fate::Works)) => Fate::Works,
            (Fate::Fails, Some(Fate::Fails)) => Fate::Fails,
            _ => Fate::Skipped,
        }
    } else if let Some(Repeat { task, .. }) = task.get::<Repeat<G>>() {
        task.fate
    } else if let Some(Retry { task, .. }) = task.get::<Retry<G>>() {
        task.fate
    } else if let Some(child) = ends_as_child(task) {
        fate(child)
    } else {
        // Only a copy can lend its children. A game's own composite is taken to need them all.
        let fate = needs_all(task.clone().listed_children().iter().map(fate));
        let sets_outcome = task.get::<Force<G>>().is_some() || task.get::<Invert<G>>().is_some();
        if sets_outcome && fate == Fate::Fails { Fate::Skipped } else { fate }
    }
}

fn ends_as_child<G: Game>(task: &BoxedTask<G>) -> Option<&BoxedTask<G>> {
    (task.get::<Timeout<G>>().map(|it| &it.task))
        .or_else(|| task.get::<Cooldown<G>>().map(|it| &it.task))
        .or_else(|| task.get::<While<G>>().map(|it| &it.task))
}

fn needs_all(fates: impl Iterator<Item = Fate>) -> Fate {
    let both = |a, b| match (a, b) {
        (Fate::Fails, _) | (_, Fate::Fails) => Fate::Fails,
        (Fate::Skipped, Fate::Skipped) => Fate::Skipped,
        _ => Fate::Works,
    };
    fates.reduce(both).unwrap_or(Fate::Works)
}

fn needs_one(fates: impl Iterator<Item = Fate>) -> Fate {
    let either = |a, b| match (a, b) {
        (Fate::Works, _) | (_, Fate::Works) => Fate::Works,
        (Fate::Fails, Fate::Fails) => Fate::Fails,
        _ => Fate::Skipped,
    };
    fates.reduce(either).unwrap_or(Fate::Works)
}

/// A choice fails when it has ruled out all of its options.
fn any_option<'a, G: Game>(options: impl Iterator<Item = &'a Checked<G>>) -> Fate {
    needs_one(options.map(|option| if option.is_possible() { Fate::Works } else { Fate::Fails }))
}

impl<G: Game> Clone for Checked<G> {
    fn clone(&self) -> Self {
        Self { task: self.task.clone(), fate: self.fate }
    }
}

impl<G: Game> fmt::Debug for Checked<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.task.fmt(f)
    }
}

impl<G: Game> Wired for Checked<G> {
    type Wire<'a> = <BoxedTask<G> as Wired>::Wire<'a>;

    fn to_wire(&self) -> Self::Wire<'_> {
        self.task.to_wire()
    }

    fn from_wire(wire: Self::Wire<'static>) -> Self {
        Self::of(BoxedTask::from_wire(wire))
    }
}
