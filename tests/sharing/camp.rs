//! The game that these tests play. Its saved names are in `fixtures/saves`.

use std::time::Duration;

pub use npc_mind::behaviour::*;
use npc_mind::data::Definitions;
pub use npc_mind::prelude::*;
pub use npc_mind::reserve::{Claim, Reservation, Resource};
pub use npc_mind::{Address, BoxedTask, RegisteredTask};
use npc_mind::{
    register_condition, register_data, register_perception, register_reservations, register_scorer,
    register_source,
};
use serde::{Deserialize, Serialize};

pub use crate::common::{assert_mentions, ms};
pub use crate::host::*;

pub struct Camp;
register_data!(Camp, |owner| &owner.world.definitions);
register_reservations!(Camp);
register_perception!(Camp, seen: i32, gained = News::Gained, lost = News::Lost, forgotten = News::Forgotten, alertness = alert);

impl Game for Camp {
    type Owner<'a> = Lent<'a>;
    type Memory = Memory;
    type Event = News;

    fn on_event(cx: &mut StateContext<Self>, event: &News) -> npc_mind::Delivery {
        let word = match event {
            News::Gained(it) => format!("gained{}@{}", it.subject.id(), it.place),
            News::Lost(it) => format!("lost{}@{}", it.subject.id(), it.place),
            News::Forgotten(it) => format!("forgot{}", it.subject.id()),
            News::Alarm(it) if cx.hear_of(it) => {
                let told = cx.memory.seen.contact(it.subject, cx.now());
                let (delay, friends) = (cx.memory.delay, cx.memory.friends.clone());
                for (friend, told) in friends.into_iter().filter_map(|it| Some((it, told.clone()?)))
                {
                    cx.mail_after(friend, delay, News::Alarm(told));
                }
                "news".to_owned()
            }
            News::Alarm(_) => "stale".to_owned(),
            News::Hello { from } => format!("hello{}", from.id()),
        };
        cx.owner.log.push(word);
        npc_mind::Delivery::Pass
    }
}

pub struct Lent<'a> {
    pub log: &'a mut Vec<String>,
    pub world: &'a World,
}

