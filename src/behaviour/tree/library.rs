//! Where a tree's name leads: to a registered function, or to what the game's data files define.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use super::compiler::{Compiler, Fault};
use super::{Naming, Tree, split};
use crate::behaviour::engine::Plan;
use crate::kept_name::KeptName;
use crate::mind::StoredTask;
use crate::names::nearest;
use crate::save::{Kind, TypeKey};
use crate::{BoxedTask, Game, RegisteredTask, Registry, RegistryError};

/// Registers a function that builds a tree, so that [`Tree::named`](crate::behaviour::Tree::named)
/// and data files can use it.
///
/// The function takes nothing, and runs once. Its name is the tree's, unless `name = "Patrol"`
/// follows it. `formerly = ["Rounds"]` may follow that, for names that older saves hold. Trees and tasks
/// share one set of names.
///
/// With `parameters` last, the function takes one struct that has serde's traits, and runs for each value of that in
/// use. That needs [`register_data!`](crate::register_data). See [`Tree`](crate::behaviour::Tree) for an example.
#[macro_export]
macro_rules! register_tree {
    ($game:ty, $build:path $(, name = $name:expr)? $(, formerly = [$($former:expr),* $(,)?])? $(,)?) => {
        $crate::__submit!($game, |registry| registry.add_tree(
            [$($name,)? $crate::__private::default_name(::core::stringify!($build))][0],
            &[$($($former),*)?],
            $build,
        ));
    };
    ($game:ty, $build:path $(, name = $name:expr)? $(, formerly = [$($former:expr),* $(,)?])?, parameters $(,)?) => {
        $crate::__submit!($game, |registry| registry.add_tree_with_parameters(
            [$($name,)? $crate::__private::default_name(::core::stringify!($build))][0],
            &[$($($former),*)?],
            $build,
        ));
    };
}

/// Builds a tree from the text of its arguments.
pub(crate) type Build<G> = Box<dyn Fn(&str) -> Result<BoxedTask<G>, String> + Send + Sync>;

/// A tree that a game has registered, and that takes parameters.
pub(super) struct WithParameters<G: Game> {
    build: Build<G>,
    /// Those that agents are running, by their whole names.
    plans: Mutex<BTreeMap<String, Weak<Plan<G>>>>,
}

/// A tree that a game has registered.
struct Registered<G: Game> {
    name: &'static str,
    build: Box<dyn Fn() -> BoxedTask<G> + Send + Sync>,
    written: OnceLock<BoxedTask<G>>,
    /// It has a fault if it uses a tree from a file. Each [`Library`] then has a plan for it.
    plan: OnceLock<Result<Arc<Plan<G>>, Fault>>,
}

/// Finds the trees of the game's data files.
pub(crate) type FindLibrary<G> = for<'a, 'o> fn(&'a <G as Game>::Owner<'o>) -> &'a Library<G>;

/// No tree has this name, so the catalogue keeps a [`FindLibrary`] under it.
const LIBRARY: &str = "";

