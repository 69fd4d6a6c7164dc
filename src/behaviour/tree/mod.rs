//! Named trees: one shared definition, which patches reach, and each agent's progress through it.

mod compiler;
#[cfg(feature = "data")]
mod from_files;
mod identity;
mod library;
mod migration;
mod relink;
mod saved;

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

#[cfg(feature = "data")]
pub(crate) use from_files::{LibraryBuilder, ListPlan};
pub(super) use identity::{Identities, Records};
#[cfg(feature = "data")]
pub(crate) use identity::{Key, find_in_list, names_of_task};
use library::FindLibrary;
#[cfg(feature = "data")]
pub(crate) use library::Library;
use migration::{Marked, migrate};
use saved::Title;

use super::engine::{Entries, Plan, ROOT, Run, State, StepId};
use crate::kept_name::KeptName;
use crate::mind::{Composed, ManyNamed, StoredTask, stored_task};
use crate::save::{Kind, SharedText, TypeKey, UnknownName, Versions};
use crate::time::Nanos;
use crate::trace::{TreePlace, TreeText};
use crate::{
    BoxedTask, Game, Listening, Outcome, RegisteredTask, Registry, Status, Stop, StopWhen, Task,
    TaskContext,
};

pub(crate) const NAME: &str = "npc_mind::Tree";

/// A tree in Rust that takes parameters has a plan for each set of arguments. Its name is the tree's, then this, and then those.
const ARGUMENTS: char = '\n';

fn split(name: &str) -> (&str, &str) {
    name.split_once(ARGUMENTS).unwrap_or((name, ""))
}

fn shown(name: &KeptName) -> &'static str {
    match name {
        KeptName::Kept(name) => name,
        KeptName::Owned(name) => KeptName::new(split(name).0).shown().unwrap_or(NAME),
    }
}

/// Nothing tells a sleeping tree of a reload, so one from files looks this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// How many named trees may run within each other. Only a game's composite that hides its children can
/// bring that about: any other use is flattened, and a cycle is then refused before it runs.
const MOST_NESTED: u8 = 32;

/// Runs the behaviour tree that has some name: one from [`register_tree!`](crate::register_tree), or
/// from a data file. A mind shows it by that name.
///
/// All agents share its definition. Each holds, and a save stores, only the name and its progress. So
/// after a patch or a reload an agent runs today's tree. It goes on where it stood if its running
/// steps are still there. If not, they are interrupted, it starts again from the nearest node
/// above them that survives, and it logs that.
///
/// ```
/// use npc_mind::behaviour::{Bark, Repeat, Sequence, Tree, Wait};
/// use npc_mind::{RegisteredTask, prelude::*, register_tree, testing::Harness};
/// # use std::time::Duration;
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
///
/// fn night_watch() -> impl RegisteredTask<Castle> {
///     let hour = Duration::from_secs(3600);
///     Repeat::forever(Sequence::new().then(Bark::new("All's well!")).then(Wait::new(hour)))
/// }
/// register_tree!(Castle, night_watch, name = "NightWatch");
///
/// let mut watchman = Harness::<Castle>::for_task(Subsystem::ACTION, Tree::named("NightWatch"));
/// watchman.think(&mut (), Duration::from_secs(1));
/// assert_eq!(watchman.mind().task_name(Subsystem::ACTION), Some("NightWatch"));
/// ```
#[doc(alias("BehaviorTree", "BehaviourTree", "subtree"))]
pub struct Tree<G: Game> {
    link: Link<G>,
    run: Run<G>,
}

enum Link<G: Game> {
    /// It has not started. Only a hook can reach the game's data files to look it up.
    Named(KeptName),
    /// It has been restored, and has had no hook since. Or its definition is gone.
    Unlinked(Box<Unlinked>),
    Linked(Arc<Plan<G>>),
}

#[derive(Clone)]
struct Unlinked {
    name: KeptName,
    title: SharedText,
    entries: Vec<Marked>,
}

/// What the plan of a named tree has, and that of a composite lacks.
pub(crate) struct Naming<G: Game> {
    name: KeptName,
    /// For a plan from files: how to find today's, and the serial number of its own.
    library: Option<(FindLibrary<G>, u64)>,
    /// For each step, the [`Title`] of a tree that runs from there.
    titles: Vec<OnceLock<SharedText>>,
    /// Gives a fresh copy of a game's composite its held branches. Through this pointer, a game with
    /// no named trees compiles none of their code.
    pub(super) hand_out_branches: fn(&Arc<Plan<G>>, StepId, &mut BoxedTask<G>),
    /// A pointer for the same reason.
    pub(super) place: fn(&Plan<G>, StepId) -> TreePlace,
    /// It is made when an agent that runs the tree is first recorded.
    text: OnceLock<Arc<TreeText>>,
}

