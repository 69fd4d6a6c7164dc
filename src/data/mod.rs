//! Archetypes, states, trees and levels that designers write in TOML, or tools in JSON. It needs the `data`
//! feature, which is on by default.
//!
//! ```
//! use npc_mind::data::Definitions;
//! use npc_mind::{prelude::*, register_data};
//! # use std::time::Duration;
//!
//! struct Farm;
//! impl Game for Farm {
//!     type Owner<'a> = &'a Definitions<Farm>;
//!     type Memory = ();
//!     type Event = ();
//! }
//! register_data!(Farm, |owner| owner);
//!
//! let definitions = Definitions::<Farm>::from_text("farm.toml", r#"
//!     archetypes.hen.state = "Peck"
//!     states.Peck.rules = [{ after = "2s", switch = "Roost" }]
//!     states.Roost.tasks.action = [{ Wait = "8h" }]
//! "#)?;
//! let mut hen = definitions.mind("hen", 42)?;
//! (0..3).for_each(|_| hen.think(&mut &definitions, Duration::from_secs(1)));
//! assert_eq!(hen.state_name(), Some("Roost"));
//! # Ok::<(), npc_mind::data::DataError>(())
//! ```

mod accents;
mod archetype;
mod capture;
mod check;
mod dead_rules;
mod duration;
mod error;
mod excerpt;
mod expand;
mod json;
mod level;
mod lists;
mod mermaid;
mod names;
mod nesting;
mod node;
mod read;
mod schema;
mod script;
mod source;
mod standing;
mod state;
mod toml;
mod trees;
mod types;
mod unreached;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use archetype::Archetypes;
pub use check::Report;
use error::Faults;
pub use error::{DataError, Problem};
use expand::{Expanded, ExpandedState, GameTypes};
pub use level::Level;
use names::Names;
use read::Reading;
use script::Script;
pub use source::MAX_FILE_BYTES;
use source::{Files, Source};
use standing::{Layout, Retired};
pub use state::{DataGame, DataState};
use xxhash_rust::xxh64::xxh64;

use crate::behaviour::tree::Library;
use crate::kept_name::KeptName;
use crate::save::Kind;
use crate::{BoxedState, Game, Mind, Registry};

/// The archetypes, data states and trees of one or more files, all checked.
///
/// They are no part of a save: a game loads them at start-up, as it does its code.
pub struct Definitions<G: Game> {
    sources: Vec<Source>,
    names: Names,
    archetypes: Archetypes,
    scripts: BTreeMap<String, Arc<Script<G>>>,
    library: Library<G>,
    warnings: Vec<Problem>,
    /// By the name of a state.
    retired: BTreeMap<String, Vec<Retired>>,
}

