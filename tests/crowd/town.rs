//! A small game whose agents write down what happens to them.

use std::time::Duration;

use npc_mind::behaviour::Wait;
use npc_mind::crowd::{Agent, Commands, Group, Report, Thinker, Thought};
use npc_mind::prelude::*;
use npc_mind::{Address, Crowd, Delivery};
use serde::{Deserialize, Serialize};

use crate::common::ms;

pub type Folk = Crowd<Town, Body>;
pub const WATCH: Group = Group::new(7);
pub const FRAME: Duration = Duration::from_millis(10);

pub struct Town;

pub struct Lent<'a> {
    pub body: &'a mut Body,
    pub commands: &'a mut Commands<Town, Body>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub thinks: u32,
    /// The sum of the `dt` that `Busy` has had.
    pub lived: Duration,
    /// The sum of the `dt` that `Walk` has had.
    pub walked: Duration,
    pub heard: Vec<u32>,
    /// How many echoes and shouts it has heard.
    pub echoes: u64,
    pub log: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Note(u32),
    Alarm,
    Tell {
        to: Address,
        after: Duration,
        note: u32,
    },
    Walk,
    Die,
    Kill(Address),
    Breed,
    /// `Game::on_event` panics on it.
    Boom,
    /// `Game::is_urgent` panics on it.
    Dud,
    /// Whoever hears it sends itself this many more.
    Echo(u32),
    /// Whoever hears it mails it on, this many times.
    Shout {
        to: Address,
        after: Duration,
        times: u32,
    },
    /// Mails this many notes.
    Spam(Address, u32),
}

impl Game for Town {
    type Owner<'a> = Lent<'a>;
    type Memory = ();
    type Event = Order;

    fn is_urgent(order: &Order) -> bool {
        assert!(!matches!(order, Order::Dud), "a dud");
        matches!(order, Order::Alarm)
    }

    fn on_event(cx: &mut StateContext<Self>, order: &Order) -> Delivery {
        match *order {
            Order::Note(note) => cx.owner.body.heard.push(note),
            Order::Alarm => cx.owner.body.heard.push(0),
            Order::Tell { to, after, note } => cx.mail_after(to, after, Order::Note(note)),
            Order::Walk => cx.queue_task(Subsystem::MOVEMENT, Walk),
            Order::Die => cx.despawn(),
            Order::Kill(id) => cx.owner.commands.despawn(id),
            Order::Breed => cx.owner.commands.spawn(Mind::new(Busy, 0), Body::default()),
            Order::Boom => panic!("boom in {}", cx.address()),
            Order::Dud => cx.owner.body.heard.push(0),
            Order::Echo(times) => {
                cx.owner.body.echoes += 1;
                (0..times).for_each(|_| cx.send(order.clone()));
            }
            Order::Shout { to, after, times } => {
                cx.owner.body.echoes += 1;
                (0..times).for_each(|_| cx.mail_after(to, after, order.clone()));
            }
            Order::Spam(to, count) => (0..count).for_each(|note| cx.mail(to, Order::Note(note))),
        }
        Delivery::Pass
    }
}

pub fn lend(
    thinker: Thinker<Town>,
    body: &mut Body,
    commands: &mut Commands<Town, Body>,
) -> Thought {
    body.thinks += 1;
    thinker.think(&mut Lent { body, commands })
}

pub fn step(crowd: &mut Folk) -> Report<Body> {
    crowd.update(FRAME, lend)
}

/// Runs `frames` frames, and returns how many agents thought in each.
pub fn run(crowd: &mut Folk, frames: usize) -> Vec<usize> {
    (0..frames).map(|_| step(crowd).thinks).collect()
}

/// Runs `play` with an update on this thread, in batches that run backwards, and on one, two and eight of rayon's
/// threads, and checks that it always gives the same.
pub fn alike_on_any_threads<T: PartialEq + Send>(
    play: impl Fn(&dyn Fn(&mut Folk) -> Report<Body>) -> T + Sync,
) -> T {
    let serial = play(&step);
    let backwards = |crowd: &mut Folk| {
        crowd.update_in_batches(FRAME, |all| all.iter_mut().rev().for_each(|batch| batch.run(lend)))
    };
    assert!(play(&backwards) == serial, "batches");
    for threads in [1, 2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let parallel = pool.install(|| play(&|crowd| crowd.update_parallel(FRAME, lend)));
        assert!(parallel == serial, "{threads} threads");
    }
    serial
}

