//! Random orders to a mind, from its states and from its host.

use npc_mind::prelude::*;

use crate::dice::Dice;
use crate::game::{Event, Play, World};
use crate::tasks::Small;
use crate::trace::note;
use crate::trees::Place;
use crate::{states, trees};

/// Gives one of the orders that a `Mind` and a `StateContext` take under the same names.
macro_rules! give_order {
    ($target:expr, $world:expr, $dice:expr) => {{
        let (order, subsystem) = ($dice.below(32), $dice.pick(&$world.subsystems));
        note!("  gives order {order} {subsystem}");
        match order {
            0..4 => $target.queue_task(subsystem, trees::random($dice, $world, subsystem)),
            4 => $target.queue_task(subsystem, Small::new($dice, Place::queue($world, subsystem))),
            5..9 => $target.push_task(subsystem, trees::random($dice, $world, subsystem)),
            9 | 10 => $target.switch_task(subsystem, trees::random($dice, $world, subsystem)),
            11 => $target.clear_tasks(subsystem),
            12..15 => $target.push_state(states::random($dice)),
            15 => $target.switch_state(states::random($dice)),
            16 => $target.reset_state(states::random($dice)),
            17..20 => $target.end_state(),
            20 => $target.sleep($dice.time()),
            21 => $target.set_standing(subsystem, !$dice.one_in(3)),
            22 => $target.mail($dice.pick(&$world.addresses), Event::random($dice)),
            23 => {
                let receiver = $dice.pick(&$world.addresses);
                $target.mail_after(receiver, $dice.time(), Event::random($dice));
            }
            24 => {
                if let Some(task) = $target.task_mut::<Small>(subsystem) {
                    task.id ^= 1024;
                }
            }
            25..30 if !$world.switchable.is_empty() => {
                $target.set_enabled($dice.pick(&$world.switchable), !$dice.one_in(3));
            }
            _ => $target.send(Event::random($dice)),
        }
    }};
}

pub fn from_host(mind: &mut Mind<Play>, world: &World, dice: &mut Dice) {
    note!("host of {}", mind.address().id());
    give_order!(mind, world, dice);
}

pub fn from_state(cx: &mut StateContext<Play>, dice: &mut Dice) {
    match dice.below(200) {
        0 => {
            note!("  despawns");
            cx.despawn();
        }
        // Several at once, so that lines wait and cut each other off.
        1..16 => (0..dice.pick(&[1, 1, 2, 3, 11])).for_each(|_| trees::bark(dice).say(cx)),
        _ => give_order!(cx, cx.owner, dice),
    }
}
