//! Keeping choices and retries away from trees whose tasks a restore has dropped.
//!
//! A dropped task fails at once. An option that depends on it would go on winning and failing, and
//! the agent would never do anything else.

use std::fmt;

use super::parallel::Rule;
use super::{
    Fallback, Force, If, Invert, Parallel, RandomChoice, Repeat, Retry, Sequence, Utility, While,
};
use crate::save::Wired;
use crate::{BoxedTask, Game, RegisteredTask};

/// A child as it was written, of which its parent runs copies. It is saved as its task alone.
pub(super) struct Template<G: Game> {
    pub(super) task: BoxedTask<G>,
    /// Worked out once, as the task never changes. So no part of a tree is looked at twice.
    pub(super) fate: Fate,
}

impl<G: Game> Template<G> {
    pub(super) fn new(task: impl RegisteredTask<G>) -> Self {
        Self::of(BoxedTask::new(task))
    }

    fn of(mut task: BoxedTask<G>) -> Self {
        Self { fate: fate(&mut task), task }
    }

    pub(super) fn is_possible(&self) -> bool {
        self.fate == Fate::Works
    }
}

/// What dropped tasks have left of a tree, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Trying it again is of no use.
    Fails,
    /// It does not do its job, but may end as done, so what follows it in a sequence still runs.
    Skipped,
    Works,
}

/// It changes nothing, but a task lends its children only through `&mut`.
fn fate<G: Game>(task: &mut BoxedTask<G>) -> Fate {
    if task.is_dropped() {
        Fate::Fails
    } else if let Some(Sequence { tasks, .. }) = task.get::<Sequence<G>>() {
        needs_all(tasks.iter().map(|it| it.fate))
    } else if let Some(Fallback { tasks, .. }) = task.get::<Fallback<G>>() {
        needs_one(tasks.iter().map(|it| it.fate))
    } else if let Some(Parallel { rule, tasks, .. }) = task.get::<Parallel<G>>() {
        let fates = tasks.iter().map(|it| it.fate);
        if matches!(rule, Rule::Any) { needs_one(fates) } else { needs_all(fates) }
    } else if let Some(Utility { options, .. }) = task.get::<Utility<G>>() {
        any_option(options.iter().map(|option| &option.task))
    } else if let Some(RandomChoice { options, .. }) = task.get::<RandomChoice<G>>() {
        any_option(options.iter().map(|option| &option.task))
    } else if let Some(If { then, otherwise, .. }) = task.get_mut::<If<G>>() {
        fate(then).max(otherwise.as_mut().map_or(Fate::Skipped, fate))
    } else if let Some(Repeat { task, .. }) = task.get::<Repeat<G>>() {
        task.fate
    } else if let Some(Retry { task, .. }) = task.get::<Retry<G>>() {
        task.fate
    } else if let Some(While { task, .. }) = task.get::<While<G>>() {
        task.fate
    } else {
        // Any other task, such as a game's own composite, is taken to need all that it lists.
        let fate = needs_all(task.listed_children().iter_mut().map(fate));
        let sets_outcome = || task.get::<Force<G>>().is_some() || task.get::<Invert<G>>().is_some();
        if fate == Fate::Fails && sets_outcome() { Fate::Skipped } else { fate }
    }
}

fn needs_all(fates: impl Iterator<Item = Fate>) -> Fate {
    let both = |a: Fate, b: Fate| if a.min(b) == Fate::Fails { Fate::Fails } else { a.max(b) };
    fates.reduce(both).unwrap_or(Fate::Works)
}

fn needs_one(fates: impl Iterator<Item = Fate>) -> Fate {
    fates.max().unwrap_or(Fate::Works)
}

/// A choice fails when it has ruled out all of its options.
fn any_option<'a, G: Game>(options: impl Iterator<Item = &'a Template<G>>) -> Fate {
    needs_one(options.map(|option| if option.is_possible() { Fate::Works } else { Fate::Fails }))
}

impl<G: Game> Clone for Template<G> {
    fn clone(&self) -> Self {
        Self { task: self.task.clone(), fate: self.fate }
    }
}

impl<G: Game> fmt::Debug for Template<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.task.fmt(f)
    }
}

impl<G: Game> Wired for Template<G> {
    type Wire<'a> = <BoxedTask<G> as Wired>::Wire<'a>;

    fn to_wire(&self) -> Self::Wire<'_> {
        self.task.to_wire()
    }

    fn from_wire(wire: Self::Wire<'static>) -> Self {
        Self::of(BoxedTask::from_wire(wire))
    }
}
