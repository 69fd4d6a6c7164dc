//! Running a task again and again.

use rand::RngExt;

use crate::behaviour::engine::{
    Composite, Fate, Kind, Params, Parts, Passes, Question, State, StepId, Turn,
};
use crate::behaviour::{BoxedCondition, RegisteredCondition};
use crate::{Game, RegisteredTask, Status};

macro_rules! counted_loop {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// When a think spans several passes it catches up, by at most 1,000 in a turn. A pass that
        /// takes no time ends the turn.
        pub struct $name<G: Game>(pub(in crate::behaviour) Composite<G>);

        impl<G: Game> $name<G> {
            /// Runs `task` at most `times` times in all.
            pub fn times(times: u32, task: impl RegisteredTask<G>) -> Self {
                Self(Composite::new(Kind::$name, Params { times: Some(times), ..Params::default() }).with(task))
            }

            /// Like [`times`](Self::times), for a count that is drawn from the agent's generator at
            /// each start. Both ends are included, and they may be in either order.
            pub fn between(from: u32, to: u32, task: impl RegisteredTask<G>) -> Self {
                let params = Params { times: Some(from), up_to: Some(to), ..Params::default() };
                Self(Composite::new(Kind::$name, params).with(task))
            }

            /// Runs `task` with no limit.
            pub fn forever(task: impl RegisteredTask<G>) -> Self {
                Self(Composite::new(Kind::$name, Params::default()).with(task))
            }
        }
    };
}

counted_loop! {
    /// Runs a task again each time that it is done. It fails when the task does, and is done when
    /// the count is reached, so at once for zero.
    Repeat
}

counted_loop! {
    /// Runs a task again each time that it fails. It is done when the task is, and fails when the
    /// count is reached, so at once for zero.
    Retry
}

impl<G: Game> Retry<G> {
    /// Runs `task` between one try and the next. If that fails, so does the whole.
    #[must_use]
    pub fn with_recovery(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with_extra(task))
    }
}

/// `goes_on` is the status on which the next pass starts.
pub(super) fn counted(turn: &mut Turn<'_>, node: StepId, goes_on: Status) -> Status {
    let (params, task, recovery) = (turn.params(node), node + 1, turn.steps.extra_child(node));
    let (mut done, mut drawn) = match turn.entries.state(node) {
        Some(State::Count { done, drawn }) => (done, drawn),
        _ => (0, None),
    };
    drawn = params.times.zip(params.up_to).map(|(from, to)| {
        drawn.unwrap_or_else(|| turn.host.rng().random_range(from.min(to)..=from.max(to)))
    });
    let has_more = |done| drawn.or(params.times).is_none_or(|times| done < times);

    let mut passes = Passes::so_far(turn, node);
    while has_more(done) {
        turn.entries.set(node, State::Count { done, drawn });
        if let Some(recovery) = recovery.filter(|&recovery| turn.is_running(recovery)) {
            match turn.run(recovery) {
                Status::Done => {}
                status => return status,
            }
        }
        if !turn.is_running(task) && !passes.may_start(turn) {
            return turn.stay_awake();
        }
        match turn.run(task) {
            Status::Failed if turn.steps[task].fate == Fate::Fails => return Status::Failed,
            status if status == goes_on => done = done.saturating_add(1),
            status => return status,
        }
        if let Some(recovery) = recovery.filter(|_| has_more(done)) {
            turn.make_ready(recovery);
        }
    }
    goes_on
}

/// Runs a task again and again while a condition holds. It fails if the task does.
///
/// It asks in each turn, even while the task sleeps, and before each start. When the answer is
/// no, it interrupts the task and is done. It catches up as [`Repeat`] does.
pub struct While<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> While<G> {
    /// Runs `task` while `condition` holds.
    pub fn new(condition: impl RegisteredCondition<G>, task: impl RegisteredTask<G>) -> Self {
        let parts = Parts { condition: Some(BoxedCondition::new(condition)), ..Parts::NONE };
        Self(Composite::asking(Kind::While, Params::default(), parts).with(task))
    }
}

pub(super) fn while_it_holds(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (task, mut passes) = (node + 1, Passes::default());
    while turn.is_running(task) || passes.may_start(turn) {
        if !turn.is_past_guards() && !turn.holds(node, Question::Own) {
            return if turn.stop_child(node, task) { Status::Done } else { Status::Running };
        }
        // Between two passes, only this shows that the loop is running.
        turn.entries.set(node, State::Count { done: 0, drawn: None });
        match turn.run(task) {
            Status::Done => {}
            Status::Running => break,
            Status::Failed => return Status::Failed,
        }
    }
    turn.stay_awake()
}
