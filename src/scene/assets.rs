//! Waiting for what objects need. None of this is saved: a restore asks again.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt;
use std::task::Poll;

use super::{ObjectId, ObjectKey, Report, Scene, SceneError, SceneGame};

/// What loads assets for a scene. The host keeps it in its world, where objects find what it has
/// loaded, and points to it in [`SceneGame::loader`].
pub trait Loader {
    /// Starts loading `asset` unless it has, and says how that stands, with the cause of a failure.
    ///
    /// The scene asks at each safe point until it is ready, and again when another object needs it.
    fn load(&mut self, asset: &str) -> Poll<Result<(), Box<dyn Error + Send + Sync>>>;
}

/// An asset that failed to load. The object does not run: despawn it, or
/// [try again](Scene::retry_assets).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetError {
    /// The name of the object that needs it, or `None` if it was only preloaded.
    pub object: Option<String>,
    /// The asset.
    pub asset: String,
    /// What the loader said.
    pub cause: String,
}

impl fmt::Display for AssetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the asset `{}`", self.asset)?;
        self.object.iter().try_for_each(|object| write!(f, " of the object `{object}`"))?;
        write!(f, " failed to load: {}", self.cause)
    }
}

impl Error for AssetError {}

/// How far the assets have got that were asked for since none was last loading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many have loaded.
    pub loaded: usize,
    /// How many have failed.
    pub failed: usize,
    /// How many there are.
    pub total: usize,
}

impl Progress {
    /// Whether none is still loading.
    pub fn is_done(self) -> bool {
        self.loaded + self.failed == self.total
    }
}

#[derive(Clone, Default)]
pub(super) struct Assets {
    /// Each asset that is loading, with the objects that wait for it.
    waiting: BTreeMap<String, Vec<ObjectId>>,
    /// Those of them that the loader has not heard of yet.
    new: Vec<String>,
    /// What each object has failed to get.
    pub(super) failed: BTreeMap<ObjectId, Vec<String>>,
    /// Those that objects had before a restore. No hook runs until they are back, or have failed.
    pub(super) restoring: BTreeSet<String>,
    progress: Progress,
}

impl Assets {
    fn request(&mut self, asset: String, object: Option<ObjectId>) {
        if self.waiting.is_empty() {
            self.progress = Progress::default();
        }
        let waiting = self.waiting.entry(asset).or_insert_with_key(|asset| {
            self.progress.total += 1;
            self.new.push(asset.clone());
            Vec::new()
        });
        waiting.extend(object);
    }
}

/// Assets.
impl<G: SceneGame> Scene<G> {
    /// Asks for assets ahead of the objects that will need them. Call [`settle`](Self::settle) or
    /// [`update`](Self::update) until [`progress`](Self::progress) is done.
    pub fn preload(&mut self, assets: impl IntoIterator<Item: Into<String>>) {
        assets.into_iter().for_each(|asset| self.assets.request(asset.into(), None));
    }

    /// How loading stands, for objects and preloads alike.
    pub fn progress(&self) -> Progress {
        self.assets.progress
    }

    /// Asks again for the assets that an object has failed to get.
    pub fn retry_assets(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        let id = self.require(&object)?.id;
        for asset in self.assets.failed.remove(&id).unwrap_or_default() {
            self.assets.request(asset, Some(id));
        }
        Ok(())
    }

    pub(super) fn ask_for_assets(&mut self, id: ObjectId) {
        let needs = self.node(id).map(|node| node.object.0.needs()).unwrap_or_default();
        self.change(id, |node| {
            (node.derived.has_asked, node.derived.missing_assets) = (true, needs.len())
        });
        if self.has_begun(id) == Some(true) {
            self.assets.restoring.extend(needs.iter().cloned());
        }
        needs.into_iter().for_each(|asset| self.assets.request(asset, Some(id)));
    }

    pub(super) fn poll_assets(&mut self, world: &mut G::World<'_>, report: &mut Report) {
        self.assets.new = self.assets.waiting.keys().cloned().collect();
        self.poll_new_assets(world, report);
    }

    pub(super) fn poll_new_assets(&mut self, world: &mut G::World<'_>, report: &mut Report) {
        for asset in std::mem::take(&mut self.assets.new) {
            let no_loader = || Poll::Ready(Err("the game has no `SceneGame::loader`".into()));
            let polled = G::loader(world).map_or_else(no_loader, |loader| loader.load(&asset));
            let Poll::Ready(result) = polled else { continue };
            self.assets.restoring.remove(&asset);
            let objects = self.assets.waiting.remove(&asset).unwrap_or_default();
            match result {
                Ok(()) => self.asset_loaded(objects),
                Err(error) => {
                    let cause = error.to_string();
                    self.asset_failed(objects, AssetError { object: None, asset, cause }, report)
                }
            }
        }
    }

    fn asset_loaded(&mut self, objects: Vec<ObjectId>) {
        self.assets.progress.loaded += 1;
        for id in objects {
            self.change(id, |node| node.derived.missing_assets -= 1);
            // One under a parent that has not begun is seen to with that parent's branch.
            if self.node(id).is_some_and(|node| self.can_begin(node)) {
                self.unsettle_branch(id);
            }
        }
    }

    fn asset_failed(&mut self, mut objects: Vec<ObjectId>, error: AssetError, report: &mut Report) {
        self.assets.progress.failed += 1;
        objects.retain(|&id| self.node(id).is_some());
        let start = report.failed.len();
        report.failed.extend(objects.is_empty().then(|| error.clone()));
        for id in objects {
            self.assets.failed.entry(id).or_default().push(error.asset.clone());
            let object = self.name(id).map(String::from);
            report.failed.push(AssetError { object, ..error.clone() });
        }
        report.failed[start..].iter().for_each(|error| log::error!("{error}"));
    }
}
