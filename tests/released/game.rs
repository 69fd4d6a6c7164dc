//! The one `Game` of all the seeds, and the rules in which they differ.

use std::time::Duration;

use npc_mind::behaviour::Alertness;
use npc_mind::prelude::*;
use npc_mind::{Address, Delivery, Line, crowd::Group};
use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::orders;
use crate::trace::note;

pub struct Play;

const TAIL: Subsystem = Subsystem::named("tail");
pub const SUBSYSTEMS: [Subsystem; 5] =
    [Subsystem::SENSES, Subsystem::MOVEMENT, Subsystem::COMMUNICATION, Subsystem::ACTION, TAIL];
pub const SQUAD: Group = Group::new(1);

/// A situation in which 0.1.0 treats a composite's child otherwise than the same task in a queue.
#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// A child changes its sleep in `on_suspend`. In 0.1.0 its parent sleeps on.
    SleepOnSuspend,
    /// A child sleeps in a subsystem that gets disabled. In 0.1.0 its `dt` may include the sleep.
    SleepWhileDisabled,
    /// An event wakes a child whose parent is awake. In 0.1.0 its `dt` includes the sleep since the
    /// parent's last turn.
    WokenChild,
}

/// The owner of every mind in a game. It is not saved.
pub struct World {
    pub quirk: Option<Quirk>,
    /// The subsystems that this game uses. With few, their tasks meet more often.
    pub subsystems: Vec<Subsystem>,
    /// Those that it may disable.
    pub switchable: Vec<Subsystem>,
    /// How deep its trees of tasks grow.
    pub depth: u32,
    /// A hook gives an order once in this many calls.
    pub calm: u32,
    /// Who may get mail.
    pub addresses: Vec<Address>,
    /// How many more orders hooks may give in this frame. It keeps every game small.
    pub orders_left: u32,
}

impl World {
    pub fn new(dice: &mut Dice, quirk: Option<Quirk>) -> Self {
        let count = dice.pick(&[1, 1, 2, 3, 8]);
        let subsystems = Vec::from_iter((0..count).map(|_| dice.pick(&SUBSYSTEMS)));
        let switchable = match quirk {
            Some(Quirk::SleepWhileDisabled) => subsystems.clone(),
            None if dice.one_in(3) => vec![dice.pick(&subsystems), dice.pick(&SUBSYSTEMS)],
            _ => Vec::new(),
        };
        let depth = dice.pick(if quirk.is_some() { &[1, 2] } else { &[0, 1, 2, 2, 3] });
        let (calm, addresses) = (dice.pick(&[2, 4, 8, 30]), vec![Address::new(77), SQUAD.into()]);
        Self { quirk, subsystems, switchable, depth, calm, addresses, orders_left: 0 }
    }

    /// Whether a hook gives an order now.
    pub fn allows_order(&mut self, dice: &mut Dice) -> bool {
        let allows = dice.one_in(self.calm) && self.orders_left > 0;
        self.orders_left -= u32::from(allows);
        allows
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    pub count: u32,
    pub draws: Vec<u8>,
    pub alertness: Option<Alertness<Play>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Ping,
    Noise(u8),
    /// It is urgent.
    Alarm,
    /// `Game::on_event` gives an order from this script, and may consume the event.
    Order {
        script: u32,
    },
}

impl Event {
    pub fn random(dice: &mut Dice) -> Self {
        match dice.below(6) {
            0 | 1 => Self::Ping,
            2 | 3 => Self::Noise(dice.below(60) as u8),
            4 => Self::Alarm,
            _ => Self::Order { script: dice.below(100_000) },
        }
    }
}

impl Game for Play {
    type Owner<'a> = World;
    type Memory = Memory;
    type Event = Event;

    const EXTRA_SUBSYSTEMS: &'static [Subsystem] = &[TAIL];

    fn on_event(cx: &mut StateContext<Self>, event: &Event) -> Delivery {
        let now = cx.now();
        note!("{} game on_event {event:?} now {now:?} dt {:?}", cx.address().id(), cx.dt());
        match (event, &mut cx.memory.alertness) {
            (&Event::Noise(volume), Some(alertness)) => alertness.raise(volume.into(), now),
            (&Event::Order { script }, _) => {
                orders::from_state(cx, &mut Dice::new(script.into()));
                if script % 2 == 0 {
                    return Delivery::Consume;
                }
            }
            _ => {}
        }
        Delivery::Pass
    }

    fn is_urgent(event: &Event) -> bool {
        matches!(event, Event::Alarm)
    }

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        note!("game on_bark_started {} {} now {:?}", line.text, line.priority, cx.now());
        Duration::from_millis(10 * line.text.len() as u64)
    }

    fn on_bark_cut_off(cx: &mut TaskContext<Self>, line: &Line) {
        note!("game on_bark_cut_off {} now {:?} elapsed {:?}", line.text, cx.now(), cx.elapsed());
    }

    fn on_last_state_ended(cx: &mut StateContext<Self>) {
        note!("game on_last_state_ended now {:?} dt {:?}", cx.now(), cx.dt());
        let mut dice = Dice::new(cx.memory.count.into());
        if !dice.one_in(4) {
            cx.push_state(crate::states::random(&mut dice));
        }
    }
}
