//! A scene as a save holds it: a flat list, so that no depth of tree is too deep. These names are
//! part of the save format. Type parameters are borrowed to save and owned to load.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::node::{Fate, Node, Stage};
use super::pool::Pool;
use super::{BoxedObject, ObjectId, Scene, SceneGame};
use crate::generator::Generator;
use crate::ids::{self, Ids};
use crate::time::{Nanos, Speed};

/// Slots that are neither taken nor free have each been used 2^32 times. A save that claims more
/// of them is only asking for memory.
const MOST_RETIRED: usize = 1 << 12;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Scene")]
enum SavedScene<O, P, K> {
    V1 {
        clock: Nanos,
        speed: Speed,
        slots: u32,
        free: Vec<u64>,
        objects: Vec<O>,
        pools: P,
    },
    /// Written only by a scene whose generator has been used or seeded, or which keeps objects.
    V2 {
        clock: Nanos,
        speed: Speed,
        slots: u32,
        free: Vec<u64>,
        objects: Vec<O>,
        pools: P,
        rng: Generator,
        kept: K,
    },
}

impl<G: SceneGame> Serialize for Scene<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.in_hook.is_some() {
            return Err(ser::Error::custom("a scene cannot be saved from one of its own hooks"));
        }
        let ids =
            self.branch(ObjectId::ROOT).skip(1).chain(self.branch(ObjectId::DETACHED).skip(1));
        let objects = ids.filter_map(|id| self.node(id)).collect();
        let &Self { now: clock, ref pools, ref rng, ref kept, .. } = self;
        let speed = self.node(ObjectId::ROOT).map(|root| root.settings.speed).unwrap_or_default();
        let (slots, free) = (self.nodes.len() as u32, self.ids.free().to_vec());
        let saved = if *rng == Generator::new(0) && kept.is_empty() {
            SavedScene::V1 { clock, speed, slots, free, objects, pools }
        } else {
            SavedScene::V2 { clock, speed, slots, free, objects, pools, rng: rng.clone(), kept }
        };
        saved.serialize(serializer)
    }
}

impl<'de, G: SceneGame> Deserialize<'de> for Scene<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(SavedScene::deserialize(deserializer)?)
            .map_err(|fault| de::Error::custom(format_args!("no scene can be so: {fault}")))
    }
}

type Loaded<G> =
    SavedScene<Node<G>, BTreeMap<String, Pool<G>>, BTreeMap<ObjectId, Option<BoxedObject<G>>>>;

fn restore<G: SceneGame>(saved: Loaded<G>) -> Result<Scene<G>, String> {
    let (mut scene, speed, slots, free, objects) = match saved {
        SavedScene::V1 { clock, speed, slots, free, objects, pools } => {
            (Scene { now: clock, pools, ..Scene::new() }, speed, slots, free, objects)
        }
        SavedScene::V2 { clock, speed, slots, free, objects, pools, rng, kept } => {
            (Scene { now: clock, pools, rng, kept, ..Scene::new() }, speed, slots, free, objects)
        }
    };
    let slots = slots as usize;
    if !(2..=objects.len() + free.len() + MOST_RETIRED).contains(&slots) {
        return Err(format!("it has {slots} slots for {} objects", objects.len()));
    }
    scene.nodes.resize_with(slots, || None);
    scene.change(ObjectId::ROOT, |root| (root.settings.speed, root.derived.speed) = (speed, speed));

    for node in objects {
        let Node { id, parent, ref name, life, .. } = node;
        let is_vacant = scene.nodes.get(id.slot()).is_some_and(Option::is_none);
        if !is_vacant || ids::generation(id.0) == ids::RESERVED_GENERATION {
            return Err(format!("`{name}` cannot have the id {id}"));
        }
        if scene.names.contains_key(name) {
            return Err(format!("two objects are called `{name}`"));
        }
        let outlives =
            |parent: &Node<G>| parent.life.fate != Fate::Lives && life.fate == Fate::Lives;
        if scene.node(parent).is_none_or(outlives) {
            return Err(format!("`{name}` cannot have the parent {parent}"));
        }
        scene.insert_node(node);
        scene.unsettled.extend(life.is_unsettled.then_some(id));
        if life.stage >= Stage::Dormant {
            scene.ask_for_assets(id);
        }
    }
    for (&id, object) in &scene.kept {
        let has_gone = scene.node(id).is_none();
        if scene.living(id).is_some() || has_gone != object.is_some() {
            return Err(format!("{id} cannot be among the despawned objects that it keeps"));
        }
    }
    // A patch may have taken away the assets that an object was waiting for.
    let is_stalled = |node: &&Node<G>| {
        let is_due = scene.can_begin(node) && scene.living(node.parent).is_some();
        !node.life.is_unsettled && (is_due || scene.is_top_of_doomed(node.id))
    };
    scene.stalled = scene.nodes.iter().flatten().filter(is_stalled).map(|node| node.id).collect();
    scene.ids = Ids::restore(slots, free, |slot| scene.nodes[slot].is_some())?;
    Ok(scene)
}
