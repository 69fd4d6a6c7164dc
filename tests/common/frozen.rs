//! The game behind the golden saves in `fixtures/saves/`. It uses every feature of the format.
//!
//! These types and their behaviour are frozen, as a shipped game's would be. Add a new game
//! beside this one instead of changing it.
#![allow(dead_code, reason = "each program that includes it uses its own part")]

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::CString;
use std::time::Duration;

use npc_mind::behaviour::Wait;
use npc_mind::prelude::*;
use npc_mind::save::Versions;
use npc_mind::{Address, BoxedState, BoxedTask, Delivery, Registry};
use serde::{Deserialize, Serialize};

pub const TAIL: Subsystem = Subsystem::named("tail");

pub struct Frozen;

impl Game for Frozen {
    type Owner<'a> = Body;
    type Memory = Lore;
    type Event = Signal;

    const EXTRA_SUBSYSTEMS: &[Subsystem] = &[TAIL];

    fn on_event(cx: &mut StateContext<Self>, event: &Signal) -> Delivery {
        if let Signal::Spin(times) = *event {
            cx.push_state(Spin(times));
        }
        Delivery::Pass
    }

    fn register(registry: &mut Registry<Self>) {
        registry.add_task::<Stride>().add_task::<Listen>().add_task::<Both>();
        registry.add_state::<Roam>().add_state::<Startled>().add_state::<Spin>();
    }

