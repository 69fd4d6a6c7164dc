//! A composite by itself, as a task. `Sequence`, `Repeat` and the rest each wrap one.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Params, Parts, Plan, ROOT, Role, Run, Step, StepId, Steps, wire};
use crate::behaviour::nodes::{
    Check, ClearCooldown, Cooldown, FailIfSuspended, Fallback, Finally, ForEach, Force, If,
    Interruptible, Invert, Label, Locked, Once, Parallel, Priority, RandomChoice, Repeat,
    RestartIfSuspended, Retry, RoundRobin, Scope, Sequence, Switch, Timeout, Utility, While,
    WindDown,
};
use crate::kept_name::KeptName;
use crate::mind::{Composed, ManyNamed, StoredTask};
use crate::save::TypeKey;
use crate::time::Nanos;
use crate::{
    BoxedTask, Game, Listening, Outcome, RegisteredTask, Registry, Status, Stop, StopWhen, Task,
    TaskContext,
};

pub(crate) struct Composite<G: Game> {
    pub(crate) plan: Arc<Plan<G>>,
    pub(crate) run: Run<G>,
}

impl<G: Game> Composite<G> {
    pub(crate) fn new(kind: Kind, params: Params) -> Self {
        Self::asking(kind, params, Parts::NONE)
    }

    /// One with a condition or a scorer of its own, which `parts` holds.
    pub(crate) fn asking(kind: Kind, params: Params, parts: Parts<G>) -> Self {
        let mut all = Vec::with_capacity(2);
        all.push(parts);
        Self { plan: Arc::new(Plan::new(Steps::of(kind, params), all)), run: Run::unstarted(ROOT) }
    }

    pub(crate) fn with(self, task: impl RegisteredTask<G>) -> Self {
        self.with_child(Step::default(), Parts::NONE, BoxedTask::new(task))
    }

    pub(crate) fn with_extra(self, task: impl RegisteredTask<G>) -> Self {
        self.with_child(
            Step { role: Role::Extra, ..Step::default() },
            Parts::NONE,
            BoxedTask::new(task),
        )
    }

    /// Adds `task`. `step` and `parts` hold what the node keeps about it.
    pub(crate) fn with_child(
        mut self,
        step: Step,
        mut parts: Parts<G>,
        mut task: BoxedTask<G>,
    ) -> Self {
        let plan = Plan::edit(&mut self.plan);
        let (at, replaces) = plan.steps.place_for(step.role);
        if replaces {
            plan.steps.0.remove(at);
            plan.parts.remove(at);
        }
        if at < plan.parts.len() {
            // Its later steps are about to be renumbered.
            self.run = Run::unstarted(ROOT);
        }
        plan.steps.0.insert(at, step);
        Plan::study(&mut plan.steps, at as StepId, &mut task);
        plan.steps.renumber_from(at as StepId);
        if plan.keeps_child() {
            self.run.tasks.insert(0, task);
        } else {
            parts.task = Some(task);
        }
        plan.parts.insert(at, parts);
        self
    }

    pub(crate) fn with_params(mut self, change: &dyn Fn(&mut Params)) -> Self {
        let steps = &mut Plan::edit(&mut self.plan).steps;
        change(steps.params_mut(ROOT));
        steps.renumber_from(ROOT + 1);
        self
    }

    /// The composite in `task`, if that is one of the library's.
    pub(crate) fn inside(task: &BoxedTask<G>) -> Option<&Self> {
        (task.composed()? as &dyn Any).downcast_ref()
    }

    pub(crate) fn kind(&self) -> Kind {
        self.plan.steps.node(ROOT).kind
    }

    /// The child at `step`, as it was written.
    pub(crate) fn child(&self, step: StepId) -> &BoxedTask<G> {
        match &self.plan.parts[step as usize].task {
            Some(task) => task,
            None => &self.run.tasks[0],
        }
    }

    fn listening(&self) -> Listening {
        if self.plan.steps[ROOT].listens { Listening::WhileRunning } else { Listening::No }
    }

    fn finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {
        // Any other outcome is its own, and the turn that gave it has ended the node.
        if outcome == Outcome::Interrupted {
            self.run.interrupt(&self.plan, cx);
        }
    }
}

impl<G: Game> Composed<G> for Composite<G> {
    fn deadline(&self) -> Option<Nanos> {
        self.run.entries.deadline()
    }

    fn path_to(&self, position: usize) -> Option<String> {
        self.plan.path_to(self.run.entries.step_of_task(position)?)
    }
}

impl<G: Game> Clone for Composite<G> {
    fn clone(&self) -> Self {
        Self { plan: self.plan.clone(), run: self.run.clone() }
    }
}

impl<G: Game> fmt::Debug for Composite<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let children = self.plan.steps.children(ROOT).map(|step| self.child(step));
        f.debug_tuple(self.kind().short_name()).field(&Vec::from_iter(children)).finish()
    }
}