pub fn restored(crowd: &Folk) -> Folk {
    npc_mind::save::from_bytes(&npc_mind::save::to_bytes(crowd).unwrap()).unwrap()
}

pub fn spawn(crowd: &mut Folk, state: impl npc_mind::RegisteredState<Town>) -> Address {
    crowd.spawn(Mind::new(state, crowd.len() as u64), Body::default())
}

pub fn crowd_of<S: npc_mind::RegisteredState<Town>>(
    count: usize,
    state: S,
) -> (Folk, Vec<Address>) {
    let mut crowd = Folk::new();
    let ids = (0..count).map(|_| spawn(&mut crowd, state.clone())).collect();
    (crowd, ids)
}

#[track_caller]
pub fn body(crowd: &Folk, id: Address) -> &Body {
    crowd.body(id).unwrap()
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Walk;
register_task!(Town, Walk);

impl Task<Town> for Walk {
    fn init(&mut self, cx: &mut TaskContext<Town>) {
        cx.owner.body.log.push("walk starts".into());
    }

    fn perform(&mut self, cx: &mut TaskContext<Town>) -> Status {
        cx.owner.body.walked += cx.dt();
        Status::Running
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Town>, outcome: Outcome) {
        cx.owner.body.log.push(format!("walk ends: {outcome:?}"));
    }
}

/// Has work in every think.
#[derive(Clone, Serialize, Deserialize)]
pub struct Busy;
register_state!(Town, Busy);

impl State<Town> for Busy {
    fn think(&mut self, cx: &mut StateContext<Town>) {
        cx.owner.body.lived += cx.dt();
    }

    fn on_finish(&mut self, cx: &mut StateContext<Town>) {
        cx.owner.body.log.push("cleaned up".into());
    }
}

/// Has nothing to do until it is told something.
#[derive(Clone, Serialize, Deserialize)]
pub struct Idle;
register_state!(Town, Idle);

impl State<Town> for Idle {}

/// Waits for this long, and then walks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Nap(pub Duration);
register_state!(Town, Nap);

impl State<Town> for Nap {
    fn init(&mut self, cx: &mut StateContext<Town>) {
        cx.queue_task(Subsystem::ACTION, Wait::new(self.0));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Town>, _: &FinishedTask<Town>) {
        cx.queue_task(Subsystem::MOVEMENT, Walk);
    }
}

/// When it ends, it takes another agent with it, and leaves a child and a note to the watch.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bomb(pub Address);
register_state!(Town, Bomb);

impl State<Town> for Bomb {
    fn on_finish(&mut self, cx: &mut StateContext<Town>) {
        cx.owner.commands.despawn(self.0);
        cx.owner.commands.spawn(Mind::new(Idle, 0), Body::default());
        cx.mail(WATCH, Order::Note(99));
    }
}

/// Does a bit of everything, at random.
#[derive(Clone, Serialize, Deserialize)]
pub struct Riot;
register_state!(Town, Riot);

impl State<Town> for Riot {
    fn think(&mut self, cx: &mut StateContext<Town>) {
        cx.owner.body.lived += cx.dt();
        let other = Address::new(cx.rng.random_range(0..2 << 32) & !0xFFFF_FE00);
        let (span, note) = (ms(cx.rng.random_range(0..5) * 15), cx.rng.random());
        match cx.rng.random_range(0..200) {
            0 => cx.despawn(),
            1 => cx.owner.commands.despawn(other),
            2..4 => {
                let child = Agent::new(Mind::new(Riot, cx.rng.random()), Body::default());
                cx.owner.commands.insert(child.with_interval(span).with_group(WATCH));
            }
            4 => cx.mail_after(WATCH, span, Order::Note(note)),
            5..10 => cx.mail(other, Order::Alarm),
            10..30 => cx.mail_after(other, span, Order::Note(note)),
            30..40 => cx.switch_task(Subsystem::ACTION, Wait::new(span)),
            40..80 => cx.sleep(span),
            _ => {}
        }
    }
}