#[derive(Default)]
pub struct World {
    pub beds: Vec<Bed>,
    pub definitions: Definitions<Camp>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    pub seen: Perception<i32>,
    pub alert: Alertness<Camp>,
    pub friends: Vec<Address>,
    pub delay: Duration,
    pub tiredness: f32,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum News {
    Gained(Contact<i32>),
    Lost(Contact<i32>),
    Forgotten(Contact<i32>),
    Alarm(Contact<i32>),
    Hello { from: Address },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Bed {
    pub number: u64,
    pub comfort: f32,
    pub is_dry: bool,
}

pub fn bed(id: u64) -> Resource {
    Resource::new("bed", id)
}

#[derive(Serialize, Deserialize)]
pub struct Beds {
    #[serde(default)]
    pub from: u64,
}
register_source!(Camp, Beds);
pub const BEDS: Beds = Beds { from: 0 };

impl Source<Camp> for Beds {
    type Target = Bed;

    fn candidates(&self, facts: &Facts<Camp>) -> impl Iterator<Item = (u64, Bed)> {
        let beds = facts.owner.world.beds.iter().filter(|bed| bed.number >= self.from);
        beds.map(|bed| (bed.number, bed.clone()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Comfort;
register_scorer!(Camp, Comfort);

impl Scorer<Camp> for Comfort {
    fn score(&self, facts: &Facts<Camp>) -> f32 {
        facts.target::<Bed>().map_or(0.0, |bed| bed.comfort)
    }
}

#[derive(Serialize, Deserialize)]
pub struct IsDry;
register_condition!(Camp, IsDry);

impl Condition<Camp> for IsDry {
    fn holds(&self, facts: &Facts<Camp>) -> bool {
        facts.target::<Bed>().is_some_and(|bed| bed.is_dry)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Idle;
register_state!(Camp, Idle);

impl State<Camp> for Idle {
    fn on_task_finished(&mut self, cx: &mut StateContext<Camp>, task: &FinishedTask<Camp>) {
        cx.owner.log.push(format!("{:?}", task.outcome()));
    }
}

/// Holds a claim itself, and logs each change in that.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lodge(pub Claim, pub String);
register_state!(Camp, Lodge);

impl State<Camp> for Lodge {
    fn init(&mut self, cx: &mut StateContext<Camp>) {
        cx.reserve(self.0.clone());
    }

    fn think(&mut self, cx: &mut StateContext<Camp>) {
        let standing = format!("{:?}", cx.reservation());
        if std::mem::replace(&mut self.1, standing) != self.1 {
            cx.owner.log.push(self.1.clone());
        }
        cx.sleep(Duration::MAX);
    }
}

/// Reserves for itself, logs what it has got, and keeps that for a time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Use {
    claim: Claim,
    left: Duration,
    has_begun: bool,
}
register_task!(Camp, Use);

pub fn using(claim: impl Into<Claim>, millis: u64) -> Use {
    Use { claim: claim.into(), left: ms(millis), has_begun: false }
}

impl Task<Camp> for Use {
    fn init(&mut self, cx: &mut TaskContext<Camp>) {
        cx.reserve(self.claim.clone());
    }

    fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
        let Reservation::Held(held) = cx.reservation() else {
            panic!("a turn with no reservation")
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            cx.owner.log.push(format!("{}{}", held.kind(), held.id()));
        }
        self.left = self.left.saturating_sub(cx.dt());
        if self.left.is_zero() { Status::Done } else { Status::Running }
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Camp>, _: Outcome) {
        if let Reservation::Refused(why) = cx.reservation() {
            cx.owner.log.push(format!("{why:?}").replace("Address", ""));
        }
    }
}

/// Takes a time, and logs each hook with its target: `+` to start, `-` to end, `!` if cut short, `(` and `)` for a
/// suspension. It fails on a wet bed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Do {
    name: String,
    #[serde(default)]
    time: Duration,
    #[serde(default, rename = "_starts")]
    starts: u32,
}
register_task!(Camp, Do);

pub fn act(name: &str, millis: u64) -> Do {
    Do { name: name.to_owned(), time: ms(millis), starts: 0 }
}

impl Do {
    fn log(&self, sign: char, cx: &mut TaskContext<Camp>) {
        let target = cx.target::<Bed>().map(|bed| bed.number);
        let target = target.or(cx.target::<Address>().map(|partner| partner.id()));
        cx.owner.log.push(format!(
            "{sign}{}{}",
            self.name,
            target.map_or(String::new(), |it| it.to_string())
        ));
    }
}

impl Task<Camp> for Do {
    fn init(&mut self, cx: &mut TaskContext<Camp>) {
        self.starts += 1;
        assert_eq!(self.starts, 1, "each start has a fresh copy");
        self.log('+', cx);
        cx.sleep(self.time);
    }

    fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
        if cx.target::<Bed>().is_some_and(|bed| !bed.is_dry) {
            Status::Failed
        } else {
            Status::Done
        }
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Camp>) {
        self.log('(', cx);
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Camp>) {
        self.log(')', cx);
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Camp>, outcome: Outcome) {
        self.log(if outcome == Outcome::Done { '-' } else { '!' }, cx);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Go(pub i64);
register_task!(Camp, Go);

impl Task<Camp> for Go {
    fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
        cx.owner.log.push(format!("go{}", self.0));
        Status::Done
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Greet(pub Address);
register_task!(Camp, Greet);

impl Task<Camp> for Greet {
    fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
        cx.mail(self.0, News::Hello { from: cx.address() });
        Status::Done
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Mishap {
    Despawn,
    Panic,
}
register_task!(Camp, Mishap);

impl Task<Camp> for Mishap {
    fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
        match self {
            Self::Despawn => cx.despawn(),
            Self::Panic => std::panic::resume_unwind(Box::new("a mishap")),
        }
        Status::Running
    }
}
