//! What the ready-made tasks share that hold something for a child: a reservation, a role or a target.
//!
//! To a tree each is a composite like one of the game's own, whose children are held branches.

use std::time::Duration;

use crate::mind::NamedTarget;
use crate::{BoxedTask, Game, Status, Stop, StopWhen, Task, TaskContext};

/// Makes a registered task of a [`Wired`](crate::save::Wired) type that has a method `lent_target`.
macro_rules! holder_task {
    ($name:ident<G: $game:path>) => {
        $crate::save::serde_as_wire!(
            $name<G: $crate::Game>,
            <$name<$crate::mind::AnyGame> as $crate::save::Wired>::Wire<'_>,
            $crate::mind::catalog::<G>
        );

        impl<G: $game> $crate::RegisteredTask<G> for $name<G> {
            const NAME: &'static str = concat!("npc_mind::", stringify!($name));

            fn versions() -> $crate::save::Versions<Self> {
                type Wire = <$name<$crate::mind::AnyGame> as $crate::save::Wired>::Wire<'static>;
                $crate::save::wire_versions!(Wire, $crate::mind::catalog::<G>)
            }

            fn into_boxed(self) -> $crate::BoxedTask<G> {
                $crate::BoxedTask::unstarted($crate::mind::StoredTask::many_named(self))
            }
        }

        impl<G: $game> $crate::mind::ManyNamed<G> for $name<G> {
            fn name(&self) -> &'static str {
                <Self as $crate::RegisteredTask<G>>::NAME
            }

            fn key(&self) -> &'static $crate::save::TypeKey {
                &const { $crate::save::TypeKey::of::<Self>(<Self as $crate::RegisteredTask<G>>::NAME) }
            }

            fn as_any(&self) -> &dyn std::any::Any {
                self
            }

            fn as_any_mut(&mut self) -> &mut dyn std::any::Any {
                self
            }

            fn composed(&self) -> &dyn $crate::mind::Composed<G> {
                self
            }
        }

        impl<G: $game> $crate::mind::Composed<G> for $name<G> {
            fn deadline(&self) -> Option<$crate::time::Nanos> {
                None
            }

            fn path_to(&self, _: usize) -> Option<String> {
                None
            }

            fn target(&self) -> Option<$crate::mind::NamedTarget> {
                self.lent_target()
            }
        }
    };
}
pub(super) use holder_task;

/// Runs `work` with `target` lent to the tasks that it calls.
pub(super) fn lending<G: Game, T>(
    target: Option<NamedTarget>,
    cx: &mut TaskContext<G>,
    work: impl FnOnce(&mut TaskContext<G>) -> T,
) -> T {
    let outer = cx.lend(target);
    let result = work(cx);
    cx.targets = outer;
    result
}

/// Gives `child` its turn, and sleeps for as long as that does.
pub(super) fn run<G: Game>(child: &mut BoxedTask<G>, cx: &mut TaskContext<G>) -> Status {
    let status = child.perform_and_spend(cx);
    cx.sleep(child.sleep_left(cx));
    status
}

/// Sleeps until a settlement wakes the task.
pub(super) fn await_verdict<G: Game>(cx: &mut TaskContext<G>) -> Status {
    cx.sleep(Duration::MAX);
    Status::Running
}

/// Interrupts `child` once it allows that, and says whether it has. `since` keeps when the wait began.
pub(super) fn stop<G: Game>(
    child: &mut BoxedTask<G>,
    since: &mut Option<Duration>,
    cx: &mut TaskContext<G>,
) -> bool {
    let waited = cx.elapsed().saturating_sub(*since.get_or_insert(cx.elapsed()));
    let has_stopped = child.interrupt_politely(cx, waited);
    since.take_if(|_| has_stopped);
    has_stopped
}

/// The answer to [`Task::when_to_stop`] of a task that has no say of its own.
pub(super) fn ask<G: Game>(
    child: &mut BoxedTask<G>,
    cx: &mut TaskContext<G>,
    stop: Stop,
) -> StopWhen<G> {
    let answer = child.when_to_stop(cx, stop);
    if matches!(answer, StopWhen::NotYet) {
        // A wind-down may have started.
        cx.sleep(Duration::ZERO);
    }
    answer
}
