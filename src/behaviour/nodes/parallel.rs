//! Running tasks side by side in one subsystem.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Ending;
use crate::behaviour::engine::{Composite, Kind, Params, State, StepId, Turn};
use crate::mind::Clock;
use crate::time::Moment;
use crate::{Game, RegisteredTask, Status};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rule {
    #[default]
    All,
    Any,
    Race,
    AtLeast(u32),
}

/// Gives each of its tasks a turn, in order and with the whole `dt`, in each of its own.
///
/// After the turn that settles it, those still running are interrupted. If several settle it in
/// one turn, the first in order decides.
///
/// Timers that run out within a think go first, the earliest first. If one settles it, the other
/// tasks get only the time until then.
pub struct Parallel<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Parallel<G> {
    /// It is done when all are, and fails when one does. With none it is done.
    pub fn all() -> Self {
        Self::by(Rule::All)
    }

    /// It is done when one is, and fails when all have. With none it fails.
    pub fn any() -> Self {
        Self::by(Rule::Any)
    }

    /// It ends as the first to end does. With none it fails.
    pub fn race() -> Self {
        Self::by(Rule::Race)
    }

    /// It is done when `count` of its tasks are, and fails when too few are left for that.
    pub fn at_least(count: u32) -> Self {
        Self::by(Rule::AtLeast(count))
    }

    /// Adds a task.
    #[must_use]
    pub fn with(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with(task))
    }

    fn by(rule: Rule) -> Self {
        Self(Composite::new(Kind::Parallel, Params { rule, ..Params::default() }))
    }
}

pub(super) fn start(turn: &mut Turn<'_>, node: StepId) {
    turn.steps.children(node).for_each(|child| turn.make_ready(child));
}

/// A child that has a timer to see to before now.
struct Timed {
    child: StepId,
    deadline: Moment,
    /// As its last part of this turn has left it. It is `None` before the first.
    clock: Option<Clock>,
}

pub(super) fn turn(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (start, mut tally) = (turn.clock, Tally::new(turn, node));
    if let Some(State::Stopping { ending: Some(ending), .. }) = turn.entries.state(node) {
        return end(turn, node, ending.into(), true);
    }
    if let Some(status) = tally.settled {
        return end(turn, node, status, true);
    }
    let mut timed: SmallVec<[Timed; 8]> = SmallVec::new();
    for child in turn.steps.children(node) {
        let deadline = if turn.has_ended(child) { Moment::NEVER } else { turn.deadline(child) };
        if deadline < start.now {
            timed.push(Timed { child, deadline: deadline.max(start.dt_from), clock: None });
        }
    }

    // The child whose timer is first runs until another's is due, since that one may settle the rule.
    while tally.settled.is_none()
        && let Some(first) = (0..timed.len()).min_by_key(|&at| timed[at].deadline)
        && timed[first].deadline < start.now
    {
        timed[first].deadline = Moment::NEVER;
        let next = timed.iter().map(|other| other.deadline).fold(start.now, Moment::min);
        let is_last =
            next == start.now || timed[first].clock.is_some() && !turn.host.may_catch_up();
        let (horizon, Timed { child, deadline, clock }) =
            (if is_last { start.now } else { next }, &mut timed[first]);
        if tally.run(turn, *child, clock.map_or(start, Clock::going_on), horizon) == Status::Running
        {
            *deadline =
                Some(turn.deadline(*child)).filter(|&it| it > horizon).unwrap_or(Moment::NEVER);
        }
        *clock = Some(Clock { now: horizon, ..turn.clock });
    }

    let (until, mut wake) =
        (if tally.settled.is_some() { tally.due } else { start.now }, Moment::NEVER);
    for child in turn.steps.children(node) {
        if turn.has_ended(child) {
            continue;
        }
        let clock =
            timed.binary_search_by_key(&child, |it| it.child).ok().and_then(|at| timed[at].clock);
        if let Some(clock) = clock.filter(|clock| clock.now >= until) {
            wake = wake.min(clock.wake);
        } else if tally.run(turn, child, clock.map_or(start, Clock::going_on), until)
            == Status::Running
        {
            wake = wake.min(turn.clock.wake);
        }
    }
    turn.clock =
        Clock { now: start.now, dt_from: tally.spent, due: tally.due.max(tally.spent), wake };
    tally.settled.map_or(Status::Running, |status| end(turn, node, status, until < start.now))
}

/// Gives `status` once the tasks that are still running have allowed their interruption.
fn end(turn: &mut Turn<'_>, node: StepId, status: Status, gives_turn: bool) -> Status {
    let (children, ending) = (turn.steps.subtree(node), Some(Ending::of(status)));
    if turn.stop_children(node, children, ending, gives_turn) { status } else { Status::Running }
}

/// How the children have ended so far.
struct Tally {
    rule: Rule,
    /// How many more must be done, and how many have not ended.
    needed: u32,
    left: u32,
    settled: Option<Status>,
    /// When the last child to count ended.
    due: Moment,
    /// The time until then has been used by some child.
    spent: Moment,
}

impl Tally {
    fn new(turn: &Turn<'_>, node: StepId) -> Self {
        let (rule, children) = (turn.params(node).rule, turn.steps.children(node));
        let left = children.clone().count() as u32;
        let needed = match rule {
            Rule::All => left,
            Rule::Any | Rule::Race => 1,
            Rule::AtLeast(count) => count,
        };
        let (due, spent) = (turn.clock.due, turn.clock.dt_from);
        let mut tally = Self { rule, needed, left, settled: None, due, spent };
        tally.settle();
        for child in children {
            if let Some(State::Ended(ending)) = turn.entries.state(child) {
                tally.count(ending, due);
            }
        }
        tally
    }

    /// Gives `child` a turn that starts as `clock` says, and in which the time is `horizon`.
    fn run(&mut self, turn: &mut Turn<'_>, child: StepId, clock: Clock, horizon: Moment) -> Status {
        turn.clock = Clock { now: horizon, ..clock };
        let status = turn.run_until(child, horizon);
        self.spent = self.spent.max(turn.clock.dt_from);
        if status != Status::Running {
            turn.entries.set(child, State::Ended(Ending::of(status)));
            self.count(Ending::of(status), turn.clock.due);
        }
        status
    }

    fn count(&mut self, ending: Ending, due: Moment) {
        if self.settled.is_none() {
            (self.left, self.due) = (self.left - 1, due);
            self.needed -= u32::from(ending == Ending::Done);
            self.settled = (self.rule == Rule::Race).then_some(ending.into());
            self.settle();
        }
    }

    fn settle(&mut self) {
        if self.needed == 0 {
            self.settled = Some(Status::Done);
        } else if self.needed > self.left {
            self.settled = Some(Status::Failed);
        }
    }
}
