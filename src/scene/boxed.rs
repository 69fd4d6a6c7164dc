//! Objects of any registered type, as values.

use std::any::Any;
use std::fmt;

use serde::Deserializer;

use super::{Folder, Object, ObjectContext, ObjectId, SceneGame};
use crate::registry::{Registry, describe};
use crate::save::record::RegistryError;
use crate::save::{CatalogOf, Contents, Kind, Record, TypeKey, Versions, serde_as_record};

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
    Update,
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
            Hook::Update => self.update(cx),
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