impl<G: Game> Naming<G> {
    fn new(name: &str, library: Option<(FindLibrary<G>, u64)>) -> Self {
        let hand_out_branches = |plan: &Arc<Plan<G>>, step, task: &mut BoxedTask<G>| {
            let blanks =
                task.listed_children().iter_mut().filter_map(BoxedTask::get_mut::<Tree<G>>);
            blanks
                .zip(plan.steps.children(step))
                .for_each(|(blank, top)| *blank = Tree::branch(plan, top));
        };
        Self {
            name: KeptName::new(name),
            library,
            titles: Vec::new(),
            hand_out_branches,
            place: Plan::place,
            text: OnceLock::new(),
        }
    }
}

impl<G: Game> Plan<G> {
    #[inline]
    fn naming(&self) -> &Naming<G> {
        self.naming.as_deref().expect("a tree links only to a named plan")
    }

    fn name_of(&self, top: StepId) -> &'static str {
        if top == ROOT { shown(&self.naming().name) } else { self.steps[top].name }
    }

    fn place(&self, step: StepId) -> TreePlace {
        let Naming { name, text, .. } = self.naming();
        let make = || {
            self.steps.to_text(split(name.as_str()).0, &|id| self.parts[id as usize].as_records())
        };
        TreePlace { tree: text.get_or_init(make).clone(), step }
    }

    fn title(&self, top: StepId) -> &SharedText {
        let naming = self.naming();
        naming.titles[top as usize].get_or_init(|| {
            let (fingerprint, is_from_files) =
                (Some(self.identities().fingerprint), naming.library.is_some());
            let (name, plan, listens) =
                (self.name_of(top), naming.name.as_str(), self.steps[top].listens);
            Title { name, fingerprint, is_from_files, listens, plan }.to_text()
        })
    }
}

impl Identities {
    fn mark_entries(&self, entries: &Entries, top: StepId) -> Vec<Marked> {
        if entries.is_empty() && top != ROOT {
            // Only a mark can say which branch it is.
            return vec![(self.mark(top).clone(), State::Ready)];
        }
        entries.iter().map(|entry| (self.mark(entry.step).clone(), entry.state)).collect()
    }
}

impl<G: Game> Tree<G> {
    /// The tree that is or was `formerly` called `name`. If there is none, it logs an error and fails.
    pub fn named(name: &str) -> Self {
        Self { link: Link::Named(KeptName::new(name)), run: Run::unstarted(ROOT) }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        match &self.link {
            Link::Named(name) => split(name.as_str()).0,
            Link::Unlinked(saved) => saved.name.as_str(),
            Link::Linked(plan) => plan.name_of(self.run.top),
        }
    }

    fn has_arguments(&self) -> bool {
        matches!(&self.link, Link::Named(name) if name.as_str().contains(ARGUMENTS))
    }

    /// Its tasks that are running: one, or several under a [`Parallel`](super::Parallel).
    pub fn running(&self) -> impl Iterator<Item = &BoxedTask<G>> {
        self.run.tasks.iter()
    }

    /// One that runs only the held branch at `top`.
    fn branch(plan: &Arc<Plan<G>>, top: StepId) -> Self {
        Self { link: Link::Linked(plan.clone()), run: Run::unstarted(top) }
    }

    /// Whether a patch has removed what it ran.
    #[cfg(feature = "data")]
    pub(crate) fn is_lost(&self) -> bool {
        matches!(&self.link, Link::Unlinked(saved) if Title::parse(&saved.title).plan.is_empty())
    }

    /// The top of the branch that it would run in `plan`.
    fn top_in(&self, plan: &Plan<G>) -> Option<StepId> {
        migrate(&plan.steps, plan.identities(), &self.marked_entries(), &mut ()).top
    }

    /// Links it to today's plan, unless it is.
    #[inline(always)]
    fn keep_up(&mut self, cx: &mut TaskContext<G>) {
        let is_current = matches!(&self.link, Link::Linked(plan)
            if plan.naming().library.is_none_or(|(find, serial)| find(cx.owner).serial == serial));
        if !is_current {
            self.relink(cx);
        }
    }

    /// The same for a hook after `init`, which has logged a name that it could not find.
    fn catch_up(&mut self, cx: &mut TaskContext<G>) -> (&Link<G>, &mut Run<G>) {
        if !matches!(self.link, Link::Named(_)) {
            self.keep_up(cx);
        }
        (&self.link, &mut self.run)
    }

    fn register(registry: &mut Registry<G>) {
        registry.as_library(|registry| registry.add_task_with_names::<Self>(Self::unknown_name));
    }

    /// Only a game with no data files can tell at a restore that a tree is gone.
    fn unknown_name(task: &dyn Any) -> Option<UnknownName> {
        let name = match &stored_task::<G, Self>(task)?.link {
            Link::Named(name) => name.as_str(),
            Link::Unlinked(saved) => {
                Some(Title::parse(&saved.title).plan).filter(|plan| !plan.is_empty())?
            }
            Link::Linked(_) => return None,
        };
        let registry = Registry::<G>::get().ok()?;
        (registry.find_library().is_none()
            && registry.registered_plan(name).is_none()
            && registry.with_parameters(split(name).0).is_none())
        .then(|| {
            let fault = registry.explain(&compiler::Fault::Unknown(name.to_owned()), None);
            let cause = format!(
                "{fault}. If it is gone for good, restore with `save::Options::drop_unknown`"
            );
            UnknownName { kind: Kind::Task, name: name.to_owned(), cause }
        })
    }
}

