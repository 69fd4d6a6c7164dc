//! A small game whose types know nothing of bindings.

use std::collections::BTreeMap;
use std::time::Duration;

use npc_mind::behaviour::{Condition, Facts, Repeat, Scorer};
use npc_mind::data::{DataState, Definitions};
use npc_mind::prelude::*;
use npc_mind::{
    BoxedTask, Recorder, register_condition, register_data, register_scorer, register_tree,
    register_value,
};
use serde::{Deserialize, Serialize};

pub const TURN: Duration = Duration::from_millis(10);

pub struct Inn;
register_data!(Inn, |room| &room.definitions);
register_value!(Inn, noise, |room| room.noise);
register_value!(Inn, door, |_| Spot { x: 7, y: 8 });

impl Game for Inn {
    type Owner<'a> = Room;
    type Memory = Guest;
    type Event = News;

    const TURNS: npc_mind::Turns = npc_mind::Turns::All;
}

#[derive(Clone, Default)]
pub struct Room {
    pub log: Vec<String>,
    pub noise: f32,
    pub definitions: Definitions<Inn>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Id(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mood {
    #[default]
    Calm,
    Angry,
    #[serde(rename = "=(")]
    Sad,
    Fond {
        of: Id,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Guest {
    pub health: f32,
    pub coins: u8,
    pub name: String,
    pub is_drunk: bool,
    pub patience: Duration,
    pub mood: Mood,
    pub foe: Option<Id>,
    pub seat: Spot,
    pub round: Vec<Spot>,
    pub debts: BTreeMap<String, i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum News {
    Hit { by: Id, damage: u8 },
    Bell(u8),
    Lost,
}

/// Defines a task that writes down what it was given as it starts, and is done in its first turn.
macro_rules! deeds {
    ($($name:ident { $field:ident: $type:ty } => |$value:ident| $text:expr;)*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $name {
            pub $field: $type,
        }
        register_task!(Inn, $name);

        impl Task<Inn> for $name {
            fn perform(&mut self, cx: &mut TaskContext<Inn>) -> Status {
                let $value = &self.$field;
                cx.owner.log.push($text);
                Status::Done
            }
        }
    )*};
}

deeds! {
    Say { line: String } => |line| line.clone();
    Swing { at: Id } => |at| format!("swing{}", at.0);
    Go { to: Spot } => |to| format!("go{},{}", to.x, to.y);
    Show { number: f64 } => |number| format!("{number}");
    Glare { at: Option<Id> } => |at| format!("glare{:?}", at.map(|it| it.0));
}

/// Takes some turns, and then has a seat in `found`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Search {
    turns: u32,
    #[serde(default)]
    found: Spot,
}
register_task!(Inn, Search);

impl Task<Inn> for Search {
    fn perform(&mut self, cx: &mut TaskContext<Inn>) -> Status {
        self.found.x += 1;
        cx.owner.log.push("search".into());
        if self.found.x.unsigned_abs() < self.turns { Status::Running } else { Status::Done }
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Inn>, outcome: Outcome) {
        cx.owner.log.extend((outcome == Outcome::Interrupted).then(|| "!search".into()));
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Flee {
    from: Id,
    then: Option<BoxedTask<Inn>>,
}
register_state!(Inn, Flee);

impl State<Inn> for Flee {
    fn init(&mut self, cx: &mut StateContext<Inn>) {
        cx.owner.log.push(format!("flee{}", self.from.0));
        self.then.take().into_iter().for_each(|task| cx.queue_task(Subsystem::ACTION, task));
    }
}

#[derive(Serialize, Deserialize)]
pub struct Noisy;
register_condition!(Inn, Noisy);

impl Condition<Inn> for Noisy {
    fn holds(&self, facts: &Facts<Inn>) -> bool {
        facts.owner.noise > 0.5
    }
}

#[derive(Serialize, Deserialize)]
pub struct Richer {
    than: u8,
}
register_condition!(Inn, Richer);

impl Condition<Inn> for Richer {
    fn holds(&self, facts: &Facts<Inn>) -> bool {
        facts.memory.coins > self.than
    }
}

#[derive(Serialize, Deserialize)]
pub struct Thirst;
register_scorer!(Inn, Thirst);

impl Scorer<Inn> for Thirst {
    fn score(&self, _: &Facts<Inn>) -> f32 {
        0.25
    }
}

#[derive(Serialize, Deserialize)]
pub struct Blows {
    pub at: Id,
    pub count: u32,
}

fn flurry(Blows { at, count }: Blows) -> Repeat<Inn> {
    Repeat::times(count, Swing { at })
}
register_tree!(Inn, flurry, name = "Flurry", parameters);

pub fn load(text: &str) -> Definitions<Inn> {
    Definitions::from_text("inn.toml", text).unwrap_or_else(|error| panic!("{error}"))
}

/// A file whose first state has these tasks, and then `rest`.
pub fn doing(tasks: &str, rest: &str) -> String {
    format!("states.Start.tasks.action = [{tasks}]\n{rest}")
}

pub struct Visit {
    pub mind: Mind<Inn>,
    pub room: Room,
}

impl Visit {
    /// A guest who is about to enter the state `Start`.
    pub fn new(file: &str) -> Self {
        let mut mind = Mind::new(DataState::named("Start"), 1);
        mind.record(&Recorder::new(), "guest");
        *mind.memory_mut() = Guest {
            health: 0.3,
            coins: 5,
            name: "Ada".into(),
            patience: TURN * 3,
            seat: Spot { x: 1, y: 2 },
            round: vec![Spot { x: 3, y: 4 }, Spot { x: 5, y: 6 }],
            debts: [("cook".to_owned(), -4)].into(),
            ..Guest::default()
        };
        Self { mind, room: Room { definitions: load(file), ..Room::default() } }
    }

    pub fn doing(tasks: &str, rest: &str) -> Self {
        Self::new(&doing(tasks, rest))
    }

    /// What happens in one think. Copies that are restored from bytes and from JSON must do just the same.
    #[track_caller]
    pub fn think_for(&mut self, dt: Duration) -> Vec<String> {
        let from_json: Mind<Inn> =
            serde_json::from_str(&serde_json::to_string(&self.mind).unwrap()).unwrap();
        let copies = [Mind::restore(&self.mind.save().unwrap()).unwrap(), from_json]
            .map(|mind| (mind, self.room.clone()));
        self.mind.think(&mut self.room, dt);
        for (mut mind, mut room) in copies {
            mind.think(&mut room, dt);
            assert_eq!(room.log, self.room.log);
            assert_eq!(
                serde_json::to_string(&mind).unwrap(),
                serde_json::to_string(&self.mind).unwrap()
            );
        }
        std::mem::take(&mut self.room.log)
    }

    /// What happens in so many thinks.
    #[track_caller]
    pub fn thinks(&mut self, count: usize) -> String {
        Vec::from_iter((0..count).flat_map(|_| self.think_for(TURN))).join(" ")
    }

    /// What happens in time enough for any short list.
    #[track_caller]
    pub fn play(&mut self) -> String {
        self.thinks(14)
    }

    #[track_caller]
    pub fn hear(&mut self, news: News) -> String {
        self.mind.send(news);
        self.play()
    }

    /// Whether the mind holds any parameter or variable.
    pub fn holds_values(&self) -> bool {
        serde_json::to_string(&self.mind).unwrap().contains("\"Variables\"")
    }
}

pub fn hit(by: u32, damage: u8) -> News {
    News::Hit { by: Id(by), damage }
}