    fn memory_versions() -> Versions<Lore> {
        Versions::new(2)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Body {
    pub x: i32,
    pub warmth: f32,
    /// Every hook that has run, folded together.
    pub trail: u32,
}

impl Body {
    fn mark(&mut self, value: u32) {
        self.trail = self.trail.wrapping_mul(31).wrapping_add(value);
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lore {
    pub visits: HashMap<i32, u16>,
    pub friends: HashSet<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Signal {
    Bang,
    Spin(u8),
    Greeting { from: Address },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Stride {
    pub to: i32,
}
register_task!(Frozen, Stride, version = 3);

impl Task<Frozen> for Stride {
    fn perform(&mut self, cx: &mut TaskContext<Frozen>) -> Status {
        cx.owner.x += self.to.cmp(&cx.owner.x) as i32;
        cx.owner.warmth += cx.dt().as_secs_f32();
        cx.owner.mark(cx.elapsed().as_millis() as u32);
        if cx.owner.x == self.to { Status::Done } else { Status::Running }
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Frozen>) {
        cx.owner.mark(1);
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Frozen>, outcome: Outcome) {
        cx.owner.mark(2 + u32::from(outcome == Outcome::Done));
        let visits = cx.memory.visits.entry(cx.owner.x).or_default();
        *visits = visits.wrapping_add(1);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Listen;
register_task!(Frozen, Listen);

impl Task<Frozen> for Listen {
    fn perform(&mut self, cx: &mut TaskContext<Frozen>) -> Status {
        match cx.rng.random::<u32>() % 8 {
            0 => cx.send(Signal::Bang),
            1 => cx.mail(Address::new(0), Signal::Greeting { from: cx.address() }),
            _ => cx.sleep(Duration::from_millis(70)),
        }
        Status::Running
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Both([BoxedTask<Frozen>; 2]);
register_task!(Frozen, Both);

impl Task<Frozen> for Both {
    fn perform(&mut self, cx: &mut TaskContext<Frozen>) -> Status {
        self.0[0].perform(cx);
        self.0[1].perform(cx)
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<Frozen>] {
        &mut self.0
    }
}

fn wait(millis: u64) -> Wait {
    Wait::new(Duration::from_millis(millis))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Roam;
register_state!(Frozen, Roam);

impl State<Frozen> for Roam {
    fn init(&mut self, cx: &mut StateContext<Frozen>) {
        cx.set_standing(Subsystem::SENSES, true);
        cx.set_enabled(Subsystem::COMMUNICATION, false);
        cx.switch_task(Subsystem::SENSES, Listen);
    }

    fn think(&mut self, cx: &mut StateContext<Frozen>) {
        let to = (cx.rng.random::<u32>() % 21) as i32 - 10;
        if cx.is_idle(Subsystem::MOVEMENT) {
            cx.queue_task(Subsystem::MOVEMENT, Stride { to });
            cx.queue_task(Subsystem::MOVEMENT, wait(90));
        }
        if cx.is_idle(TAIL) {
            cx.queue_task(TAIL, Both([BoxedTask::new(Stride { to }), BoxedTask::new(wait(400))]));
        }
        cx.sleep(Duration::from_millis(200));
    }

    fn on_event(&mut self, cx: &mut StateContext<Frozen>, event: &Signal) {
        match event {
            Signal::Bang => cx.push_state(Startled { after: None }),
            Signal::Greeting { from } => _ = cx.memory.friends.insert(from.id()),
            Signal::Spin(_) => cx.owner.mark(4),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Startled {
    pub after: Option<BoxedState<Frozen>>,
}
register_state!(Frozen, Startled, name = "Jumpy");

impl State<Frozen> for Startled {
    fn init(&mut self, cx: &mut StateContext<Frozen>) {
        cx.queue_task(Subsystem::ACTION, wait(150));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Frozen>, _: &FinishedTask<Frozen>) {
        match self.after.take() {
            Some(next) => cx.switch_state(next),
            None => cx.end_state(),
        }
    }
}

/// Switches to itself that many times, which can overrun a think.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spin(u8);
register_state!(Frozen, Spin);

impl State<Frozen> for Spin {
    fn init(&mut self, cx: &mut StateContext<Frozen>) {
        cx.owner.mark(5);
        match self.0.checked_sub(1) {
            Some(left) => cx.switch_state(Self(left)),
            None => cx.end_state(),
        }
    }
}

/// One of every shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shapes {
    pub unit: (),
    pub flag: bool,
    pub unsigned: (u8, u16, u32, u64, u128),
    pub signed: (i8, i16, i32, i64, i128),
    pub floats: (f32, f64),
    pub letter: char,
    pub text: String,
    pub bytes: CString,
    pub options: [Option<Metres>; 2],
    pub unseen: Vec<u8>,
    pub map: BTreeMap<String, Vec<u16>>,
    pub variants: Vec<Variant>,
    pub sparse: Vec<Sparse>,
    pub subsystem: Subsystem,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metres(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Variant {
    Unit,
    Unused,
    Newtype(i8),
    Tuple(u8, bool),
    Struct { depth: u16 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sparse {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

pub fn shapes() -> Shapes {
    Shapes {
        unit: (),
        flag: true,
        unsigned: (255, 251, 1 << 16, 1 << 32, 1 << 64),
        signed: (-128, -126, i32::MIN, i64::MAX, i128::MIN),
        floats: (0.5, -1.25e100),
        letter: 'é',
        text: "a long line ".repeat(25),
        bytes: c"raw".into(),
        options: [None, Some(Metres(3))],
        unseen: Vec::new(),
        map: BTreeMap::from([("a".into(), vec![1, 300]), ("b".into(), vec![])]),
        variants: vec![
            Variant::Struct { depth: 9 },
            Variant::Unit,
            Variant::Newtype(-1),
            Variant::Tuple(2, false),
        ],
        sparse: vec![Sparse { note: "kept".into() }, Sparse { note: String::new() }],
        subsystem: TAIL,
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct World {
    pub frame: u32,
    pub shapes: Shapes,
    pub agents: Vec<(Body, Mind<Frozen>)>,
}

impl World {
    /// A world caught with something of every kind in progress or pending.
    pub fn busy() -> Self {
        let agent = |id| (Body::default(), Mind::new(Roam, id).with_address(Address::new(id)));
        let mut world = Self { frame: 0, shapes: shapes(), agents: (0..6).map(agent).collect() };
        world.run(200);

        let (body, mind) = &mut world.agents[1];
        mind.send(Signal::Spin(40));
        mind.send(Signal::Bang);
        mind.think(body, Duration::from_millis(16));

        let mind = &mut world.agents[2].1;
        mind.push_state(Startled { after: Some(BoxedState::new(Spin(1))) });
        mind.end_state();
        mind.switch_state(Roam);
        mind.reset_state(Roam);
        mind.queue_task(Subsystem::ACTION, wait(10));
        mind.push_task(TAIL, Stride { to: 4 });
        mind.switch_task(Subsystem::MOVEMENT, Stride { to: -4 });
        mind.clear_tasks(Subsystem::ACTION);
        mind.set_enabled(Subsystem::COMMUNICATION, true);
        mind.set_standing(TAIL, true);
        mind.sleep(Duration::from_secs(1));
        mind.mail(Address::new(3), Signal::Bang);

        world.agents.push(agent(6));
        world
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.frame += 1;
            let mut mail = Vec::new();
            for (body, mind) in &mut self.agents {
                mind.think(body, Duration::from_millis(16));
                mail.extend(mind.take_mail());
            }
            for letter in mail {
                if let Some((_, mind)) = self.agents.get_mut(letter.receiver().id() as usize) {
                    mind.send(letter.into_event());
                }
            }
        }
    }
}
