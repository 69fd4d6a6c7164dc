//! The traits of a scene's game and of its objects, and the box that holds an object of any type.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Loader, ObjectId, Scene};
use crate::generator::Generator;
use crate::registry::{Registry, describe};
use crate::save::record::RegistryError;
use crate::save::{CatalogOf, Contents, Kind, Record, TypeKey, Versions, serde_as_record};
use crate::time::Nanos;

/// A game that has scenes. Implement it on an empty struct, which may be its `Game` too.
pub trait SceneGame: Sized + 'static {
    /// What the host lends to objects for one update. It may borrow for `'a`.
    type World<'a>: ?Sized;

    /// What loads the assets that objects declare. With none, such an object gets an error.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn loader<'a>(world: &'a mut Self::World<'_>) -> Option<&'a mut dyn Loader> {
        None
    }

    /// Adds objects by hand, where `inventory` cannot run or no macro registers them.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn register(registry: &mut Registry<BoxedObject<Self>>) {}
}

/// The game of a level file that has no objects.
impl SceneGame for () {
    type World<'a> = ();
}

/// A piece of a game's logic that lives in a [`Scene`]. All of its fields are saved.
///
/// Every hook is optional, and they are listed here in the order of its life. Register it with
/// [`register_object!`](crate::register_object).
#[expect(unused_variables, reason = "the names show in the docs")]
pub trait Object<G: SceneGame>:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Whether objects of this type get [`update`](Self::update) unless told otherwise.
    const UPDATES: bool = true;

    /// Whether objects of this type get no [`update`](Self::update) until they have had
    /// [`after_begin_play`](Self::after_begin_play). Their interval and first `dt` then count from
    /// that hook. Their clock and lifetime run from `begin_play` either way.
    const WAITS_FOR_CHILDREN: bool = false;

    /// Runs at the first safe point after it joins the tree, unless deferred, and after its
    /// parent's. The children of its blueprint are there already. Exactly one
    /// [`before_despawn`](Self::before_despawn) will follow, across saves too.
    fn init(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs once every object that joined with it has had `init`, and so has every object that
    /// those hooks spawned in turn.
    fn after_init(&mut self, cx: &mut ObjectContext<G>) {}

    /// What must have loaded before it runs. It is asked after `after_init`, and on each restore.
    fn assets(&self) -> Vec<String> {
        Vec::new()
    }

    /// Runs once its assets have loaded and its parent has begun. Its own time starts here.
    fn begin_play(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs once, when it and all of its children have begun.
    fn after_begin_play(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs in an update, once its interval has passed since it last did.
    fn update(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs at the first safe point at which it has begun and is paused, by itself or from above.
    fn on_pause(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs at the first safe point after `on_pause` at which it is not paused.
    fn on_resume(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs when a child has been spawned or moved under it, and both have had `after_init`.
    fn on_child_added(&mut self, cx: &mut ObjectContext<G>, child: ObjectId) {}

    /// Runs when a child that it has heard of is moved, detached or despawned.
    fn on_child_removed(&mut self, cx: &mut ObjectContext<G>, child: ObjectId) {}

    /// Runs in the update in which its lifetime ends, after its own `update`. It is then despawned,
    /// unless this gives it a new lifetime.
    fn on_expired(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs before its children's, while its whole branch is still in the scene.
    fn before_despawn(&mut self, cx: &mut ObjectContext<G>) {}

    /// Runs after its children's, when it has left the scene and its name is free.
    fn after_despawn(&mut self, cx: &mut ObjectContext<G>) {}

    /// Makes it as good as new, when it goes back to its pool.
    fn reset(&mut self, prototype: &Self) {
        self.clone_from(prototype);
    }
}

/// What an object can see and do in its hooks.
pub struct ObjectContext<'a, 'w, G: SceneGame> {
    /// What the host lent for this update.
    pub world: &'a mut G::World<'w>,
    /// The whole scene, to look up, spawn, pause or despawn anything. Only [`Scene::get`] misses
    /// this object, which is `self`.
    pub scene: &'a mut Scene<G>,
    /// The scene's random numbers, which all of its objects share and which are saved with it.
    /// [`Scene::with_seed`] seeds them.
    pub rng: &'a mut Generator,
    pub(super) id: ObjectId,
    pub(super) dt: Nanos,
    pub(super) age: Nanos,
}

impl<G: SceneGame> ObjectContext<'_, '_, G> {
    /// This object's id.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// In `update`, its own time since it last ran or began play. In other hooks it is zero.
    pub fn dt(&self) -> Duration {
        self.dt.into()
    }

    /// Its own clock: the time since it began play, as scaled, and less its pauses.
    pub fn now(&self) -> Duration {
        self.age.into()
    }
}

impl<G: SceneGame> fmt::Debug for ObjectContext<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObjectContext").field("id", &self.id).finish_non_exhaustive()
    }
}

/// An object that does nothing but hold others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folder;

impl<G: SceneGame> Object<G> for Folder {
    const UPDATES: bool = false;
}

impl<G: SceneGame> RegisteredObject<G> for Folder {
    const NAME: &'static str = "npc_mind::Folder";
}

/// An object that game `G` can save by name. [`register_object!`](crate::register_object)
/// implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not registered with this game",
    note = "add a line like this beside the type, with your own game and type: `register_object!(MyGame, MyObject);`"
)]
pub trait RegisteredObject<G: SceneGame>: Object<G> {
    /// The name in saves and data files.
    const NAME: &'static str;

    /// Names that older saves and level files may hold.
    const FORMER_NAMES: &'static [&'static str] = &[];

    /// Where a level file gets the values that it leaves out, such as `Some(Self::default)`.
    const LEVEL_DEFAULT: Option<fn() -> Self> = None;

    /// Its version, and its migrations. The default is version 1.
    fn versions() -> Versions<Self> {
        Versions::new(1)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Hook {
    Init,
    AfterInit,
    BeginPlay,
    AfterBeginPlay,
    /// With its `dt`.
    Update(Nanos),
    Pause,
    Resume,
    ChildAdded(ObjectId),
    ChildRemoved(ObjectId),
    Expired,
    BeforeDespawn,
    AfterDespawn,
}

pub(super) trait Erased<G: SceneGame>: Any + Send + Sync {
    fn call(&mut self, hook: Hook, cx: &mut ObjectContext<G>);
    fn needs(&self) -> Vec<String>;
    fn updates(&self) -> bool;
    fn waits_for_children(&self) -> bool;
    fn renew(&mut self, prototype: &BoxedObject<G>);
    fn duplicate(&self) -> BoxedObject<G>;
    fn contents(&self) -> Contents<'_>;
}

impl<G: SceneGame, T: RegisteredObject<G>> Erased<G> for T {
    fn call(&mut self, hook: Hook, cx: &mut ObjectContext<G>) {
        match hook {
            Hook::Init => self.init(cx),
            Hook::AfterInit => self.after_init(cx),
            Hook::BeginPlay => self.begin_play(cx),
            Hook::AfterBeginPlay => self.after_begin_play(cx),
            Hook::Update(_) => self.update(cx),
            Hook::Pause => self.on_pause(cx),
            Hook::Resume => self.on_resume(cx),
            Hook::ChildAdded(child) => self.on_child_added(cx, child),
            Hook::ChildRemoved(child) => self.on_child_removed(cx, child),
            Hook::Expired => self.on_expired(cx),
            Hook::BeforeDespawn => self.before_despawn(cx),
            Hook::AfterDespawn => self.after_despawn(cx),
        }
    }

    fn needs(&self) -> Vec<String> {
        self.assets()
    }

    fn updates(&self) -> bool {
        T::UPDATES
    }

    fn waits_for_children(&self) -> bool {
        T::WAITS_FOR_CHILDREN
    }

    fn renew(&mut self, prototype: &BoxedObject<G>) {
        prototype.get().into_iter().for_each(|prototype| self.reset(prototype));
    }

    fn duplicate(&self) -> BoxedObject<G> {
        BoxedObject::new(self.clone())
    }

    fn contents(&self) -> Contents<'_> {
        Contents { key: &const { TypeKey::of::<T>(T::NAME) }, payload: self }
    }
}

/// An object of any registered type, as a value that can be cloned and saved.
pub struct BoxedObject<G: SceneGame>(pub(super) Box<dyn Erased<G>>);

impl<G: SceneGame> BoxedObject<G> {
    /// Boxes `object`.
    pub fn new(object: impl RegisteredObject<G>) -> Self {
        Self(Box::new(object))
    }

    /// Builds the object registered as `name` from its fields, in any serde format.
    pub fn from_name<'de, D: Deserializer<'de>>(name: &str, fields: D) -> Result<Self, D::Error> {
        Self::build(name, fields)
    }

    /// Its registered name.
    pub fn name(&self) -> &'static str {
        self.0.contents().key.name
    }

    /// The object, if it is a `T`.
    pub fn get<T: Object<G>>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The object to change, if it is a `T`.
    pub fn get_mut<T: Object<G>>(&mut self) -> Option<&mut T> {
        (&mut *self.0 as &mut dyn Any).downcast_mut()
    }
}

impl<G: SceneGame> Registry<BoxedObject<G>> {
    /// The game's objects, or everything that is wrong with their registrations.
    pub fn objects() -> Result<&'static Self, RegistryError> {
        Self::get_or_build(|registry| _ = registry.add_object::<Folder>(), G::register)
    }

    /// The names of the registered objects, sorted.
    pub fn object_names(&self) -> impl Iterator<Item = &'static str> {
        self.catalog.names(Kind::Object)
    }

    /// Adds an object, from [`SceneGame::register`].
    #[track_caller]
    pub fn add_object<T: RegisteredObject<G>>(&mut self) -> &mut Self {
        let mut info = describe(T::NAME, T::FORMER_NAMES, T::versions(), BoxedObject::<G>::new);
        if cfg!(feature = "data") && T::LEVEL_DEFAULT.is_some() {
            info.default = Some(|| Box::new(T::LEVEL_DEFAULT.expect("checked above")()));
        }
        self.catalog.add(info);
        self
    }
}

impl<G: SceneGame> Record for BoxedObject<G> {
    const KIND: Kind = Kind::Object;
    const CATALOG: CatalogOf = || Ok(&Registry::<Self>::objects()?.catalog);

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(self.0.contents());
    }

    fn stand_in(_: Option<&Self>) -> Option<Self> {
        Some(Self::new(Folder))
    }
}

serde_as_record!(BoxedObject<G: SceneGame>, Object);

impl<G: SceneGame> Clone for BoxedObject<G> {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl<G: SceneGame> fmt::Debug for BoxedObject<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedObject").field(&self.name()).finish()
    }
}
