//! Level files: a scene's objects, their archetypes, and triggers.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::accents;
use super::archetype::{chain_from, unknown_archetype};
use super::error::{DataError, Faults, Problem};
use super::names::Names;
use super::node::{MAX_DEPTH, Node, Value};
use super::read::{Objects, Reading};
use super::source::{self, Files, Source};
use crate::scene::{Blueprint, ObjectId, Scene, SceneError, SceneGame};
use crate::trigger::{Trigger, Triggers};

const MAX_OBJECTS: usize = 1_000_000;

/// The objects, object archetypes and triggers of one or more level files, all checked.
///
/// `A` is the triggers' action: the game's own data, or a
/// [`BoxedAction`](crate::trigger::BoxedAction). For files with no objects, `G` can be `()`.
pub struct Level<G: SceneGame, A = ()> {
    archetypes: BTreeMap<String, Blueprint<G>>,
    objects: Vec<Blueprint<G>>,
    triggers: Vec<Trigger<A>>,
    warnings: Vec<Problem>,
}

impl<G: SceneGame, A: DeserializeOwned> Level<G, A> {
    /// Loads a file: JSON if its name ends in `.json`, and otherwise TOML.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, DataError> {
        Self::from_files([path])
    }

    /// Loads several files as one, so that each may use the others' archetypes.
    pub fn from_files(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self, DataError> {
        Self::load(&source::read_all(paths)?)
    }

    /// Loads text that the game has read or built in. `name` stands for a file's name.
    pub fn from_text(name: &str, text: &str) -> Result<Self, DataError> {
        Self::load(&[Source::from_text(name, text)?])
    }

    fn load(sources: &[Source]) -> Result<Self, DataError> {
        let (files, mut faults) = (Files::parse(sources)?, Faults::new());
        files.check_sections(&["archetypes"], &["objects", "triggers"], &mut faults);
        let (written, roots) = (files.archetypes(&mut faults), &files.roots);
        let listed =
            |section| roots.iter().filter_map(move |root| root.get(section)?.items()).flatten();

        let (names, types) = (Names::default(), Objects::of::<G>());
        let mut reading = Reading::new(&names);
        reading.objects = types.as_ref();
        let mut expander =
            Expander { archetypes: &written, reading: &reading, above: Vec::new(), count: 0 };
        let archetypes =
            written.iter().filter_map(|(name, node)| Some((name.clone(), expander.one(node)?)));
        let archetypes = archetypes.collect();
        let objects = expander.siblings(listed("objects"));
        reading.may_lack_keys.set(false);
        let triggers = listed("triggers").filter_map(|node| reading.read(&[node])).collect();

        faults.extend(reading.into_faults());
        if !faults.is_empty() {
            return Err(files.describe(faults));
        }
        Ok(Self { archetypes, objects, triggers, warnings: files.warn(accents::check(roots)) })
    }
}

impl<G: SceneGame, A> Level<G, A> {
    /// Spawns the level's objects under the root, as one batch, and adds its triggers. If the scene
    /// already has one of the names, it does neither.
    pub fn populate(
        &self,
        scene: &mut Scene<G>,
        triggers: &mut Triggers<A>,
    ) -> Result<(), SceneError>
    where
        A: Clone,
    {
        scene.check(&self.objects)?;
        for object in &self.objects {
            scene.build(ObjectId::ROOT, object.clone());
        }
        self.triggers.iter().for_each(|trigger| _ = triggers.arm(trigger.clone()));
        Ok(())
    }

    /// The blueprint of an archetype, to spawn at any time.
    pub fn blueprint(&self, archetype: &str) -> Result<Blueprint<G>, DataError> {
        let unknown = || Problem::new(unknown_archetype(archetype, &self.archetypes));
        Ok(self.archetypes.get(archetype).ok_or_else(unknown)?.clone())
    }

    /// The objects that the files list, for a game that places them itself.
    pub fn objects(&self) -> &[Blueprint<G>] {
        &self.objects
    }

