//! Recording a run, for `--trace`.

use std::collections::BTreeSet;
use std::path::Path;

use npc_mind::{Address, Recorder, Scene, Schedule};

use crate::guard::Castle;
use crate::jobs::{CastleTriggers, FRAME, Guards};
use crate::objects::each_resident;
use crate::simulation::Simulation;

const MOST_GUARDS: usize = 200;
const ENTRIES: usize = 1 << 16;

pub struct Trace {
    recorder: Recorder,
    recorded: BTreeSet<Address>,
    /// Residents come alive in the scene's first update, so they are looked for after it.
    frames_since_start: u64,
}

impl Trace {
    pub fn new(game: &Simulation) -> Self {
        let recorder = Recorder::with_capacity(ENTRIES);
        recorder.skip_to(game.frame(), game.time());
        recorder.set_backdrop(game.world().level.grid.backdrop());
        Self { recorder, recorded: BTreeSet::new(), frames_since_start: 0 }
    }

    /// A restore makes new parts, which have to be recorded anew.
    pub fn start_again(&mut self) {
        self.recorded.clear();
        self.frames_since_start = 0;
    }

    pub fn next_frame(&mut self, schedule: &mut Schedule) -> Option<()> {
        let Self { recorder, recorded, frames_since_start } = self;
        let guards = schedule.system_mut::<Guards>()?;
        let new = guards.iter().filter(|(id, ..)| !recorded.contains(id));
        let new =
            new.take(MOST_GUARDS - recorded.len()).map(|(id, _, body)| (id, body.name.clone()));
        for (id, name) in Vec::from_iter(new) {
            recorded.extend(guards.record(id, recorder, name).map(|()| id));
        }
        if *frames_since_start == 0 {
            record_parts(schedule, recorder)?;
        } else if *frames_since_start == 1 {
            each_resident(schedule.system_mut()?, |mind, body| mind.record(recorder, &body.name));
        }
        *frames_since_start += 1;
        recorder.next_frame(FRAME);
        Some(())
    }

    /// For the map, once a frame's moves are made.
    pub fn record_positions(&self, schedule: &mut Schedule) -> Option<()> {
        let guards = schedule.system_mut::<Guards>()?;
        self.recorded
            .iter()
            .for_each(|&id| _ = guards.record_position(id, |body| body.at.on_map()));
        each_resident(schedule.system_mut()?, |mind, body| mind.record_position(body.at.on_map()));
        Some(())
    }

    pub fn write(&self, path: &Path) -> Result<(), String> {
        crate::flags::write_trace(&self.recorder, path)
    }
}

pub fn record_parts(schedule: &mut Schedule, recorder: &Recorder) -> Option<()> {
    schedule.system_mut::<Scene<Castle>>()?.record(recorder, "Castle");
    schedule.system_mut::<CastleTriggers>()?.record(recorder, "Script");
    schedule.record(recorder, "Frame");
    Some(())
}
