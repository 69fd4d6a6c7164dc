//! Panics in hooks: finding the task that is to blame, and finishing a clean-up in spite of one.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Address;

/// Where a panic came from, as far as is known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Culprit {
    pub(crate) state: Option<&'static str>,
    pub(crate) task: Option<&'static str>,
    /// The outermost task that the panic passed through, which may be `task` itself.
    root: Option<&'static str>,
}

thread_local! {
    /// It is written only while a panic unwinds, so hooks that return pay nothing for it.
    static CULPRIT: Cell<Culprit> =
        const { Cell::new(Culprit { state: None, task: None, root: None }) };
}

impl Culprit {
    /// Forgets a panic that the game has caught itself, so that the next is not blamed on its task.
    #[inline]
    pub(crate) fn forget() {
        CULPRIT.set(Self::default());
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.state {
            Some(state) => write!(f, "in the state `{state}`")?,
            None => f.write_str("with no state")?,
        }
        match (self.task, self.root) {
            (Some(task), Some(root)) if task != root => {
                write!(f, ", in the task `{task}` within `{root}`")
            }
            (Some(task), _) => write!(f, ", in the task `{task}`"),
            (None, _) => f.write_str(", outside any task"),
        }
    }
}

/// Notes that a panic is unwinding out of this task. The first is the culprit, and the last the root.
#[cold]
#[inline(never)]
pub(super) fn blame(task: &'static str) {
    let known = CULPRIT.get();
    CULPRIT.set(Culprit { task: known.task.or(Some(task)), root: Some(task), ..known });
}

/// A panic that has been stopped.
pub(crate) struct Caught {
    payload: Box<dyn Any + Send>,
    pub(crate) culprit: Culprit,
}

impl Caught {
    /// Runs `work`, and stops a panic in it.
    #[inline(always)]
    pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(work)).map_err(Self::new)
    }

    #[cold]
    fn new(payload: Box<dyn Any + Send>) -> Self {
        Self { payload, culprit: CULPRIT.take() }
    }

    /// Names the state, unless one that has left the stack since is named already.
    pub(crate) fn in_state(mut self, state: Option<&'static str>) -> Self {
        self.culprit.state = self.culprit.state.or(state);
        self
    }

    pub(crate) fn message(&self) -> &str {
        let text = self.payload.downcast_ref().map(String::as_str);
        text.or(self.payload.downcast_ref().copied()).unwrap_or("no message")
    }

    /// Only one panic can go on, so any later one is logged instead.
    pub(super) fn log_as_later(self, agent: Address) {
        let Culprit { state, task, .. } = self.culprit;
        let (name, message) = (task.or(state).unwrap_or("Game"), self.message());
        log::error!("agent {agent}: `{name}` panicked after another hook had: {message}");
    }

    /// Lets the panic go on, with its culprit for whoever catches it next.
    pub(crate) fn resume(self) -> ! {
        CULPRIT.set(self.culprit);
        resume_unwind(self.payload)
    }
}

/// The first panic in work that must not stop halfway, such as a change of state. Stopping would
/// leave an `init` without its `on_finish`, or a suspended state on top of the stack.
#[derive(Default)]
pub(crate) struct HeldPanic(Option<Box<Caught>>);

impl HeldPanic {
    /// Runs `work`, and holds a panic in it.
    #[inline]
    pub(crate) fn catch(&mut self, agent: Address, work: impl FnOnce()) {
        if let Err(caught) = Caught::catch(work) {
            self.hold(caught, agent);
        }
    }

    #[cold]
    pub(super) fn hold(&mut self, caught: Caught, agent: Address) {
        match self.0 {
            None => self.0 = Some(Box::new(caught)),
            Some(_) => caught.log_as_later(agent),
        }
    }

    /// Lets the panic go on, if there was one.
    #[inline]
    pub(crate) fn release(self) {
        if let Some(caught) = self.0 {
            caught.resume();
        }
    }
}
