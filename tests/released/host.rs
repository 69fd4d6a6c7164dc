//! Playing one game: a lone mind or a small crowd, with saves and restores on the way.

use std::fmt::Write;
use std::time::Duration;

use npc_mind::crowd::{Agent, Budget};
use npc_mind::prelude::*;
use npc_mind::{Address, Crowd, Recorder, TaskView, save};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::dice::Dice;
use crate::game::{Event, Play, Quirk, SQUAD, SUBSYSTEMS, World};
use crate::trace::{self, Column, note};
use crate::{orders, states};

/// An agent's body counts its thinks.
type Town = Crowd<Play, u32>;

struct Host {
    dice: Dice,
    world: World,
    frames: u32,
    step: Duration,
    /// It gives an order once in this many frames.
    calm: u32,
    uses_json: bool,
    recorder: Option<Recorder>,
}

pub fn play(seed: u64, quirk: Option<Quirk>) {
    let mut dice = Dice::new(seed);
    let mut capacity = None;
    let mut host = Host {
        world: World::new(&mut dice, quirk),
        frames: 12 + dice.below(28),
        step: Duration::from_micros(dice.pick(&[10_000, 10_000, 16_667, 50_000])),
        calm: dice.pick(&[2, 3, 6, 20]),
        uses_json: dice.one_in(5),
        // A small recorder has to drop its oldest entries.
        recorder: dice
            .one_in(9)
            .then(|| Recorder::with_capacity(*capacity.insert(dice.pick(&[40, ROOMY, ROOMY])))),
        dice,
    };
    if host.dice.one_in(10) {
        host.play_crowd()
    } else {
        host.play_mind()
    }
    // What a full track has kept depends on how many entries each thing takes.
    if let Some(recorder) = host.recorder.filter(|_| capacity == Some(ROOMY)) {
        for export in [recorder.to_log(), recorder.to_trace_events(), recorder.to_mermaid()] {
            trace::line(Column::Exports, format_args!("{}", without_additions(&export)));
        }
    }
}

const ROOMY: usize = 9999;

/// Later releases add why a task has stopped and who has sent an event, and reword alertness and scores. All else in
/// an export is as it was.
fn without_additions(export: &str) -> String {
    let causes =
        [("interrupted", " by "), ("suspended", " by "), (" failed", ": "), ("", ", from #")];
    let reworded = ["memory.alertness", "memory alertness", ", by the scores"];
    let line = |line: &str| {
        let cause =
            |(word, link): (&str, &str)| Some(line.find(&format!("{word}{link}"))? + word.len());
        match (line.split_once(",\"why\":"), line.split_once("},\"cat\":")) {
            (Some((before, _)), Some((_, after))) => format!("{before}}},\"cat\":{after}"),
            _ if line.starts_with('{') => line.to_owned(),
            _ => {
                line[..causes.into_iter().filter_map(cause).min().unwrap_or(line.len())].to_owned()
            }
        }
    };
    let kept = export.lines().filter(|line| !reworded.iter().any(|it| line.contains(it)));
    kept.map(|it| line(it.trim_end_matches(',')) + "\n").collect()
}

impl Host {
    fn new_mind(&mut self) -> Mind<Play> {
        Mind::new(states::random(&mut self.dice), self.dice.below(1000).into())
    }

    /// Starts a frame, and returns its `dt`.
    fn next_frame(&mut self) -> Duration {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let dt = match self.dice.below(600) {
            0 => self.dice.pick(&[YEAR * 300, Duration::MAX]),
            1..8 => Duration::from_secs(3600),
            8..50 => Duration::ZERO,
            50..110 => Duration::from_nanos(self.dice.below(120_000_000).into()),
            _ => self.step,
        };
        note!("frame dt {dt:?}");
        self.world.orders_left = 5;
        // The other games leave each track to its own clock.
        if let Some(recorder) = self.recorder.as_ref().filter(|_| !self.frames.is_multiple_of(3)) {
            recorder.next_frame(dt);
        }
        dt
    }

