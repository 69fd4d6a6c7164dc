//! A tree as a save holds it: its name and its progress, and none of its definition.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::identity::Mark;
use super::migration::Marked;
use super::{Link, Tree, Unlinked};
use crate::behaviour::engine::{Entries, Plan, ROOT, Run, StepId};
use crate::kept_name::KeptName;
use crate::mind::{PooledList, SavedChild, catalog};
use crate::save::record::{list_to_wire, serialize_wire, wire_loader};
use crate::save::{Payload, Purpose, SaveError, SharedText, Source, Wired, bridge};
use crate::{BoxedTask, Game, Registry};

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Tree")]
struct SavedTree<'a> {
    /// A [`Title`].
    name: SharedText,
    #[serde(default, rename = "_steps")]
    steps: Vec<Marked>,
    #[serde(default, rename = "_tasks")]
    tasks: Vec<SavedChild<'a>>,
}

impl SavedTree<'_> {
    /// Never inlined, so that the code behind the trait object is compiled in this crate.
    #[inline(never)]
    fn as_payload(&self) -> &dyn Payload {
        // Views show its name already, and the rest is progress.
        if Purpose::current() == Purpose::Parameters { &() } else { self }
    }
}

/// What a save must know of a tree that has started, before it has today's definition. It is one
/// text, so that a crowd's save holds it once: `Patrol@5f0c3a9e12b4d678@rust@listens@Patrol`.
#[derive(Clone, Copy)]
pub(super) struct Title<'a> {
    /// What views call it.
    pub(super) name: &'a str,
    /// It is `None` for a tree that has yet to start, whose title is its name alone.
    pub(super) fingerprint: Option<u64>,
    pub(super) is_from_files: bool,
    pub(super) listens: bool,
    /// The name of its plan. For a held branch, that is not its own.
    pub(super) plan: &'a str,
}

impl<'a> Title<'a> {
    /// An entry in a data state's list may have no name of its own, so it is known by that state too.
    pub(super) fn in_words(&self) -> String {
        let what = match self.name.strip_prefix(crate::names::RESERVED_PREFIX) {
            Some(node) => format!("`{node}`"),
            None => format!("tree `{}`", self.name),
        };
        match self.plan.split_once('@') {
            Some((subsystem, state)) => {
                format!("{what}, in `tasks.{subsystem}` of the state `{state}`,")
            }
            None => what,
        }
    }

    pub(super) fn parse(text: &'a str) -> Self {
        let mut parts = text.splitn(5, '@');
        let name = parts.next().unwrap_or_default();
        Self {
            name,
            fingerprint: parts.next().and_then(|hex| u64::from_str_radix(hex, 16).ok()),
            is_from_files: parts.next() == Some("files"),
            listens: parts.next() != Some("deaf"),
            plan: parts.next().unwrap_or(name),
        }
    }

    pub(super) fn to_text(self) -> SharedText {
        let Self { name, plan, .. } = self;
        let source = if self.is_from_files { "files" } else { "rust" };
        let hearing = if self.listens { "listens" } else { "deaf" };
        SharedText::new(&format!(
            "{name}@{:016x}@{source}@{hearing}@{plan}",
            self.fingerprint.unwrap_or(0)
        ))
    }
}

impl<G: Game> Tree<G> {
    /// Its entries, each with the mark of its step.
    pub(super) fn marked_entries(&self) -> Vec<Marked> {
        match &self.link {
            Link::Named(_) => Vec::new(),
            Link::Unlinked(saved) => saved.entries.clone(),
            Link::Linked(plan) => plan.identities().mark_entries(&self.run.entries, self.run.top),
        }
    }

    fn to_wire(&self) -> SavedTree<'_> {
        let name = match &self.link {
            Link::Named(name) => SharedText::new(name.as_str()),
            Link::Unlinked(saved) => saved.title.clone(),
            Link::Linked(plan) => plan.title(self.run.top).clone(),
        };
        SavedTree { name, steps: self.marked_entries(), tasks: list_to_wire(&self.run.tasks) }
    }

    fn from_wire(saved: SavedTree<'static>) -> Result<Self, &'static str> {
        let (title, mut tasks) = (Title::parse(&saved.name), PooledList::default());
        for task in saved.tasks {
            tasks.insert(tasks.len(), BoxedTask::from_wire(task));
        }
        // Until it is linked, the entries serve only to show its timers.
        let mut entries = Entries::default();
        (0..).zip(&saved.steps).for_each(|(step, &(_, state))| entries.set(step, state));
        if entries.task_count() != tasks.len() || title.fingerprint.is_none() && !entries.is_empty()
        {
            return Err("its progress does not fit its tasks");
        }
        if title.fingerprint.is_none() {
            return Ok(Self::named(title.name));
        }
        let registered = Registry::<G>::get()
            .ok()
            .filter(|_| !title.is_from_files)
            .and_then(|it| it.registered_plan(title.plan));
        if let Some(Ok(plan)) = registered
            && let Some((entries, top)) = plan.unchanged_entries(title, &saved.steps)
        {
            let mut run = Run::new(entries, tasks, top);
            run.give_definitions(plan);
            return Ok(Self { link: Link::Linked(plan.clone()), run });
        }
        if !title.is_from_files {
            // It may be asleep with a step that is gone. One from files looks for edits by itself.
            bridge::wake_loaded_task();
        }
        let unlinked =
            Unlinked { name: KeptName::new(title.name), title: saved.name, entries: saved.steps };
        Ok(Self { link: Link::Unlinked(Box::new(unlinked)), run: Run::new(entries, tasks, ROOT) })
    }

    pub(super) fn load(source: Source<'_, '_>) -> Result<Self, SaveError> {
        Self::from_wire(wire_loader!(SavedTree<'static>)(catalog::<G>, source)?)
            .map_err(SaveError::incompatible)
    }
}

impl<G: Game> Plan<G> {
    /// If this is the very plan that `marked` was made from: those entries, and the top of their branch.
    pub(super) fn unchanged_entries(
        &self,
        title: Title<'_>,
        marked: &[Marked],
    ) -> Option<(Entries, StepId)> {
        if title.fingerprint != Some(self.identities().fingerprint) {
            return None;
        }
        let mut entries = Entries::default();
        for (mark, state) in marked {
            let step = Mark::step_in(mark)
                .filter(|&step| entries.last().is_none_or(|last| last.step < step))?;
            entries.set(step, *state);
        }
        if !entries.fit(&self.steps, entries.task_count()) {
            return None;
        }
        let top = entries.first().map_or(ROOT, |first| self.steps.branch_of(first.step));
        entries
            .iter()
            .all(|entry| self.steps.branch_of(entry.step) == top)
            .then_some((entries, top))
    }
}

impl<G: Game> Serialize for Tree<G> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serialize_wire(self.to_wire().as_payload(), to)
    }
}

impl<'de, G: Game> Deserialize<'de> for Tree<G> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let _game = bridge::enter_game(catalog::<G>);
        Self::from_wire(SavedTree::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}
