//! A small game for scenes and triggers, whose objects write down their hooks.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::collections::BTreeMap;
use std::error::Error;
use std::task::Poll;
use std::time::Duration;

use npc_mind::scene::{Blueprint, Loader, Object, ObjectContext, ObjectId, Scene, SceneGame};
use npc_mind::trigger::{Action, ActionContext, TriggerGame};
use npc_mind::{register_action, register_object, save};
use serde::{Deserialize, Serialize};

pub struct Props;

impl SceneGame for Props {
    type World<'a> = Diary;

    fn loader(diary: &mut Diary) -> Option<&mut dyn Loader> {
        Some(diary)
    }
}

impl TriggerGame for Props {
    type World<'a> = Scene<Props>;
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Diary {
    pub log: Vec<String>,
    /// Whether each asset has loaded or failed. Any other is still loading.
    pub assets: BTreeMap<String, bool>,
}

impl Loader for Diary {
    fn load(&mut self, asset: &str) -> Poll<Result<(), Box<dyn Error + Send + Sync>>> {
        match self.assets.get(asset) {
            Some(true) => Poll::Ready(Ok(())),
            Some(false) => Poll::Ready(Err("it is torn".into())),
            None => Poll::Pending,
        }
    }
}

/// Something that a prop does in a hook, to the object of that name.
#[derive(Clone, Serialize, Deserialize)]
pub enum Deed {
    Spawn(Box<Blueprint<Props>>),
    Despawn(String),
    Pause(String),
    Resume(String),
    MoveUnder(String, String),
    LiveOn(Duration),
    Panic,
}

impl Deed {
    pub fn apply(&self, scene: &mut Scene<Props>, actor: ObjectId) {
        // Random tests ask for much that is refused.
        let _ = match self {
            Self::Spawn(blueprint) => scene.spawn((**blueprint).clone()).map(drop),
            Self::Despawn(name) => scene.despawn(name),
            Self::Pause(name) => scene.pause(name),
            Self::Resume(name) => scene.resume(name),
            Self::MoveUnder(name, parent) => scene.move_under(name, parent),
            Self::LiveOn(time) => scene.set_lifetime(actor, Some(*time)),
            Self::Panic => panic!("the game has a bug"),
        };
    }
}

register_action!(Props, Deed);

impl Action<Props> for Deed {
    fn fire(&self, cx: &mut ActionContext<Props>) {
        self.apply(cx.world, ObjectId::ROOT);
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prop {
    pub tag: String,
    pub needs: Vec<String>,
    /// Each is done once, in the hook of that name.
    pub deeds: Vec<(String, Deed)>,
}
register_object!(Props, Prop);

impl Prop {
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.into(), ..Self::default() }
    }

    pub fn on(mut self, hook: &str, deed: Deed) -> Self {
        self.deeds.push((hook.into(), deed));
        self
    }

    pub fn needing(mut self, asset: &str) -> Self {
        self.needs.push(asset.into());
        self
    }

    pub fn named(self) -> Blueprint<Props> {
        Blueprint::new(self.clone()).with_name(self.tag)
    }

    fn note(&mut self, cx: &mut ObjectContext<Props>, hook: &str, detail: &str) {
        cx.world.log.push(format!("{}.{hook}{detail}", self.tag));
        let (id, due) = (cx.id(), self.deeds.extract_if(.., |it| it.0 == hook).collect::<Vec<_>>());
        due.iter().for_each(|(_, deed)| deed.apply(cx.scene, id));
    }
}

/// A prop whose name is its tag.
pub fn prop(tag: &str) -> Blueprint<Props> {
    Prop::new(tag).named()
}

macro_rules! hooks {
    ($($hook:ident $name:literal),*) => {$(
        fn $hook(&mut self, cx: &mut ObjectContext<Props>) {
            self.note(cx, $name, "");
        }
    )*};
}

impl Object<Props> for Prop {
    hooks!(init "init", after_init "inited", begin_play "begin", after_begin_play "begun");
    hooks!(on_pause "pause", on_resume "resume", on_expired "expired");
    hooks!(before_despawn "dying", after_despawn "dead");

    fn assets(&self) -> Vec<String> {
        self.needs.clone()
    }

    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        self.note(cx, "run", &format!("({})", cx.dt().as_millis()));
    }

    fn on_child_added(&mut self, cx: &mut ObjectContext<Props>, child: ObjectId) {
        self.note(
            cx,
            "gains",
            &format!("({})", cx.scene.get::<Prop>(child).map_or("", |it| &it.tag)),
        );
    }

    fn on_child_removed(&mut self, cx: &mut ObjectContext<Props>, child: ObjectId) {
        self.note(
            cx,
            "loses",
            &format!("({})", cx.scene.get::<Prop>(child).map_or("", |it| &it.tag)),
        );
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Set {
    pub scene: Scene<Props>,
    pub diary: Diary,
}

impl Set {
    pub fn of(blueprints: impl IntoIterator<Item = Blueprint<Props>>) -> Self {
        let mut set = Self::default();
        blueprints.into_iter().for_each(|blueprint| _ = set.scene.spawn(blueprint).unwrap());
        set
    }

    /// The same, once they have all begun.
    pub fn playing(blueprints: impl IntoIterator<Item = Blueprint<Props>>) -> Self {
        let mut set = Self::of(blueprints);
        set.settle();
        set
    }

    /// The hooks of one update. The scene is saved and restored first, so every test checks that.
    pub fn update(&mut self, millis: u64) -> String {
        self.restore();
        self.scene.update(&mut self.diary, Duration::from_millis(millis));
        self.told()
    }

    pub fn settle(&mut self) -> String {
        self.restore();
        self.scene.settle(&mut self.diary);
        self.told()
    }

    pub fn told(&mut self) -> String {
        std::mem::take(&mut self.diary.log).join(" ")
    }

    fn restore(&mut self) {
        self.scene = save::from_bytes(&save::to_bytes(&self.scene).unwrap()).unwrap();
    }

    pub fn order(&self) -> Vec<&str> {
        self.scene.descendants(ObjectId::ROOT).map(|id| self.scene.name(id).unwrap()).collect()
    }
}
