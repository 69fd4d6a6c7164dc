//! Running tasks one after another, while they succeed or while they fail.

use rand::RngExt;

use super::Ending;
use crate::behaviour::engine::{Composite, Kind, Params, ROOT, State, StepId, Turn};
use crate::time::Moment;
use crate::{Game, RegisteredTask, Status};

macro_rules! in_order {
    ($(#[$doc:meta])* $name:ident, $add:ident) => {
        $(#[$doc])*
        pub struct $name<G: Game>(pub(in crate::behaviour) Composite<G>);

        impl<G: Game> $name<G> {
            /// One with no tasks yet, which goes on from the running task in each turn.
            pub fn new() -> Self {
                Self(Composite::new(Kind::$name, Params::default()))
            }

            /// One that starts again from its first task in each turn, so that earlier tasks
            /// guard later ones. [`Priority`](super::Priority) is usually the better choice.
            ///
            /// If an earlier task now ends the whole, or does not end at once, the one that was
            /// running is interrupted, after that task's turn. So the earlier ones should be instant,
            /// as [`Check`](super::Check) is. They get the same `dt` as the running one. It sleeps
            /// only with its first task.
            pub fn reactive() -> Self {
                Self(Composite::new(Kind::$name, Params { reactive: true, ..Params::default() }))
            }

            /// One that takes its tasks in an order drawn from the agent's generator, anew each time.
            pub fn shuffled() -> Self {
                Self(Composite::new(Kind::$name, Params { shuffled: true, ..Params::default() }))
            }

            /// One that starts from the task at which it last stopped short or was interrupted.
            ///
            /// The mind keeps the place under `name`, in any state, until the last task has been passed.
            pub fn keeping_place(name: &str) -> Self {
                Self(Composite::new(Kind::$name, Params { name: Some(name.into()), ..Params::default() }))
            }

            /// Adds a task at the end.
            #[must_use]
            pub fn $add(self, task: impl RegisteredTask<G>) -> Self {
                Self(self.0.with(task))
            }
        }

        impl<G: Game> Default for $name<G> {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

in_order! {
    /// Runs its tasks in order. It fails when one does, and is done after the last, so an empty
    /// one is done at once.
    ///
    /// Give a whole tree a name with [`register_tree!`](crate::register_tree), so that agents share it and patches reach it.
    Sequence, then
}

in_order! {
    /// Tries its tasks in order. It is done when one is, and fails after the last, so an empty
    /// one fails at once.
    Fallback, or
}

/// Takes its tasks in turn: each start runs the one after the task that it last ran.
///
/// If that fails it tries the next, and it fails once all have. The mind keeps its place by name.
pub struct RoundRobin<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> RoundRobin<G> {
    /// One with no tasks yet, whose place is kept under `name`.
    pub fn new(name: &str) -> Self {
        Self(Composite::new(
            Kind::RoundRobin,
            Params { name: Some(name.into()), ..Params::default() },
        ))
    }

    /// Adds a task at the end.
    #[must_use]
    pub fn with(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with(task))
    }
}

/// `goes_on` is the status on which the next task starts.
pub(super) fn in_order(turn: &mut Turn<'_>, node: StepId, goes_on: Status) -> Status {
    let (params, mut spent_by_guards) = (turn.params(node), Moment::START);
    let mut asks_guards = params.reactive && !turn.is_past_guards() && turn.stopping.is_none();
    if params.reactive
        && let Some(State::Stopping { ending, .. }) = turn.entries.state(node)
    {
        // An earlier task has ended the whole, or else has started and gets no turn until the old one is gone.
        let after = turn.running_child(node).filter(|_| ending.is_none()).unwrap_or(node) + 1;
        if !turn.stop_children(node, after..StepId::MAX, ending, true) {
            return Status::Running;
        }
        if let Some(ending) = ending {
            return ending.into();
        }
        asks_guards = false;
    }
    let running = turn.running_child(node);
    if let Some(running) = running.filter(|_| asks_guards) {
        let clock = turn.clock;
        for earlier in turn.steps.main_children(node).take_while(|&child| child < running) {
            let status = turn.run(earlier);
            if status != goes_on {
                let ending = (status != Status::Running).then(|| Ending::of(status));
                if !turn.stop_children(node, running..running + 1, ending, true) {
                    return Status::Running;
                }
                return stop_at(turn, node, earlier, status);
            }
            spent_by_guards = spent_by_guards.max(turn.clock.dt_from);
            turn.clock = clock;
        }
    }

    let mut next = running.or_else(|| start_next(turn, node, None));
    let status = loop {
        let Some(child) = next else { break goes_on };
        match turn.run(child) {
            status if status == goes_on => next = start_next(turn, node, Some(child)),
            status => break stop_at(turn, node, child, status),
        }
    };
    turn.clock.spend_until(spent_by_guards);
    status
}

/// Gives `status`, which is that of the child at which this turn stops.
fn stop_at(turn: &mut Turn<'_>, node: StepId, child: StepId, status: Status) -> Status {
    let has_guards = turn.params(node).reactive && child != node + 1;
    if status == Status::Running && has_guards { turn.stay_awake() } else { status }
}

/// The child to run after `last`, or at the start.
fn start_next(turn: &mut Turn<'_>, node: StepId, last: Option<StepId>) -> Option<StepId> {
    let (steps, params) = (turn.steps, turn.params(node));
    let first = || steps.main_children(node).next();
    if params.shuffled {
        return draw_next(turn, node, last);
    }
    let Some(name) = &params.name else {
        return last.map_or_else(first, |last| steps.next_sibling(last));
    };

    let is_round_robin = steps.node(node).kind == Kind::RoundRobin;
    let next = match last {
        None if !is_round_robin => kept_place(turn, node, name).or_else(first),
        Some(last) if !is_round_robin => steps.next_sibling(last),
        None => {
            kept_place(turn, node, name).and_then(|last| steps.next_sibling(last)).or_else(first)
        }
        Some(last) => {
            turn.entries.set(last, State::Ended(Ending::Failed));
            steps.next_sibling(last).or_else(first).filter(|&next| !turn.has_ended(next))
        }
    };
    if next.is_some() || !is_round_robin {
        let mark = next.map(|next| turn.host.identities().mark(next).clone());
        turn.host.ledger_mut().keep_place(name, mark);
    }
    next
}

/// The child that the mind has kept under `name`, if today's node still has it.
fn kept_place(turn: &Turn<'_>, node: StepId, name: &str) -> Option<StepId> {
    let found = turn.host.identities().find_marked(turn.host.ledger().place(name)?)?;
    let (steps, identities) = (turn.steps, turn.host.identities());
    let has_name = |step: StepId| {
        steps[step].node.as_ref().is_some_and(|it| {
            it.kind == steps.node(node).kind && it.params.name.as_deref() == Some(name)
        })
    };
    let child = steps.path_up(found).find(|&step| step != ROOT && has_name(steps[step].parent))?;
    // It may be the child of another node with this name, as when a tree uses one subtree twice.
    let rank = steps.children(steps[child].parent).position(|it| it == child)?;
    let mut alike = steps.children(node).nth(rank).into_iter().chain(steps.children(node));
    alike.find(|&it| identities.key(it) == identities.key(child))
}

fn draw_next(turn: &mut Turn<'_>, node: StepId, last: Option<StepId>) -> Option<StepId> {
    if let Some(last) = last {
        turn.entries.set(last, State::Ended(Ending::Done));
    }
    let children = turn.steps.main_children(node);
    let left = children.clone().filter(|&child| !turn.has_ended(child)).count() as u32;
    let drawn = if left > 1 { turn.host.rng().random_range(0..left) } else { 0 };
    children.filter(|&child| !turn.has_ended(child)).nth(drawn as usize)
}