impl<G: Game> Definitions<G> {
    /// Loads a file: JSON if its name ends in `.json`, and otherwise TOML.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, DataError> {
        Self::from_files([path])
    }

    /// Loads several files as one, so that each may use what the others define.
    pub fn from_files(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self, DataError> {
        Self::load(source::read_all(paths)?)
    }

    /// Loads text that the game has read or built in. `name` stands for a file's name.
    pub fn from_text(name: &str, text: &str) -> Result<Self, DataError> {
        Self::load(vec![Source::from_text(name, text)?])
    }

    /// Reads the files again, and says whether they have changed. After an error, nothing has.
    ///
    /// Call it between frames. An edit reaches each agent in a data state or a tree within a second
    /// of its own time: see [`DataState`] and [`Tree`](crate::behaviour::Tree). An edit to an archetype holds for minds made from now on.
    pub fn reload(&mut self) -> Result<bool, DataError> {
        let paths: Vec<&Path> = self.sources.iter().filter_map(|it| it.path.as_deref()).collect();
        if paths.is_empty() {
            return Ok(false);
        }
        self.take_up(source::read_all(paths)?)
    }

    /// Like [`reload`](Self::reload), from the names and bytes of files that an engine has read. To load such files for the first
    /// time, call it on `Definitions::default()`.
    pub fn reload_from<'a>(
        &mut self,
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<bool, DataError> {
        self.take_up(source::decode_all(files)?)
    }

    fn take_up(&mut self, sources: Vec<Source>) -> Result<bool, DataError> {
        let has_changed = sources != self.sources;
        if has_changed {
            let mut edited = Self::load(sources)?;
            standing::retire(self, &mut edited);
            *self = edited;
        }
        Ok(has_changed)
    }

    /// A new mind with an archetype's memory and first state. It shares nothing with any other.
    pub fn mind(&self, archetype: &str, seed: u64) -> Result<Mind<G>, DataError> {
        let mut mind = Mind::new(self.first_state(archetype)?, seed);
        *mind.memory_mut() = self.memory(archetype)?;
        Ok(mind)
    }

    /// An archetype's memory alone, as for passing its edited values on to living agents.
    pub fn memory(&self, archetype: &str) -> Result<G::Memory, DataError> {
        let default = self.archetypes.default_memory.as_ref();
        Ok(self.archetypes.build(archetype, "memory", default, &self.names)?.unwrap_or_default())
    }

    /// An archetype's first state alone.
    pub fn first_state(&self, archetype: &str) -> Result<BoxedState<G>, DataError> {
        self.archetypes.build(archetype, "state", None, &self.names)?.ok_or_else(|| {
            Problem::new(format!("the archetype `{archetype}` has no `state` to start in")).into()
        })
    }

    /// The names of the archetypes, sorted.
    pub fn archetype_names(&self) -> impl Iterator<Item = &str> {
        self.archetypes.written.keys().map(String::as_str)
    }

    /// The names of the data states, sorted.
    pub fn state_names(&self) -> impl Iterator<Item = &str> {
        self.scripts.keys().map(String::as_str)
    }

    /// The names of the trees that the files define, sorted.
    pub fn tree_names(&self) -> impl Iterator<Item = &str> {
        let current = self.names.trees.iter().filter(|(name, key)| key.text() == Some(name));
        current.map(|(name, _)| name.as_str())
    }

    /// What is probably a mistake and did not stop the files from loading, such as a `finished` rule
    /// that can never fire. Loading logs each of them too.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Checks everything, and gives all that is wrong at once.
    fn load(sources: Vec<Source>) -> Result<Self, DataError> {
        let mut names = Names::of::<G>().map_err(Problem::new)?;
        let (files, mut faults) = (Files::parse(&sources)?, Faults::new());
        files.check_sections(&["archetypes", "states", "trees"], &[], &mut faults);
        let archetypes = files.archetypes(&mut faults);
        let states = files.gather("states", &mut faults);
        let trees = files.gather("trees", &mut faults);

        for (what, written) in [("data states", &states), ("the trees of files", &trees)] {
            if let Some((key, _)) =
                written.values().next().filter(|_| !names.has(Kind::State, state::NAME))
            {
                let cause =
                    format!("this game cannot run {what} until its code has a `register_data!`");
                return Err(files.describe(vec![(key.spot, cause)]));
            }
        }
        if !names.has(Kind::Condition, state::IN_BAND) {
            let cause = "this needs the game's `register_data!` to say where its `alertness` is";
            let uses = states.values().filter_map(|(_, script)| script.get("alertness"));
            faults.extend(uses.map(|node| (node.spot, cause.to_owned())));
        }
        names.define(Kind::State, &states, &mut faults);
        names.define(Kind::Task, &trees, &mut faults);
        trees.keys().for_each(|name| KeptName::define(name));

        let registry = Registry::get().map_err(Problem::new)?;
        let expanded = if names.has(Kind::State, state::NAME) {
            expand::expand(&GameTypes::of::<G>(registry), &names, &states, &trees, &archetypes)
        } else {
            Expanded { archetypes, ..Expanded::default() }
        };
        faults.extend(expanded.faults);
        if expanded.is_cut_short {
            return Err(files.describe(faults));
        }

        let reading = Reading::new(&names);
        let mut read = Vec::new();
        for ExpandedState { name, definition, names } in &expanded.states {
            let Some(mut script) = reading.read::<Script<G>>(&[definition]) else { continue };
            let written =
                definition.get("rules").and_then(|rules| rules.items()).unwrap_or_default();
            script
                .rules
                .iter_mut()
                .zip(written)
                .for_each(|(rule, node)| rule.origin = files.origin(node));
            let names = names
                .as_ref()
                .and_then(|it| Some((reading.read(&[it])?, xxh64(it.canonical().as_bytes(), 0))));
            read.push((
                Script { name: name.clone(), layout: Layout::of(definition), names, ..script },
                definition,
            ));
        }
        let trees = trees::read(&expanded.trees, &reading);
        let archetypes = Archetypes::check::<G>(expanded.archetypes, &reading);
        // What expanding has found fault with is no easier to read.
        let known = BTreeSet::from_iter(faults.iter().filter_map(|&(spot, _)| spot));
        faults.extend(
            reading
                .into_faults()
                .into_iter()
                .filter(|(spot, _)| !spot.is_some_and(|it| known.contains(&it))),
        );
        if !faults.is_empty() {
            return Err(files.describe(faults));
        }

        let mut warnings = accents::check(archetypes.default_memory.iter().chain(&files.roots));
        warnings.extend(expanded.warnings);
        // A parent in Rust that needs parameters cannot be built, which is no fault.
        nesting::link(&mut read, |name| Reading::new(&names).read(&[name]), &mut faults);
        let library = trees::compile(registry, &trees, &mut read, &mut faults, &mut warnings);
        if faults.is_empty() {
            faults.extend(expanded.cycle);
        }
        if !faults.is_empty() {
            return Err(files.describe(faults));
        }
        dead_rules::check(&read, &mut warnings);
        let warnings = files.warn(warnings);

        let mut scripts = BTreeMap::new();
        for (script, _) in read {
            standing::remember(&script.name, script.layout.fingerprint, script.filled());
            scripts.insert(script.name.clone(), Arc::new(script));
        }
        Ok(Self {
            sources,
            names,
            archetypes,
            scripts,
            library,
            warnings,
            retired: BTreeMap::new(),
        })
    }

    /// The data state that has this name, or had it once.
    fn script(&self, name: &str) -> Option<&Arc<Script<G>>> {
        let renamed = || self.scripts.get(self.names.data_states.get(name)?.text()?);
        self.scripts.get(name).or_else(renamed)
    }
}

/// None at all.
impl<G: Game> Default for Definitions<G> {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            names: Names::default(),
            archetypes: Archetypes::default(),
            scripts: BTreeMap::new(),
            library: Library::default(),
            warnings: Vec::new(),
            retired: BTreeMap::new(),
        }
    }
}

impl<G: Game> Clone for Definitions<G> {
    fn clone(&self) -> Self {
        Self {
            sources: self.sources.clone(),
            names: self.names.clone(),
            archetypes: self.archetypes.clone(),
            scripts: self.scripts.clone(),
            library: self.library.clone(),
            warnings: self.warnings.clone(),
            retired: self.retired.clone(),
        }
    }
}

impl<G: Game> fmt::Debug for Definitions<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definitions")
            .field("archetypes", &self.archetype_names().collect::<Vec<_>>())
            .field("states", &self.state_names().collect::<Vec<_>>())
            .finish()
    }
}
