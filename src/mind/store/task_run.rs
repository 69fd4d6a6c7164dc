//! How far a task has got in its life cycle. A queue's tasks and a composite's children share this.

use crate::mind::{Game, StoredTask};
use crate::time::{Moment, Nanos};

/// The wake of a task that has not asked to sleep.
pub(in crate::mind) const AWAKE: Moment = Moment::START;

/// A task and its phase, borrowed from a slot or from a composite's child. Its methods, which call
/// the hooks, are in `run/life_cycle.rs`.
pub(in crate::mind) struct TaskMut<'a, G: Game> {
    pub(in crate::mind) run: &'a mut TaskRun,
    pub(in crate::mind) task: &'a mut StoredTask<G>,
}

#[derive(Clone, Copy, Default)]
pub(in crate::mind) enum TaskRun {
    #[default]
    New,
    Running(Running),
    Suspended(Suspended),
}

// Both are packed, so that a slot's links fit in what would be padding after the enum's tag.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(in crate::mind) struct Running {
    /// The number under which the mind keeps its request and its claim, or 0 if it has neither.
    pub(in crate::mind) holder: u8,
    /// When it would have started, had it never been suspended.
    pub(in crate::mind) started: Moment,
    /// It sleeps until then, and its next `dt` counts from no earlier.
    pub(in crate::mind) wake: Moment,
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(in crate::mind) struct Suspended {
    pub(in crate::mind) holder: u8,
    pub(in crate::mind) elapsed: Nanos,
    pub(in crate::mind) sleep: Nanos,
}

/// A stretch of the mind's clock that ends now, such as the one that a `dt` covers.
#[derive(Clone, Copy)]
pub(in crate::mind) struct Period {
    pub(in crate::mind) from: Moment,
    pub(in crate::mind) now: Moment,
}

impl Period {
    #[inline]
    pub(in crate::mind) fn empty(now: Moment) -> Self {
        Self { from: now, now }
    }

    /// The part of it in which a task that sleeps until `wake` is awake.
    #[inline]
    pub(in crate::mind) fn after(self, wake: Moment) -> Self {
        Self { from: wake.min(self.now).max(self.from), ..self }
    }

    /// Moves a past moment forward, so that the time since it leaves this period out.
    #[inline]
    pub(in crate::mind) fn skip(self, moment: Moment) -> Moment {
        self.now - (self.from - moment)
    }
}

impl TaskRun {
    #[inline]
    pub(in crate::mind) fn is_started(&self) -> bool {
        !matches!(self, Self::New)
    }

    #[inline]
    pub(in crate::mind) fn is_running(&self) -> bool {
        matches!(self, Self::Running(_))
    }

    pub(in crate::mind) fn holder(&self) -> u8 {
        match self {
            Self::New => 0,
            Self::Running(Running { holder, .. }) | Self::Suspended(Suspended { holder, .. }) => {
                *holder
            }
        }
    }

    pub(in crate::mind) fn set_holder(&mut self, new: u8) {
        match self {
            Self::New => {}
            Self::Running(Running { holder, .. }) | Self::Suspended(Suspended { holder, .. }) => {
                *holder = new;
            }
        }
    }

    /// When a running task's sleep ends. Any other task is ready for a turn.
    #[inline]
    pub(in crate::mind) fn wake(&self) -> Moment {
        if let Self::Running(running) = self { running.wake } else { AWAKE }
    }

    /// How much more it sleeps, once it is running.
    #[inline]
    pub(in crate::mind) fn sleep_left(&self, now: Moment) -> Nanos {
        if let Self::Suspended(suspended) = self { suspended.sleep } else { self.wake() - now }
    }

    /// Ends its sleep now. `dt` is what its parent or its queue would offer it.
    #[inline]
    pub(in crate::mind) fn wake_up(&mut self, dt: Period) {
        match self {
            Self::New => {}
            Self::Running(running) => {
                // The moment is kept only if it must keep sleep out of the next `dt`.
                let woke = dt.after(running.wake).from;
                running.wake = if woke > dt.from { woke } else { AWAKE };
            }
            Self::Suspended(suspended) => suspended.sleep = Nanos::ZERO,
        }
    }
}

impl Running {
    #[inline]
    pub(in crate::mind) fn suspend(self, now: Moment) -> Suspended {
        Suspended { holder: self.holder, elapsed: now - self.started, sleep: self.wake - now }
    }
}

impl Suspended {
    #[inline]
    pub(in crate::mind) fn resume(self, now: Moment) -> Running {
        Running {
            holder: self.holder,
            started: now - self.elapsed,
            wake: wake_after(now, self.sleep),
        }
    }
}

/// The wake of a task that asks now to sleep for `time`.
#[inline]
pub(in crate::mind) fn wake_after(now: Moment, time: Nanos) -> Moment {
    let wake = now + time;
    if wake > now { wake } else { AWAKE }
}