/// Makes a task of `$type`, which lends its composite through `$lend`.
macro_rules! run_as_task {
    ($type:ident, |$this:ident| $lend:expr, $lend_mut:expr) => {
        impl<G: Game> Task<G> for $type<G> {
            fn init(&mut self, cx: &mut TaskContext<G>) {
                let $this = self;
                let Composite { plan, run } = $lend_mut;
                run.start(plan, cx);
            }

            fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
                let $this = self;
                let Composite { plan, run } = $lend_mut;
                run.perform(plan, cx)
            }

            fn on_finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {
                let $this = self;
                $lend_mut.finish(cx, outcome);
            }

            fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
                let $this = self;
                let Composite { plan, run } = $lend_mut;
                run.when_to_stop(plan, cx, stop)
            }

            fn on_suspend(&mut self, cx: &mut TaskContext<G>) {
                let $this = self;
                let Composite { plan, run } = $lend_mut;
                run.suspend(plan, cx);
            }

            fn listening(&self) -> Listening {
                let $this = self;
                $lend.listening()
            }

            fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
                let $this = self;
                &mut $lend_mut.run.tasks
            }
        }

        impl<G: Game> Serialize for $type<G> {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let $this = self;
                wire::serialize($lend, to)
            }
        }
    };
}

/// Declares [`Kind`] and [`AnyComposite`], and makes a registered task of each type.
macro_rules! composites {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Kind {
            $($name),*
        }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$name),*];

            /// What it is saved under. All kinds load as one Rust type.
            fn key(self) -> &'static TypeKey {
                static KEYS: [TypeKey; Kind::ALL.len()] =
                    [$(TypeKey::of::<Kind>(concat!("npc_mind::", stringify!($name)))),*];
                &KEYS[self as usize]
            }
        }

        /// What a mind stores for a composite of any kind, so that a game compiles one task type
        /// and not twenty. The wrappers are kept, for `get::<Sequence<G>>()` to find.
        enum AnyComposite<G: Game> {
            $($name($name<G>)),*
        }

        impl<G: Game> AnyComposite<G> {
            fn new(composite: Composite<G>) -> Self {
                match composite.kind() {
                    $(Kind::$name => Self::$name($name(composite))),*
                }
            }

            #[inline(always)]
            fn get(&self) -> &Composite<G> {
                let ($(Self::$name($name(composite)))|*) = self;
                composite
            }

            #[inline(always)]
            fn get_mut(&mut self) -> &mut Composite<G> {
                let ($(Self::$name($name(composite)))|*) = self;
                composite
            }

            fn wrapper(&self) -> &dyn Any {
                match self {
                    $(Self::$name(wrapper) => wrapper),*
                }
            }

            fn wrapper_mut(&mut self) -> &mut dyn Any {
                match self {
                    $(Self::$name(wrapper) => wrapper),*
                }
            }
        }

        $(
            run_as_task!($name, |this| &this.0, (&mut this.0));

            impl<G: Game> RegisteredTask<G> for $name<G> {
                const NAME: &'static str = concat!("npc_mind::", stringify!($name));

                fn into_boxed(self) -> BoxedTask<G> {
                    BoxedTask::unstarted(store(self.0))
                }
            }

            impl<'de, G: Game> Deserialize<'de> for $name<G> {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    wire::deserialize(Kind::$name, from).map(Self)
                }
            }

            impl<G: Game> Clone for $name<G> {
                fn clone(&self) -> Self {
                    Self(self.0.clone())
                }
            }

            impl<G: Game> fmt::Debug for $name<G> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    self.0.fmt(f)
                }
            }
        )*
    };
}

composites!(
    Check,
    ClearCooldown,
    Cooldown,
    FailIfSuspended,
    Fallback,
    Finally,
    ForEach,
    Force,
    If,
    Interruptible,
    Invert,
    Label,
    Locked,
    Once,
    Parallel,
    Priority,
    RandomChoice,
    Repeat,
    RestartIfSuspended,
    Retry,
    RoundRobin,
    Scope,
    Sequence,
    Switch,
    Timeout,
    Utility,
    While,
    WindDown
);

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        self.key().name
    }

    /// As data files have it.
    pub(crate) fn short_name(self) -> &'static str {
        crate::save::show::plain_name(self.name())
    }
}

run_as_task!(AnyComposite, |this| this.get(), this.get_mut());

impl<G: Game> Clone for AnyComposite<G> {
    fn clone(&self) -> Self {
        Self::new(self.get().clone())
    }
}

/// `Task` asks for this, but only the catalogue knows which kind to read.
impl<'de, G: Game> Deserialize<'de> for AnyComposite<G> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("a composite is loaded by its registered name"))
    }
}

impl<G: Game> ManyNamed<G> for AnyComposite<G> {
    fn name(&self) -> &'static str {
        match self {
            // It stands for the tree that it runs.
            Self::Scope(Scope(call)) => {
                KeptName::new(call.plan.steps.node(ROOT).params.name()).shown()
            }
            _ => None,
        }
        .unwrap_or(self.key().name)
    }

    fn key(&self) -> &'static TypeKey {
        self.get().kind().key()
    }

    fn as_any(&self) -> &dyn Any {
        self.wrapper()
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self.wrapper_mut()
    }

    fn composed(&self) -> &dyn Composed<G> {
        self.get()
    }
}

fn store<G: Game>(composite: Composite<G>) -> StoredTask<G> {
    StoredTask::many_named(AnyComposite::new(composite))
}

pub(crate) fn register<G: Game>(registry: &mut Registry<G>) {
    for &kind in Kind::ALL {
        registry
            .add_loader(*kind.key(), &[], move |source| Ok(store(wire::load::<G>(kind, source)?)));
    }
}
