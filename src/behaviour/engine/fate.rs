//! Knowing that a step would fail, without starting it.
//!
//! A task that a restore has dropped fails at once. An option that depends on it would go on winning
//! and failing, and the agent would never do anything else.

use std::sync::Arc;
use std::time::Duration;

use super::{Kind, Role, StepId, Steps};
use crate::behaviour::nodes::Rule;

/// What dropped tasks have left of a step.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Fate {
    #[default]
    Works,
    /// It does not do its job, but may end as done, so what follows it in a sequence still runs.
    Skipped,
    Fails,
}

impl Fate {
    /// Of a step that needs both.
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fails, _) | (_, Self::Fails) => Self::Fails,
            (Self::Skipped, Self::Skipped) => Self::Skipped,
            _ => Self::Works,
        }
    }

    /// Of a step that needs one of the two.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Works, _) | (_, Self::Works) => Self::Works,
            (Self::Fails, Self::Fails) => Self::Fails,
            _ => Self::Skipped,
        }
    }
}

impl Steps {
    /// The fate of a node, from those of its children.
    pub(crate) fn fate_of(&self, id: StepId) -> Fate {
        let node = self.node(id);
        let fates = |last: Role| {
            self.children(id).filter(move |&it| self[it].role <= last).map(|it| self[it].fate)
        };
        let fate = match node.kind {
            Kind::Parallel if !matches!(node.params.rule, Rule::All | Rule::Race) => {
                fates(Role::Main).reduce(Fate::or)
            }
            Kind::Fallback | Kind::RoundRobin | Kind::Priority | Kind::Switch => {
                fates(Role::Extra).reduce(Fate::or)
            }
            // These rule out an option that does not work, and fail when they have none left.
            Kind::Utility | Kind::RandomChoice => fates(Role::Extra)
                .map(|fate| if fate == Fate::Works { fate } else { Fate::Fails })
                .reduce(Fate::or),
            Kind::If if self.extra_child(id).is_some() => fates(Role::Extra).reduce(Fate::or),
            Kind::If | Kind::Force | Kind::Invert => {
                fates(Role::Main).next().map(|fate| fate.or(Fate::Skipped))
            }
            _ => fates(Role::Main).reduce(Fate::and),
        };
        fate.unwrap_or_default()
    }

    /// The cooldown that a node starts with, if it fails when that does.
    pub(crate) fn cooldown_of(&self, id: StepId) -> Option<(Arc<str>, Duration)> {
        let node = self.node(id);
        match node.kind {
            Kind::Cooldown => Some((node.params.name.clone()?, node.params.time)),
            Kind::Sequence if node.params.shuffled || node.params.name.is_some() => None,
            Kind::Sequence
            | Kind::Timeout
            | Kind::Label
            | Kind::Finally
            | Kind::Locked
            | Kind::Interruptible
            | Kind::WindDown
            | Kind::RestartIfSuspended
            | Kind::FailIfSuspended => self[self.main_children(id).next()?].cooldown.clone(),
            _ => None,
        }
    }
}
