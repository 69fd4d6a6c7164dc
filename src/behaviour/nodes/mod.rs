//! The composites: for each, the type that a game builds it with, and its logic.
//!
//! Each node's logic is one function of a [`Turn`], whether it is in a named tree or by itself. It
//! keeps nothing but in the turn's entries, and makes an entry that it finds missing, since a patch
//! may put a new node round a step that is running.

mod choice;
mod cooldown;
mod loops;
mod outcome;
mod parallel;
mod priority;
mod scope;
mod sequence;
mod stops;
mod utility;

pub use choice::{If, RandomChoice, Switch};
pub use cooldown::{ClearCooldown, Cooldown, CoolingDown, Once};
pub use loops::{Repeat, Retry, While};
pub(crate) use outcome::Ending;
pub use outcome::{Check, Finally, Force, Invert, Label, Timeout};
pub use parallel::Parallel;
pub(super) use parallel::Rule;
pub use priority::Priority;
pub(super) use scope::{ForEach, Scope};
pub use sequence::{Fallback, RoundRobin, Sequence};
pub use stops::{FailIfSuspended, Interruptible, Locked, RestartIfSuspended, WindDown};
pub(super) use stops::{suspend, wind_down};
pub(super) use utility::USUAL_INERTIA;
pub use utility::Utility;

use super::engine::{Kind, Params, StepId, Turn};
use crate::{Outcome, Status};

/// Runs once as a node starts, before its first turn.
pub(super) fn start(turn: &mut Turn<'_>, node: StepId) {
    match turn.steps.node(node).kind {
        Kind::If => choice::ask_once(turn, node),
        Kind::RandomChoice => choice::draw(turn, node),
        Kind::Parallel => parallel::start(turn, node),
        Kind::Timeout => _ = outcome::set_deadline(turn, node),
        _ => {}
    }
}

pub(super) fn turn(turn: &mut Turn<'_>, node: StepId) -> Status {
    let only_child = node + 1;
    match turn.steps.node(node).kind {
        Kind::Sequence => sequence::in_order(turn, node, Status::Done),
        Kind::Fallback | Kind::RoundRobin => sequence::in_order(turn, node, Status::Failed),
        Kind::Repeat => loops::counted(turn, node, Status::Done),
        Kind::Retry => loops::counted(turn, node, Status::Failed),
        Kind::While => loops::while_it_holds(turn, node),
        Kind::If => turn.running_child(node).map_or(Status::Done, |child| turn.run(child)),
        Kind::RandomChoice => match turn.running_child(node) {
            Some(child) => turn.run(child),
            None => turn.fail(&"`RandomChoice` has nothing to draw"),
        },
        Kind::Switch => choice::switch(turn, node),
        Kind::Priority => priority::turn(turn, node),
        Kind::Utility => utility::turn(turn, node),
        Kind::Parallel => parallel::turn(turn, node),
        Kind::Check => turn.check(node),
        Kind::Invert => outcome::run_and_change(turn, node, Ending::opposite),
        Kind::Force => {
            let forced = turn.params(node).outcome;
            outcome::run_and_change(turn, node, |_| forced)
        }
        Kind::Label | Kind::Interruptible | Kind::RestartIfSuspended => turn.run(only_child),
        Kind::Locked => turn.run_freely(only_child),
        Kind::WindDown => stops::run_or_wind_down(turn, node),
        Kind::FailIfSuspended => stops::fail_if_suspended(turn, node),
        Kind::Timeout => outcome::timeout(turn, node),
        Kind::Finally => outcome::finally(turn, node),
        Kind::Cooldown => cooldown::cooldown(turn, node),
        Kind::Scope => scope::scope(turn, node),
        Kind::ForEach => scope::for_each(turn, node),
        Kind::Once => cooldown::once(turn, node),
        Kind::ClearCooldown => cooldown::clear(turn, node),
    }
}

/// Runs once as a node ends, after its children have.
pub(super) fn finish(turn: &mut Turn<'_>, node: StepId, outcome: Outcome) {
    match turn.steps.node(node).kind {
        Kind::Cooldown if outcome != Outcome::Failed => cooldown::start(turn, node),
        Kind::Scope | Kind::ForEach => scope::close(turn, node),
        Kind::Finally if outcome == Outcome::Interrupted => outcome::clean_up_at_once(turn, node),
        _ => {}
    }
}

impl Params {
    /// What a file or a save can say, and the builders cannot.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        if u8::from(self.reactive) + u8::from(self.shuffled) + u8::from(self.name.is_some()) > 1 {
            Err("it can have only one of `reactive`, `shuffled` and `place`")
        } else if self.up_to.is_some() && self.times.is_none() {
            Err("`up_to` goes with `times`, which is then the least count")
        } else {
            Ok(())
        }
    }
}