/// Every other tree that this turn comes to fails too, as a cycle may branch at each level.
#[cold]
fn fail_as_endless<G: Game>(name: &str, cx: &mut TaskContext<G>) -> Status {
    if std::mem::replace(&mut cx.open_trees, u8::MAX) != u8::MAX {
        log::error!(
            "agent {}: tree `{name}` fails, because it runs within {MOST_NESTED} others. It probably holds \
             itself, through one of the game's own composites",
            cx.address()
        );
    }
    cx.fail("it holds itself")
}

impl<G: Game> Task<G> for Tree<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        self.keep_up(cx);
        self.run.clear();
    }

    #[inline]
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if !matches!(self.link, Link::Named(_)) {
            self.keep_up(cx);
        }
        let Link::Linked(plan) = &self.link else {
            let is_unknown = matches!(self.link, Link::Named(_));
            return cx.fail(if is_unknown {
                "there is no such tree"
            } else {
                "an edit has removed or changed it"
            });
        };
        let is_whole = u8::from(self.run.top == ROOT);
        if cx.open_trees >= MOST_NESTED {
            return fail_as_endless(plan.name_of(self.run.top), cx);
        }
        cx.open_trees += is_whole;
        let status = self.run.perform(plan, cx);
        cx.open_trees -= if cx.open_trees == u8::MAX { 0 } else { is_whole };
        if plan.naming().library.is_some() && self.run.top == ROOT {
            cx.sleep_at_most(LONGEST_SLEEP);
        }
        status
    }

    fn on_finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {
        if outcome == Outcome::Interrupted
            && let (Link::Linked(plan), run) = self.catch_up(cx)
        {
            run.interrupt(plan, cx);
        }
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        match self.catch_up(cx) {
            (Link::Linked(plan), run) => run.when_to_stop(plan, cx, stop),
            _ => StopWhen::Now,
        }
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<G>) {
        if let (Link::Linked(plan), run) = self.catch_up(cx) {
            run.suspend(plan, cx);
        }
    }

    fn listening(&self) -> Listening {
        let listens = match &self.link {
            // Looking it up would build it, and this is asked while trees are being built. A mind
            // gets the true answer from `will_listen`.
            Link::Named(_) => true,
            Link::Unlinked(saved) => Title::parse(&saved.title).listens,
            Link::Linked(plan) => plan.steps[self.run.top].listens,
        };
        if listens { Listening::WhileRunning } else { Listening::No }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut self.run.tasks
    }
}

impl<G: Game> RegisteredTask<G> for Tree<G> {
    const NAME: &'static str = NAME;

    fn versions() -> Versions<Self> {
        Versions::only(Self::load)
    }

    fn into_boxed(self) -> BoxedTask<G> {
        BoxedTask::unstarted(StoredTask::many_named(self))
    }
}

impl<G: Game> ManyNamed<G> for Tree<G> {
    fn name(&self) -> &'static str {
        match &self.link {
            Link::Named(name) => shown(name),
            Link::Unlinked(saved) => saved.name.shown().unwrap_or(NAME),
            Link::Linked(plan) => plan.name_of(self.run.top),
        }
    }

    fn key(&self) -> &'static TypeKey {
        &const { TypeKey::of::<Self>(NAME) }
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn composed(&self) -> &dyn Composed<G> {
        self
    }
}

impl<G: Game> Composed<G> for Tree<G> {
    fn deadline(&self) -> Option<Nanos> {
        self.run.entries.deadline()
    }

    fn path_to(&self, position: usize) -> Option<String> {
        let Link::Linked(plan) = &self.link else { return None };
        plan.path_to(self.run.entries.step_of_task(position)?)
    }

    fn place(&self, child: Option<usize>) -> Option<TreePlace> {
        let Link::Linked(plan) = &self.link else { return None };
        Some(
            plan.place(
                child.map_or(Some(self.run.top), |child| self.run.entries.step_of_task(child))?,
            ),
        )
    }

    fn will_listen(&self, owner: &G::Owner<'_>) -> Option<bool> {
        let Link::Named(name) = &self.link else { return None };
        Some(Registry::<G>::get().ok()?.plan(name.as_str(), owner).ok()?.steps[ROOT].listens)
    }
}

impl<G: Game> Clone for Tree<G> {
    fn clone(&self) -> Self {
        let link = match &self.link {
            Link::Named(name) => Link::Named(name.clone()),
            Link::Unlinked(saved) => Link::Unlinked(saved.clone()),
            Link::Linked(plan) => Link::Linked(plan.clone()),
        };
        Self { link, run: self.run.clone() }
    }
}

impl<G: Game> fmt::Debug for Tree<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree")
            .field("name", &self.name())
            .field("running", &&*self.run.tasks)
            .finish()
    }
}
