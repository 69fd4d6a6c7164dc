//! Compiling what one load of a game's data files defines: trees, and the states' lists of tasks.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::compiler::Compiler;
use super::{Key, Library, Naming, Tree};
use crate::behaviour::engine::{Plan, ROOT};
use crate::save::Kind;
use crate::{BoxedTask, Game, Registry};

/// In all the plans of one load. Trees that use each other can multiply a small file.
const MOST_STEPS: usize = 1 << 20;

pub(crate) struct LibraryBuilder<'a, G: Game> {
    registry: &'a Registry<G>,
    /// By today's name and by each former one: today's name, and the tree.
    written: BTreeMap<&'a str, (&'a str, &'a BoxedTask<G>)>,
    library: Library<G>,
    /// How many steps have come from named trees.
    steps: Cell<usize>,
}

/// A list of tasks, compiled.
pub(crate) struct ListPlan<G: Game> {
    plan: Arc<Plan<G>>,
    /// What to queue for each entry.
    pub(crate) entries: Vec<BoxedTask<G>>,
}

impl<'a, G: Game> LibraryBuilder<'a, G> {
    pub(crate) fn new(
        registry: &'a Registry<G>,
        written: BTreeMap<&'a str, (&'a str, &'a BoxedTask<G>)>,
    ) -> Self {
        Self { registry, written, library: Library::default(), steps: Cell::new(0) }
    }

    /// Gives its warnings, or why it cannot run.
    pub(crate) fn add_tree(
        &mut self,
        name: &str,
        former_names: &[String],
    ) -> Result<Vec<String>, String> {
        Ok(self.add(name, former_names, None)?.warnings())
    }

    /// Gives its warnings too.
    pub(crate) fn add_list(
        &mut self,
        name: &str,
        former_names: &[String],
        tasks: &[BoxedTask<G>],
    ) -> Result<(ListPlan<G>, Vec<String>), String> {
        let plan = self.add(name, former_names, Some(tasks))?;
        // A game's own task stays as it is, so that the game can find it in its queue by its type.
        let entry = |(top, task): (_, &BoxedTask<G>)| match task.composed() {
            Some(_) => BoxedTask::new(Tree::branch(&plan, top)),
            None => task.clone(),
        };
        let (entries, warnings) =
            (plan.steps.children(ROOT).zip(tasks).map(entry).collect(), plan.warnings());
        Ok((ListPlan { plan, entries }, warnings))
    }

    fn add(
        &mut self,
        name: &str,
        former_names: &[String],
        list: Option<&[BoxedTask<G>]>,
    ) -> Result<Arc<Plan<G>>, String> {
        let find =
            |name: &str| self.written.get(name).copied().or_else(|| self.registry.written(name));
        let naming =
            Naming::new(name, self.registry.find_library().map(|find| (find, self.library.serial)));
        let compiler = Compiler::new(&find, &self.steps);
        let plan = match list {
            Some(tasks) => compiler.list(tasks, naming),
            None => compiler.tree(name, naming),
        };
        for name in former_names.iter().map(String::as_str).chain([name]) {
            self.library.plans.insert(name.to_owned(), plan.clone());
        }
        let plan = plan.map_err(|fault| self.registry.explain(&fault, Some(&self.library)))?;
        if self.is_full() {
            return Err(format!(
                "the files' trees have over {MOST_STEPS} steps in all, counting each use of one"
            ));
        }
        Ok(plan)
    }

    /// Whether any more would be refused. The one that has filled it has given an error.
    pub(crate) fn is_full(&self) -> bool {
        self.steps.get() > MOST_STEPS
    }

    /// Adds the registered trees that use those of files. One that these files leave without a
    /// tree may be meant for other files, so it fails only if an agent runs it.
    pub(crate) fn finish(mut self) -> Library<G> {
        let registry = self.registry;
        for name in registry
            .tree_names()
            .filter(|name| matches!(registry.registered_plan(name), Some(Err(_))))
        {
            let renames = registry.catalog.renames(Kind::Task).filter(|&(_, today)| today == name);
            let _ =
                self.add(name, &Vec::from_iter(renames.map(|(former, _)| former.to_owned())), None);
        }
        self.library
    }
}

impl<G: Game> ListPlan<G> {
    /// Changes with any edit, to a tree that it uses too.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.plan.identities().fingerprint
    }

    /// What each entry is known by.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        self.plan.steps.children(ROOT).map(|top| self.plan.identities().key(top))
    }

    /// What the entry that an older list knew by `key` is known by now, if its task has been renamed.
    pub(crate) fn key_today(&self, key: Key) -> Key {
        self.plan.identities().key_today(key)
    }

    /// The position of the entry that `tree` would go on in.
    pub(crate) fn position_of(&self, tree: &Tree<G>) -> Option<usize> {
        let top = tree.top_in(&self.plan)?;
        self.plan.steps.children(ROOT).position(|entry| entry == top)
    }
}
