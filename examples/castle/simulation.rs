//! The host: it owns the guards and their minds, runs a frame, and is saved whole.

use std::fmt;
use std::time::Duration;

use npc_mind::{Address, Mind, Subsystem};
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Tile};
use crate::guard::{Body, Castle, Deed, OnDuty};
use crate::level::Level;
use crate::states::{Chase, Patrol};
use crate::world::World;

const FRAME: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub struct Simulation {
    frame: u64,
    world: World,
    guards: Vec<Guard>,
}

#[derive(Serialize, Deserialize)]
struct Guard {
    body: Body,
    mind: Mind<Castle>,
}

impl Simulation {
    pub fn new(level: Level, seed: u64) -> Self {
        let guards = (0..).zip(&level.rounds).map(|(id, round)| {
            let mind = Mind::new(Patrol::new(round.places.clone()), seed.rotate_left(32) ^ id);
            let body = Body::new(round.name.clone(), round.places[0]);
            Guard { body, mind: mind.with_address(Address::new(id)) }
        });
        Self { frame: 0, guards: guards.collect(), world: World::new(level) }
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    pub fn time(&self) -> Duration {
        FRAME.mul_f64(self.frame as f64)
    }

    /// Whether a guard is chasing with all four subsystems busy.
    pub fn is_in_full_chase(&self) -> bool {
        let is_busy =
            |mind: &Mind<Castle>, subsystem: Subsystem| mind.task_name(subsystem).is_some();
        self.chasers().any(|guard| Mind::<Castle>::subsystems().all(|it| is_busy(&guard.mind, it)))
    }

    fn chasers(&self) -> impl Iterator<Item = &Guard> {
        self.guards.iter().filter(|guard| guard.mind.state::<Chase>().is_some())
    }

    /// Runs a frame, and says what happened in it.
    pub fn step(&mut self) -> Vec<String> {
        self.frame += 1;
        let chased = self.chasers().next().is_some();
        let world = &mut self.world;
        world.roll_call = self.guards.iter().map(|it| (it.mind.address(), it.body.at)).collect();
        world.close_doors(FRAME);
        world.thief.update(&world.level, &mut world.doors, chased, FRAME);

        let mut story = Vec::new();
        for Guard { body, mind } in &mut self.guards {
            let before = mind.state_name();
            mind.think(&mut OnDuty { body, world }, FRAME);
            if let Some((before, after)) = before.zip(mind.state_name()).filter(|(a, b)| a != b) {
                story.push(format!("{:<8} {before} -> {after}", body.name));
            }
        }
        // Only now does the world change, so that every guard has seen the same one.
        self.carry_out_deeds(&mut story);
        self.deliver_mail();
        story
    }

    fn carry_out_deeds(&mut self, story: &mut Vec<String>) {
        for Guard { body, .. } in &mut self.guards {
            for deed in body.deeds.drain(..) {
                let told = match deed {
                    Deed::Say(line) => format!("\"{line}\""),
                    Deed::Note(note) => note,
                    Deed::Open(door) => {
                        self.world.doors.open(door);
                        format!("opens the door at {door}")
                    }
                    Deed::Strike => {
                        self.world.thief.wounds += 1;
                        format!("strikes the thief (wound {})", self.world.thief.wounds)
                    }
                };
                story.push(format!("{:<8} {told}", body.name));
            }
        }
    }

    fn deliver_mail(&mut self) {
        let mail: Vec<_> = self.guards.iter_mut().flat_map(|it| it.mind.take_mail()).collect();
        for letter in mail {
            if let Some(guard) = self.guards.get_mut(letter.to().id() as usize) {
                guard.mind.send(letter.into_event());
            }
        }
    }

    fn symbol(&self, cell: Cell) -> char {
        if let Some(guard) = self.guards.iter().find(|guard| guard.body.at == cell) {
            return guard.body.name.chars().next().unwrap_or('G');
        }
        match self.world.level.grid.tile(cell) {
            _ if self.world.thief.position() == Some(cell) => '@',
            Tile::Wall => '#',
            Tile::Floor => '.',
            Tile::Shadow => ':',
            Tile::Door if self.world.is_shut_door(cell) => '+',
            Tile::Door => '/',
        }
    }
}

/// The map, with the thief as `@`, and what each guard is doing.
impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (y, row) in (0..).zip(&self.world.level.grid.rows) {
            let symbols = (0..).zip(row).map(|(x, _)| self.symbol(Cell { x, y }));
            writeln!(f, "  {}", symbols.collect::<String>())?;
        }
        for Guard { body, mind } in self.guards.iter().filter(|it| it.mind.state_name().is_some()) {
            let states: Vec<_> = mind.states().map(|state| state.name()).collect();
            let tasks = Mind::<Castle>::subsystems().filter_map(|it| mind.task_name(it));
            let tasks: Vec<_> = tasks.collect();
            writeln!(f, "  {:<8} {}: {}", body.name, states.join(" > "), tasks.join(", "))?;
        }
        Ok(())
    }
}
