//! A pausable tree of logic objects: doors, spawners, a HUD, a district full of guards.
//!
//! ```
//! use npc_mind::register_object;
//! use npc_mind::scene::{Blueprint, Object, ObjectContext, Scene, SceneGame};
//! # use serde::{Deserialize, Serialize};
//! # use std::time::Duration;
//!
//! struct Village;
//! impl SceneGame for Village {
//!     type World<'a> = u32; // what the game lends for one update: here, a count of chimes
//! }
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Bell;
//! register_object!(Village, Bell);
//!
//! impl Object<Village> for Bell {
//!     fn update(&mut self, cx: &mut ObjectContext<Village>) {
//!         *cx.world += 1;
//!     }
//! }
//!
//! let (mut scene, mut chimes, second) = (Scene::new(), 0, Duration::from_secs(1));
//! scene.spawn(Blueprint::new(Bell).with_name("bell").with_interval(second * 2))?;
//! (0..5).for_each(|_| _ = scene.update(&mut chimes, second));
//! assert_eq!(chimes, 2);
//! # Ok::<(), npc_mind::scene::SceneError>(())
//! ```

mod assets;
mod blueprint;
mod error;
mod file_loader;
mod life_cycle;
mod lookup;
mod node;
mod object;
mod order;
mod pool;
mod recording;
mod saved;
mod structure;
mod update;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::time::Duration;

use assets::Assets;
pub use assets::{AssetError, Loader, Progress};
pub use blueprint::Blueprint;
pub use error::SceneError;
pub use file_loader::FileLoader;
pub use lookup::{ObjectId, ObjectKey};
use node::Node;
pub use object::{BoxedObject, Folder, Object, ObjectContext, RegisteredObject, SceneGame};
use order::Order;
use pool::Pool;
pub use update::Report;

use crate::generator::Generator;
use crate::ids::Ids;
use crate::time::Nanos;

/// A tree of [`Object`]s under a root that does nothing.
///
/// A change takes effect at once, from the host or from a hook. The hooks that it calls for, and
/// any despawning, wait for a **safe point**: the start or the end of an
/// [`update`](Self::update), or [`settle`](Self::settle). Store it with [`save`](crate::save).
pub struct Scene<G: SceneGame> {
    now: Nanos,
    ids: Ids,
    /// By slot. The first two are the root, and the hidden parent of detached branches.
    nodes: Vec<Option<Node<G>>>,
    order: Order,
    /// Its order is never read.
    names: HashMap<String, ObjectId>,
    pools: BTreeMap<String, Pool<G>>,
    /// The objects to hand back when despawned. Each is `None` until its last hook has run.
    kept: BTreeMap<ObjectId, Option<BoxedObject<G>>>,
    /// A hook borrows the whole scene, so it draws from a copy, which then replaces this.
    rng: Generator,
    assets: Assets,
    /// Objects that may have a hook due at the next safe point.
    unsettled: Vec<ObjectId>,
    /// Branches that a restore found nothing would wake. A restore changes nothing that is saved,
    /// so they become unsettled at the next safe point.
    stalled: Vec<ObjectId>,
    /// Objects that may run in the next update, and those that will later.
    due: Vec<ObjectId>,
    alarms: BTreeSet<(Nanos, ObjectId)>,
    /// The object whose hook is running.
    in_hook: Option<ObjectId>,
    recording: Option<Box<recording::Recording>>,
}

impl<G: SceneGame> Scene<G> {
    /// A scene with only its root.
    pub fn new() -> Self {
        let mut ids = Ids::default();
        let roots = [(); 2].map(|()| Some(Node::root(ObjectId(ids.take()))));
        Self {
            now: Nanos::ZERO,
            ids,
            nodes: roots.into(),
            order: Order::new(),
            names: HashMap::new(),
            pools: BTreeMap::new(),
            kept: BTreeMap::new(),
            rng: Generator::new(0),
            assets: Assets::default(),
            unsettled: Vec::new(),
            stalled: Vec::new(),
            due: Vec::new(),
            alarms: BTreeSet::new(),
            in_hook: None,
            recording: None,
        }
    }

    /// Seeds the generator that objects draw from as [`cx.rng`](ObjectContext::rng). Without this,
    /// the seed is 0.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { rng: Generator::new(seed), ..self }
    }

    /// The scene's clock: the sum of the `dt` of every update so far, paused or not.
    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// How many objects there are, detached ones included and the root not.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is only the root.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    fn node(&self, id: ObjectId) -> Option<&Node<G>> {
        self.nodes.get(id.slot())?.as_ref().filter(|node| node.id == id)
    }

    fn node_mut(&mut self, id: ObjectId) -> Option<&mut Node<G>> {
        self.nodes.get_mut(id.slot())?.as_mut().filter(|node| node.id == id)
    }

    /// An object and all beneath it, in preorder.
    fn branch(&self, top: ObjectId) -> impl Iterator<Item = ObjectId> {
        let slots = self.node(top).into_iter().flat_map(move |_| self.order.branch(top.slot()));
        slots.filter_map(|slot| Some(self.nodes[slot].as_ref()?.id))
    }
}

impl<G: SceneGame> Default for Scene<G> {
    fn default() -> Self {
        Self::new()
    }
}

/// A clone that a hook makes has a [`Folder`] in place of that hook's object.
impl<G: SceneGame> Clone for Scene<G> {
    fn clone(&self) -> Self {
        let mut clone = Self {
            ids: self.ids.clone(),
            nodes: self.nodes.clone(),
            order: self.order.clone(),
            names: self.names.clone(),
            pools: self.pools.clone(),
            kept: self.kept.clone(),
            rng: self.rng.clone(),
            assets: self.assets.clone(),
            unsettled: self.unsettled.clone(),
            stalled: self.stalled.clone(),
            due: self.due.clone(),
            alarms: self.alarms.clone(),
            in_hook: None,
            recording: None,
            ..*self
        };
        if self.in_hook.is_some() {
            clone.unsettle_branch(ObjectId::ROOT);
            clone.unsettle_branch(ObjectId::DETACHED);
            // An object that is in its `after_despawn` is neither in the tree nor kept yet.
            for (_, object) in clone.kept.iter_mut().filter(|(id, _)| self.node(**id).is_none()) {
                object.get_or_insert_with(|| BoxedObject::new(Folder));
            }
        }
        clone
    }
}

impl<G: SceneGame> fmt::Debug for Scene<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("len", &self.len())
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