impl<G: Game> Registry<G> {
    /// Adds a tree, from [`Game::register`]. [`register_tree!`](crate::register_tree) calls this.
    #[track_caller]
    pub fn add_tree<T: RegisteredTask<G>, F: Fn() -> T + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        former_names: &'static [&'static str],
        build: F,
    ) -> &mut Self {
        let build = Box::new(move || BoxedTask::new(build()));
        self.add_registered(TypeKey::of::<F>(name), former_names, build);
        self
    }

    /// To the catalogue it is a task, which takes no parameters and loads as a [`Tree`].
    #[track_caller]
    fn add_registered(
        &mut self,
        key: TypeKey,
        former_names: &'static [&'static str],
        build: Box<dyn Fn() -> BoxedTask<G> + Send + Sync>,
    ) {
        #[derive(serde::Deserialize)]
        struct NoParameters;

        let name = key.name;
        KeptName::define(name);
        self.add_loader(key, former_names, move |source| {
            source.load().map(|NoParameters| StoredTask::new(Tree::<G>::named(name)))
        });
        let tree = Registered { name, build, written: OnceLock::new(), plan: OnceLock::new() };
        self.catalog.extras.insert(name, Box::new(tree));
        Tree::register(self);
    }

    /// `load` reads its arguments, and gives their text, which must have no `@`.
    #[cfg(feature = "data")]
    #[track_caller]
    pub(crate) fn add_built_tree(
        &mut self,
        key: TypeKey,
        former_names: &'static [&'static str],
        load: fn(crate::save::Source<'_, '_>) -> Result<String, crate::SaveError>,
        build: Build<G>,
    ) {
        let name = key.name;
        KeptName::define(name);
        self.add_loader(key, former_names, move |source| {
            Ok(StoredTask::new(Tree::<G>::named(&format!(
                "{name}{}{}",
                super::ARGUMENTS,
                load(source)?
            ))))
        });
        self.catalog
            .extras
            .insert(name, Box::new(WithParameters { build, plans: Mutex::default() }));
        Tree::register(self);
    }

    pub(super) fn with_parameters(&self, name: &str) -> Option<&WithParameters<G>> {
        self.catalog.extras.get(self.catalog.by_name(Kind::Task, name)?.key.name)?.downcast_ref()
    }

    fn plan_for_arguments(
        &self,
        tree: &WithParameters<G>,
        name: &str,
    ) -> Result<Arc<Plan<G>>, String> {
        let plans = || tree.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(plan) = plans().get(name).and_then(Weak::upgrade) {
            return Ok(plan);
        }
        let written = (tree.build)(split(name).1)?;
        let find = |it: &str| if it == name { Some((name, &written)) } else { self.written(it) };
        let plan = Compiler::new(&find, &Cell::new(0)).tree(name, Naming::new(name, None));
        let plan = plan.map_err(|fault| self.explain(&fault, None))?;
        let mut plans = plans();
        if plans.len().is_power_of_two() {
            plans.retain(|_, plan| plan.strong_count() > 0);
        }
        plans.insert(name.to_owned(), Arc::downgrade(&plan));
        Ok(plan)
    }

    #[cfg(feature = "data")]
    pub(crate) fn add_library_of_trees(&mut self, find: FindLibrary<G>) {
        self.catalog.extras.insert(LIBRARY, Box::new(find));
        Tree::register(self);
    }

    /// Builds each registered tree, and says which of them hold themselves, are too large, or use a
    /// tree that does not exist. Otherwise such a tree logs an error and fails when an agent runs it.
    ///
    /// In a game with data files a tree may use one of theirs, so an unknown name is not a fault here.
    pub fn check_trees(&self) -> Result<(), RegistryError> {
        let fault = |name: &str| match self.registered_plan(name)? {
            Ok(_) => None,
            Err(Fault::Unknown(_)) if self.find_library().is_some() => None,
            Err(fault) => Some(format!("tree `{name}`: {}", self.explain(fault, None))),
        };
        RegistryError::check(self.tree_names().filter_map(fault).collect())
    }

    /// The names of the registered trees, sorted. [`task_names`](Self::task_names) has them too.
    pub(crate) fn tree_names(&self) -> impl Iterator<Item = &'static str> {
        self.catalog.extras.keys().copied().filter(|&name| name != LIBRARY && !name.contains('@'))
    }

    fn registered(&self, name: &str) -> Option<&Registered<G>> {
        self.catalog.extras.get(self.catalog.by_name(Kind::Task, name)?.key.name)?.downcast_ref()
    }

    pub(super) fn written(&self, name: &str) -> Option<(&str, &BoxedTask<G>)> {
        let tree = self.registered(name)?;
        Some((tree.name, tree.written.get_or_init(&tree.build)))
    }

    pub(super) fn find_library(&self) -> Option<FindLibrary<G>> {
        self.catalog.extras.get(LIBRARY)?.downcast_ref().copied()
    }

    pub(super) fn registered_plan(&self, name: &str) -> Option<&Result<Arc<Plan<G>>, Fault>> {
        let tree = self.registered(name)?;
        Some(tree.plan.get_or_init(|| {
            let plan = Compiler::new(&|name| self.written(name), &Cell::new(0))
                .tree(tree.name, Naming::new(tree.name, None))?;
            plan.warnings()
                .iter()
                .for_each(|warning| log::warn!("tree `{}`: {warning}", tree.name));
            Ok(plan)
        }))
    }

    /// Today's plan for `name`, or why there is none.
    pub(super) fn plan(&self, name: &str, owner: &G::Owner<'_>) -> Result<Arc<Plan<G>>, String> {
        let registered = self.registered_plan(name);
        if let Some(Ok(plan)) = registered {
            return Ok(plan.clone());
        }
        if let Some(tree) = self.with_parameters(split(name).0) {
            return self.plan_for_arguments(tree, name);
        }
        let library = self.find_library().map(|find| find(owner));
        match (library.and_then(|library| library.plans.get(name)), registered) {
            (Some(plan), _) => plan.clone().map_err(|fault| self.explain(&fault, library)),
            (None, Some(Err(fault))) => Err(self.explain(fault, library)),
            (None, _) => Err(self.explain(&Fault::Unknown(name.to_owned()), library)),
        }
    }

    pub(super) fn explain(&self, fault: &Fault, library: Option<&Library<G>>) -> String {
        let Fault::Unknown(name) = fault else { return fault.to_string() };
        let in_files = library.into_iter().flat_map(|library| library.plans.keys());
        let in_files = in_files.map(String::as_str).filter(|name| !name.contains('@'));
        let known = in_files.chain(self.tree_names().map(|name| name as &str));
        format!(
            "{fault}{}. If it was renamed, give it `formerly = [\"{name}\"]`",
            nearest(name, known)
        )
    }
}

/// The plans that one load of a game's data files gives.
pub(crate) struct Library<G: Game> {
    /// No other load has it.
    pub(super) serial: u64,
    /// Trees under their names and former names, and lists of tasks under names that no tree can have.
    pub(super) plans: BTreeMap<String, Result<Arc<Plan<G>>, Fault>>,
}

impl<G: Game> Default for Library<G> {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { serial: NEXT.fetch_add(1, Ordering::Relaxed), plans: BTreeMap::new() }
    }
}

impl<G: Game> Clone for Library<G> {
    fn clone(&self) -> Self {
        Self { serial: self.serial, plans: self.plans.clone() }
    }
}
