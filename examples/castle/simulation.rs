//! The host: a schedule whose systems are the world, a crowd, a scene and triggers.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use npc_mind::live::{Agents, Host, HostError};
use npc_mind::scene::ObjectId;
use npc_mind::schedule::{FrameError, SavedSchedule, ScheduleError};
use npc_mind::trigger::BoxedAction;
use npc_mind::{Mind, Recorder, Scene, Schedule, save};

use crate::grid::Cell;
use crate::guard::{Body, Castle};
use crate::jobs::{self, CastleTriggers, FRAME, Guards, NARRATED, Story};
use crate::level::Level;
use crate::objects::Resident;
use crate::states::Chase;
use crate::thief::Order;
use crate::trace::{self, Trace};
use crate::world::World;
use crate::{Fallible, Kinds};

pub type Script = npc_mind::data::Level<Castle, BoxedAction<Castle>>;

const ADDED: &str = "`Simulation::new` adds every system";

pub struct Simulation {
    schedule: Schedule,
    pub trace: Option<Trace>,
    /// Whether the archetypes have changed since the start, so that a save may hold older ones.
    has_reloaded: bool,
    /// The debugger has loaded such a save. It is retuned when the game goes on.
    is_out_of_tune: bool,
}

impl Simulation {
    pub fn new(
        level: Level,
        script: Option<&Script>,
        guards: Guards,
        kinds: Kinds,
    ) -> Result<Self, Box<dyn Error>> {
        let (mut scene, mut triggers) = (Scene::<Castle>::new(), CastleTriggers::new());
        script.iter().try_for_each(|script| script.populate(&mut scene, &mut triggers))?;

        let mut schedule = Schedule::with_usual_stages();
        schedule.add_saved_system("world", World::new(level))?;
        schedule.add_saved_system("guards", guards)?;
        schedule.add_saved_system("scene", scene)?;
        schedule.add_saved_system("triggers", triggers)?;
        schedule.add_system(kinds)?;
        schedule.add_system(Story::default())?;
        jobs::add_all(&mut schedule)?;
        Ok(Self { schedule, trace: None, has_reloaded: false, is_out_of_tune: false })
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub fn system_mut<S: 'static>(&mut self) -> &mut S {
        self.schedule.system_mut().expect(ADDED)
    }

    pub fn restore(&mut self, saved: &SavedSchedule) -> Fallible {
        self.schedule.restore(saved)?;
        self.trace.iter_mut().for_each(Trace::start_again);
        if self.has_reloaded {
            self.schedule.dispatch("retune", ())?;
        }
        Ok(())
    }

    /// Reads the archetype file again, and says whether it has changed.
    pub fn reload(&mut self) -> Result<bool, Box<dyn Error>> {
        let has_changed = self.system_mut::<Kinds>().reload()?;
        if has_changed {
            self.has_reloaded = true;
            self.schedule.dispatch("retune", ())?;
        }
        Ok(has_changed)
    }

    pub fn order_thief(&mut self, order: Order) -> Result<(), ScheduleError> {
        self.schedule.dispatch("order", order)
    }

    pub fn throw_stone(&mut self) -> Result<(), ScheduleError> {
        self.schedule.dispatch("throw", ())
    }

    pub fn frame(&self) -> u64 {
        self.schedule.frame()
    }

    pub fn time(&self) -> Duration {
        self.schedule.now()
    }

    pub fn world(&self) -> &World {
        self.schedule.system().expect(ADDED)
    }

    pub fn guards(&self) -> &Guards {
        self.schedule.system().expect(ADDED)
    }

    pub fn residents(&self) -> impl Iterator<Item = &(Mind<Castle>, Body)> {
        let scene = self.schedule.system::<Scene<Castle>>().expect(ADDED);
        scene.descendants(ObjectId::ROOT).filter_map(|id| scene.get::<Resident>(id)?.alive.as_ref())
    }

    /// Runs a frame, and says what happened in it.
    pub fn step(&mut self) -> Result<Vec<String>, FrameError> {
        if let Some(trace) = &mut self.trace {
            trace.next_frame(&mut self.schedule).expect(ADDED);
        }
        self.schedule.update_parallel(FRAME)?;
        if let Some(trace) = &self.trace {
            trace.record_positions(&mut self.schedule).expect(ADDED);
        }
        Ok(std::mem::take(&mut self.system_mut::<Story>().0))
    }

    /// Whether a guard is chasing with all four subsystems busy.
    pub fn is_in_full_chase(&self) -> bool {
        self.guards().iter().any(|(_, mind, _)| {
            mind.state::<Chase>().is_some()
                && Mind::<Castle>::subsystems().all(|it| mind.task_name(it).is_some())
        })
    }

    fn narrated(&self) -> impl Iterator<Item = (&Mind<Castle>, &Body)> {
        self.guards().iter().take(NARRATED).map(|(_, mind, body)| (mind, body))
    }

    fn symbol(&self, cell: Cell) -> char {
        if let Some((_, body)) = self.narrated().find(|(_, body)| body.at == cell) {
            return body.name.chars().next().unwrap_or('G');
        }
        if self.world().thief.position() == Some(cell) { '@' } else { self.world().symbol(cell) }
    }
}

/// For `--live`.
impl Host for Simulation {
    type Game = Castle;
    type Body = Body;

    fn agents(&mut self) -> &mut impl Agents<Castle, Body> {
        self.system_mut::<Guards>()
    }

    fn name(body: &Body) -> impl fmt::Display {
        &body.name
    }

    fn position(body: &Body) -> Option<[f32; 2]> {
        Some(body.at.on_map())
    }

    fn clock(&self) -> (u64, Duration) {
        (self.frame(), self.time())
    }

    fn record_parts(&mut self, recorder: &Recorder) {
        trace::record_parts(&mut self.schedule, recorder).expect(ADDED);
    }

    fn save(&self) -> Result<Vec<u8>, HostError> {
        Ok(save::to_bytes(&self.schedule.save()?)?)
    }

    fn load(&mut self, bytes: &[u8]) -> Fallible {
        self.is_out_of_tune = self.has_reloaded;
        Ok(self.schedule.restore(&save::from_bytes(bytes)?)?)
    }

    fn step(&mut self, _: Duration) -> Fallible {
        Ok(Self::step(self).map(drop)?)
    }

    fn reload(&mut self) -> Result<bool, HostError> {
        let has_changed = Self::reload(self)?;
        let is_out_of_tune = std::mem::take(&mut self.is_out_of_tune) && !has_changed;
        if is_out_of_tune {
            self.schedule.dispatch("retune", ())?;
        }
        Ok(has_changed || is_out_of_tune)
    }
}

/// Guards beyond the level's own share its rounds, each starting one place further on.
pub fn garrison(level: &Level, seed: u64, count: usize, kinds: &Kinds) -> Result<Guards, String> {
    let mut guards = Guards::new();
    for (number, round) in level.rounds.iter().cycle().take(count).enumerate() {
        let (shift, mut places) = (number / level.rounds.len(), round.places.clone());
        places.rotate_left(shift % round.places.len());
        let name =
            if shift == 0 { round.name.clone() } else { format!("{} {}", round.name, shift + 1) };
        let mind = kinds.mind(&round.archetype, seed.rotate_left(32) ^ number as u64);
        let mind = mind.map_err(|error| format!("line {} of the level: {error}", round.line))?;
        guards.spawn(mind, Body::new(name, round.archetype.clone(), places));
    }
    Ok(guards)
}

/// The map, with the thief as `@`, and what each guard is doing.
impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (y, row) in (0..).zip(&self.world().level.grid.rows) {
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
