//! The host: it owns the world, a crowd, a scene and triggers, runs a frame, and is saved whole.

use std::fmt;
use std::time::Duration;

use npc_mind::crowd::{Commands, ThinkRates, Thinker};
use npc_mind::data::Definitions;
use npc_mind::scene::SceneError;
use npc_mind::trigger::BoxedAction;
use npc_mind::{Crowd, Mind, Scene, Triggers};
use serde::{Deserialize, Serialize};

use crate::actions::Everything;
use crate::grid::{Cell, Tile};
use crate::guard::{Body, Castle, OnDuty};
use crate::level::Level;
use crate::objects::Grounds;
use crate::states::Chase;
use crate::world::World;

pub type Script = npc_mind::data::Level<Castle, BoxedAction<Castle>>;

const FRAME: Duration = Duration::from_millis(50);
/// How many guards the story follows.
const NARRATED: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Simulation {
    frame: u64,
    world: World,
    guards: Crowd<Castle, Body>,
    scene: Scene<Castle>,
    triggers: Triggers<BoxedAction<Castle>>,
}

impl Simulation {
    /// Guards beyond the level's own share its rounds, each starting one place further on.
    pub fn new(
        level: Level,
        seed: u64,
        count: usize,
        definitions: &Definitions<Castle>,
    ) -> Result<Self, String> {
        let mut guards = Crowd::new();
        for (number, round) in level.rounds.iter().cycle().take(count).enumerate() {
            let (shift, mut places) = (number / level.rounds.len(), round.places.clone());
            places.rotate_left(shift % round.places.len());
            let name = if shift == 0 {
                round.name.clone()
            } else {
                format!("{} {}", round.name, shift + 1)
            };
            let mind = definitions.mind(&round.archetype, seed.rotate_left(32) ^ number as u64);
            let mind =
                mind.map_err(|error| format!("line {} of the level: {error}", round.line))?;
            guards.spawn(mind, Body::new(name, places));
        }
        let (scene, triggers) = Default::default();
        Ok(Self { frame: 0, guards, world: World::new(level), scene, triggers })
    }

    pub fn add_script(&mut self, script: &Script) -> Result<(), SceneError> {
        script.populate(&mut self.scene, &mut self.triggers)
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    pub fn time(&self) -> Duration {
        self.guards.now()
    }

    /// Whether a guard is chasing with all four subsystems busy.
    pub fn is_in_full_chase(&self) -> bool {
        self.chasers()
            .any(|mind| Mind::<Castle>::subsystems().all(|it| mind.task_name(it).is_some()))
    }

    fn chasers(&self) -> impl Iterator<Item = &Mind<Castle>> {
        self.guards.iter().map(|(_, mind, _)| mind).filter(|mind| mind.state::<Chase>().is_some())
    }

    fn narrated(&self) -> impl Iterator<Item = (&Mind<Castle>, &Body)> {
        self.guards.iter().take(NARRATED).map(|(_, mind, body)| (mind, body))
    }

    /// Runs a frame, and says what happened in it.
    pub fn step(&mut self, definitions: &Definitions<Castle>) -> Vec<String> {
        self.frame += 1;
        let chased = self.chasers().next().is_some();
        let world = &mut self.world;
        world.roll_call = self.guards.iter().map(|(id, _, body)| (id, body.at)).collect();
        world.close_doors(FRAME);
        world.thief.update(&world.level, &mut world.doors, chased, FRAME);
        if self.frame % 10 == 1 {
            self.slow_far_guards();
        }

        let states: Vec<_> = self.narrated().map(|(mind, _)| mind.state_name()).collect();
        self.think(definitions);
        let mut story = Vec::new();
        for ((mind, body), before) in self.narrated().zip(states) {
            if let Some((before, after)) = before.zip(mind.state_name()).filter(|(a, b)| a != b) {
                story.push(format!("{:<8} {before} -> {after}", body.name));
            }
        }
        // Only now does the world change, so that every guard has seen the same one.
        self.carry_out_deeds(&mut story);
        self.run_script(definitions, chased, &mut story);
        story
    }

    /// A real game would measure from the camera.
    fn slow_far_guards(&mut self) {
        let rates = ThinkRates::new(FRAME * 3).within(20.0, Duration::ZERO);
        let thief = self.world.thief.position();
        self.guards.set_intervals(|_, body| {
            rates.interval_at(thief.map_or(0.0, |thief| body.at.distance(thief) as f32))
        });
    }

    fn think(&mut self, definitions: &Definitions<Castle>) {
        let world = &self.world;
        let lend = |thinker: Thinker<Castle>, body: &mut Body, _: &mut Commands<Castle, Body>| {
            thinker.think(&mut OnDuty { body, world, definitions })
        };
        #[cfg(feature = "parallel")]
        self.guards.update_parallel(FRAME, lend);
        #[cfg(not(feature = "parallel"))]
        self.guards.update(FRAME, lend);
    }

    fn carry_out_deeds(&mut self, story: &mut Vec<String>) {
        for (number, (.., body)) in self.guards.iter_mut().enumerate() {
            let told = self.world.carry_out_deeds(body);
            story.extend(told.into_iter().filter(|_| number < NARRATED));
        }
    }

    fn run_script(
        &mut self,
        definitions: &Definitions<Castle>,
        is_thief_chased: bool,
        story: &mut Vec<String>,
    ) {
        let Self { world, guards, scene, triggers, .. } = self;
        scene.update(&mut Grounds { world, triggers, definitions, story, is_thief_chased }, FRAME);
        triggers.run(&mut Everything { world, scene, guards, definitions, story }, FRAME);
    }

    fn symbol(&self, cell: Cell) -> char {
        if let Some((_, body)) = self.narrated().find(|(_, body)| body.at == cell) {
            return body.name.chars().next().unwrap_or('G');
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
        for (mind, body) in self.narrated().filter(|(mind, _)| mind.state_name().is_some()) {
            let states: Vec<_> = mind.states().map(|state| state.name()).collect();
            let tasks = Mind::<Castle>::subsystems().filter_map(|it| mind.task_name(it));
            let tasks: Vec<_> = tasks.collect();
            writeln!(f, "  {:<8} {}: {}", body.name, states.join(" > "), tasks.join(", "))?;
        }
        Ok(())
    }
}
