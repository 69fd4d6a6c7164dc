//! What a mind tells its observers. Nothing here is generic, so an observer is compiled once.

use std::any::Any;
use std::fmt::Display;

use smallvec::SmallVec;

use super::store::slots::SlotId;
use super::subsystem::SubsystemSet;
use super::{Address, Outcome, StateChange};
use crate::mind::store::claims::OpenClaim;
use crate::save::Payload;
use crate::time::Nanos;
use crate::trace::{Shape, TreePlace};

/// Something that watches one mind, such as a recorder or a test's log of hooks.
pub(crate) trait Observer: Any + Send + Sync {
    fn observe(&mut self, event: MindEvent<'_>);

    /// Runs after each think and shut-down. `mind` is the `Mind<G>`, which must be left as it is.
    /// It is mutable because a task lends its children only through `&mut`.
    fn after_think(&mut self, _mind: &mut dyn Any) {}
}

/// The observers of one mind.
#[derive(Default)]
pub(crate) struct Observers {
    pub(super) all: SmallVec<[Box<dyn Observer>; 1]>,
    last_tag: u32,
}

impl Observers {
    pub(crate) fn add(&mut self, observer: Box<dyn Observer>) {
        self.all.push(observer);
    }

    /// Takes out the observer that is a `T`.
    pub(crate) fn remove<T: Observer>(&mut self) -> Option<Box<T>> {
        let position = self.all.iter().position(|observer| (&**observer as &dyn Any).is::<T>())?;
        let observer: Box<dyn Any> = self.all.remove(position);
        observer.downcast().ok()
    }

    #[cfg(feature = "live")]
    pub(super) fn find<T: Observer>(&mut self) -> Option<&mut T> {
        self.all.iter_mut().find_map(|observer| (&mut **observer as &mut dyn Any).downcast_mut())
    }

    pub(super) fn notify(&mut self, event: MindEvent<'_>) {
        for observer in &mut self.all {
            observer.observe(event);
        }
    }

    /// A tag for a child that starts or resumes: see [`MindEvent::ChildEntered`].
    pub(super) fn new_tag(&mut self) -> u32 {
        self.last_tag = self.last_tag.wrapping_add(1);
        self.last_tag
    }
}

/// One step of a mind's work. A hook is announced just before it runs.
///
/// A game's event is lent as `Any`. An observer that wants its name or its fields brings the code
/// for that along, so a game with no such observer compiles none.
#[derive(Clone, Copy)]
#[expect(private_interfaces, reason = "only the mind's own observers look at its storage")]
pub(crate) enum MindEvent<'a> {
    /// A think or a shut-down starts, and will leave the clock at `now`.
    ThinkStarted {
        now: Nanos,
    },
    ShuttingDown,
    AddressChanged(Address),

    StateHook {
        state: &'static str,
        hook: &'static str,
    },
    /// The `think` that was just announced proved to be the trait's default.
    ThinkWasDefault,
    /// A hook of the `Game` itself that may change state.
    GameHook(&'static str),
    TaskHook {
        subsystem: &'static str,
        /// The subsystem's position among the game's.
        queue: usize,
        task: &'static str,
        fields: &'a dyn Payload,
        /// When it would have started, had it never been suspended.
        started: Nanos,
        hook: TaskHook,
    },
    /// The task hooks from here to the matching `ChildLeft` are those of a composite's child. The
    /// tag tells it from its siblings.
    ChildEntered {
        tag: u32,
    },
    /// The nodes above the child that is about to start, in words.
    ChildPath(&'a str),
    /// It is sent when a panic unwinds out of the child, too.
    ChildLeft,
    /// The top state is about to hear that a task has ended.
    TaskFinished {
        task: &'static str,
        outcome: Outcome,
    },

    /// The next change of state comes from the queue of requests, and not from the last hook.
    ChangeRequested,
    /// The change that was last asked for waits, for a task or for the next think.
    ChangePutOff,
    /// No change waits for a task any more.
    WaitEnded,
    /// It is about to apply, unless it is a push on a full stack or the end of no state.
    Changing {
        change: StateChange,
        /// How many states in the stack stay.
        kept: usize,
    },
    StateEntered {
        /// How many states are beneath it.
        level: usize,
        state: &'static str,
        fields: &'a dyn Payload,
    },
    /// The agent has despawned on its way to this state.
    StateNeverEntered(&'static str),
    StateLeft,

    // These five and `StateLeft` cover every change to the lists of tasks, so that an observer can
    // follow a long queue without walking it.
    /// A new or unparked task has joined one end of a queue.
    TaskLinked {
        queue: usize,
        slot: SlotId,
        at_front: bool,
    },
    /// The task at the front of a queue has left it.
    TaskUnlinked {
        queue: usize,
    },
    /// These queues have been parked with the top state.
    QueuesParked(SubsystemSet),
    /// The top state's parked tasks are about to go back to their queues.
    Unparking,
    /// Tasks have moved in some other way, as they do among nested states.
    Rearranged,

    /// An event is about to go to the tasks, the game and the top state.
    EventDelivered(&'a dyn Any),
    /// An event from a think that was cut short is about to reach the top state.
    EventPassedOn(&'a dyn Any),
    MailSent {
        to: Address,
        delay: Nanos,
        event: &'a dyn Any,
    },
    DespawnedByState,
    DespawnedByTask,
    /// A ready-made task or state says why it does something.
    Note {
        who: &'static str,
        text: &'a dyn Display,
    },
    /// The task whose hook is running says something. The observer knows which that is.
    TaskNote(&'a dyn Display),
    /// That task is about to fail, for this reason.
    Failing(&'a dyn Display),
    /// That task is about to stop children, and this says what in it does.
    Stopping(&'a dyn Display),
    /// A step of the named tree whose hook is running has ended.
    StepEnded(&'a TreePlace, Outcome),
    /// A named tree has taken up today's definition.
    TreeLinked,
    Drawn(&'static str, Option<&'a Shape>),
    Position([f32; 2]),
    /// The change that the running hook asks for is the doing of this rule in a data file.
    #[cfg_attr(not(feature = "data"), expect(dead_code, reason = "only data files have rules"))]
    RuleFollowed(&'a dyn Display),
    /// A crowd is about to leave this event for the next think.
    MailArrived {
        from: Address,
        event: &'a dyn Any,
    },
    /// A hook of a state or of the game sends this event to its own mind.
    SentToSelf(&'a dyn Any),
    /// These may differ from the claims that it had.
    Claims(&'a [OpenClaim]),
    /// The user of the live debugger has done this.
    #[cfg(feature = "live")]
    Input(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) enum TaskHook {
    Init,
    Perform,
    Suspend,
    Resume,
    Finish(Outcome),
}

impl TaskHook {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::Perform => "perform",
            Self::Suspend => "on_suspend",
            Self::Resume => "on_resume",
            Self::Finish(Outcome::Done) => "on_finish(Done)",
            Self::Finish(Outcome::Failed) => "on_finish(Failed)",
            Self::Finish(Outcome::Interrupted) => "on_finish(Interrupted)",
        }
    }
}

/// Events that are not an enum have no names.
pub(super) fn event_word(name: &str) -> &str {
    if name.is_empty() { "event" } else { name }
}