    /// The triggers that the files list.
    pub fn triggers(&self) -> &[Trigger<A>] {
        &self.triggers
    }

    /// What is probably a mistake and did not stop the files from loading. Loading logs it too.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

impl<G: SceneGame, A> fmt::Debug for Level<G, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level")
            .field("archetypes", &self.archetypes.keys())
            .field("objects", &self.objects.len())
            .field("triggers", &self.triggers.len())
            .finish()
    }
}

/// Turns objects as written into blueprints, through `extends` and `children`.
struct Expander<'a, 'r> {
    archetypes: &'a BTreeMap<String, Node>,
    reading: &'a Reading<'r>,
    /// The objects whose children are being expanded, outermost first.
    above: Vec<&'a Node>,
    count: usize,
}

impl<'a> Expander<'a, '_> {
    fn siblings<G: SceneGame>(
        &mut self,
        nodes: impl Iterator<Item = &'a Node>,
    ) -> Vec<Blueprint<G>> {
        let (mut names, mut blueprints) = (HashSet::new(), Vec::new());
        for node in nodes {
            let Some(blueprint) = self.one::<G>(node) else { continue };
            if let Some(name) = blueprint.name.clone().filter(|name| !names.insert(name.clone())) {
                let spot = node.get("name").unwrap_or(node).spot;
                self.reading.report(spot, SceneError::DuplicateName(name));
            }
            blueprints.push(blueprint);
        }
        blueprints
    }

    fn one<G: SceneGame>(&mut self, node: &'a Node) -> Option<Blueprint<G>> {
        self.count += 1;
        if self.count == MAX_OBJECTS + 1 {
            self.reading.report(node.spot, "the level has over 1,000,000 objects");
        }
        if self.count > MAX_OBJECTS || self.reading.is_full() {
            return None;
        }
        if let Some(start) = self.above.iter().position(|&above| std::ptr::eq(above, node)) {
            self.report_cycle(start);
            return None;
        }
        if self.above.len() == MAX_DEPTH {
            self.reading
                .report(node.spot, format_args!("objects are nested more than {MAX_DEPTH} deep"));
            return None;
        }

        let chain = chain_from(node, self.archetypes, self.reading);
        let mut left_out = vec!["extends", "children"];
        // A blueprint has no such key, so it could not suggest it.
        for (key, _) in chain.iter().filter_map(|layer| layer.entries()).flatten() {
            let name = key.text().unwrap_or_default();
            if name != "extends" && strsim::jaro_winkler(name, "extends") > 0.85 {
                let cause = format!("there is no key `{name}` (nearest: `extends`)");
                self.reading.report(key.spot, cause);
                self.reading.may_lack_keys.set(true);
                left_out.push(name);
            }
        }
        let own: Vec<Node> = chain.iter().rev().map(|layer| layer.without(&left_out)).collect();
        let blueprint = self.reading.read::<Blueprint<G>>(&Vec::from_iter(&own));

        self.above.push(node);
        let children = match chain.iter().find_map(|layer| layer.get("children")) {
            Some(Node { value: Value::List(children), .. }) => self.siblings(children.iter()),
            Some(other) => {
                self.reading.report(other.spot, "expected a list of objects, in square brackets");
                Vec::new()
            }
            None => Vec::new(),
        };
        self.above.pop();
        Some(children.into_iter().fold(blueprint?, Blueprint::with_child))
    }

    /// The same report from whichever of its members it was found.
    fn report_cycle(&self, start: usize) {
        let mut links: Vec<&Node> =
            self.above[start..].iter().filter_map(|it| it.get("extends")).collect();
        let first = (0..links.len()).min_by_key(|&at| links[at].spot).unwrap_or(0);
        links.rotate_left(first);
        let names: Vec<&str> =
            links.iter().chain(links.first()).filter_map(|link| link.text()).collect();
        let cause = format!("archetypes hold each other in a cycle: {}", names.join(" holds "));
        self.reading.report(links.first().and_then(|link| link.spot), cause);
    }
}