    fn play_mind(&mut self) {
        let mut mind = self.new_mind().with_address(Address::new(1));
        self.recorder.iter().for_each(|recorder| mind.record(recorder, "mind"));
        for _ in 0..self.frames {
            while self.dice.one_in(self.calm) {
                orders::from_host(&mut mind, &self.world, &mut self.dice);
            }
            if self.dice.one_in(6) {
                mind.send(Event::random(&mut self.dice));
            }
            if self.dice.one_in(10) {
                note!("stun");
                mind.push_state(states::Stunned);
            }
            if let Some(restored) = self.perhaps_restore(&mind) {
                mind = restored;
                self.recorder.iter().for_each(|recorder| mind.record(recorder, "mind"));
            }
            self.think(&mut mind);
            self.look_at(&mind);
            if self.dice.one_in(3) {
                return_mail(&mut mind);
            }
        }
        trace::save(&mind.save().unwrap());
        note!("shut down");
        mind.shut_down(&mut self.world);
        return_mail(&mut mind);
        self.look_at(&mind);
        trace::line(Column::Saves, format_args!("digest {:x}", mind.digest().unwrap()));
    }

    fn think(&mut self, mind: &mut Mind<Play>) {
        let dt = self.next_frame();
        match (self.dice.below(250), mind.next_think()) {
            (0, _) => {
                note!("shut down");
                mind.shut_down(&mut self.world);
                mind.push_state(states::random(&mut self.dice));
            }
            (1..20, _) => note!("idle for {:?}", mind.idle(dt)),
            (20..50, Some(rest)) if rest < Duration::from_secs(100) => {
                mind.think(&mut self.world, rest);
            }
            _ => mind.think(&mut self.world, dt),
        }
    }

    fn play_crowd(&mut self) {
        let mut crowd = Town::new();
        for _ in 0..2 + self.dice.below(3) {
            let mut agent = Agent::new(self.new_mind(), 0);
            if self.dice.one_in(2) {
                agent = agent.with_interval(self.interval());
            }
            if self.dice.one_in(2) {
                agent = agent.with_group(SQUAD);
            }
            self.world.addresses.push(crowd.insert(agent));
        }
        self.record_crowd(&mut crowd);
        for _ in 0..self.frames {
            while self.dice.one_in(2) {
                self.order_crowd(&mut crowd);
            }
            if let Some(restored) = self.perhaps_restore(&crowd) {
                crowd = restored;
                self.record_crowd(&mut crowd);
            }
            self.update(&mut crowd);
        }
        trace::save(&save::to_bytes(&crowd).unwrap());
        crowd.iter().for_each(|(_, mind, _)| self.look_at(mind));
    }

    fn interval(&mut self) -> Duration {
        Duration::from_millis(self.dice.pick(&[0, 20, 35, 100]))
    }

    fn record_crowd(&self, crowd: &mut Town) {
        let Some(recorder) = &self.recorder else { return };
        for id in Vec::from_iter(crowd.iter().map(|(id, ..)| id)) {
            crowd.record(id, recorder, format!("agent {}", id.id())).unwrap();
        }
    }

    fn order_crowd(&mut self, crowd: &mut Town) {
        // It may be a group, or nobody, which some orders refuse.
        let (order, who) = (self.dice.below(24), self.dice.pick(&self.world.addresses));
        note!("crowd order {order} for {}", who.id());
        let mut result = Ok(());
        match order {
            0 => result = crowd.pause(who),
            1..4 => result = crowd.resume(who),
            4 | 5 => result = crowd.set_time_scale(who, self.dice.pick(&[0.0, 0.3, 1.0, 2.0])),
            6 | 7 => result = crowd.set_interval(who, self.interval()),
            8 => result = crowd.hurry(who),
            9 => result = crowd.join(who, SQUAD),
            10 if self.dice.one_in(2) => result = crowd.leave(who, SQUAD),
            10 => result = crowd.despawn(who),
            11 => crowd.set_budget(Budget::Thinks(1 + self.dice.below(2) as usize)),
            12 if self.dice.one_in(2) => crowd.set_budget(Budget::Unlimited),
            12 => {
                let moved = crowd.remove(who).map(|agent| crowd.insert(agent));
                self.world.addresses.extend(moved);
            }
            13..16 => crowd.send(who, Event::random(&mut self.dice)),
            16..19 => crowd.send_after(who, self.dice.time(), Event::random(&mut self.dice)),
            _ => {
                if let Some(mut mind) = crowd.mind_mut(who) {
                    orders::from_host(&mut mind, &self.world, &mut self.dice);
                }
            }
        }
        if result.is_err() {
            note!("  is refused");
        }
    }

    fn update(&mut self, crowd: &mut Town) {
        let dt = self.next_frame();
        let report = crowd.update(dt, |thinker, thinks, commands| {
            *thinks += 1;
            note!("{} thinks, despawning {}", thinker.address().id(), thinker.is_despawning());
            match self.dice.below(150) {
                0 => commands.spawn(self.new_mind(), 0),
                1 => commands.despawn(self.dice.pick(&self.world.addresses)),
                _ => {}
            }
            thinker.think(&mut self.world)
        });
        self.world.addresses.extend(report.spawned.iter().map(|new| new.address));
        let gone = Vec::from_iter(report.despawned.iter().map(|old| (old.address.id(), old.body)));
        let counts = (report.thinks, report.postponed, crowd.len(), crowd.dropped_mail());
        note!("crowd now {:?} counts {counts:?} despawned {gone:?}", crowd.now());
    }

    /// Now and then notes a digest, or makes a copy of `game` to go on with.
    fn perhaps_restore<T: Clone + Serialize + DeserializeOwned>(&mut self, game: &T) -> Option<T> {
        match self.dice.below(60) {
            0 | 1 => {
                trace::line(
                    Column::Saves,
                    format_args!("digest {:x}", save::digest(game).unwrap()),
                );
                None
            }
            2 => {
                note!("clone");
                Some(game.clone())
            }
            3 | 4 => {
                note!("restore");
                let bytes = save::to_bytes(game).unwrap();
                trace::save(&bytes);
                Some(save::from_bytes(&bytes).unwrap())
            }
            5 | 6 if self.uses_json => {
                note!("restore from JSON");
                let json = serde_json::to_string(game).unwrap();
                trace::line(Column::Saves, format_args!("json {json}"));
                Some(serde_json::from_str(&json).unwrap())
            }
            _ => None,
        }
    }

    /// Notes all that a host can see of a mind.
    fn look_at(&self, mind: &Mind<Play>) {
        let mut seen = String::new();
        mind.states().for_each(|state| write!(seen, " {}", state.name()).unwrap());
        for subsystem in SUBSYSTEMS {
            seen += if mind.is_enabled(subsystem) { " |" } else { " | disabled" };
            seen += if mind.is_standing(subsystem) { " standing" } else { "" };
            for task in mind.tasks(subsystem) {
                write!(seen, " {}{}", task.name(), phase(&task)).unwrap();
            }
        }
        let (now, next, is_gone) = (mind.now(), mind.next_think(), mind.has_despawned());
        note!("mind now {now:?} next {next:?} despawned {is_gone}{seen}");
        if self.recorder.is_some() {
            trace::line(Column::Exports, format_args!("{mind}"));
        }
    }
}

fn phase(task: &TaskView<Play>) -> &'static str {
    match (task.is_started(), task.is_suspended()) {
        (_, true) => " (suspended)",
        (true, false) => " (running)",
        (false, false) => "",
    }
}

/// Empties a lone mind's outbox, and sends it its own letters.
fn return_mail(mind: &mut Mind<Play>) {
    for mail in Vec::from_iter(mind.take_mail()) {
        let (sender, receiver) = (mail.sender().id(), mail.receiver().id());
        note!("mail {:?} from {sender} to {receiver} after {:?}", mail.event(), mail.delay());
        mind.send(mail.into_event());
    }
}
