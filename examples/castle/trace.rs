//! Recording a run, for `--trace`.

use std::collections::BTreeSet;
use std::path::Path;

use npc_mind::{Address, Recorder, Scene, Schedule};

use crate::guard::Castle;
use crate::jobs::{CastleTriggers, FRAME, Guards};
use crate::objects::each_resident;

const MOST_GUARDS: usize = 200;
const ENTRIES: usize = 1 << 16;

pub struct Trace {
    recorder: Recorder,
    recorded: BTreeSet<Address>,
    /// Residents come alive in the scene's first update, so they are looked for after it.
    frames_since_start: u64,
}

impl Trace {
    pub fn new() -> Self {
        Self {
            recorder: Recorder::with_capacity(ENTRIES),
            recorded: BTreeSet::new(),
            frames_since_start: 0,
        }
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
            schedule.system_mut::<Scene<Castle>>()?.record(recorder, "Castle");
            schedule.system_mut::<CastleTriggers>()?.record(recorder, "Script");
            schedule.record(recorder, "Frame");
        } else if *frames_since_start == 1 {
            each_resident(schedule.system_mut()?, |mind, body| mind.record(recorder, &body.name));
        }
        *frames_since_start += 1;
        recorder.next_frame(FRAME);
        Some(())
    }

    pub fn write(&self, path: &Path) -> Result<(), String> {
        crate::flags::write_trace(&self.recorder, path)
    }
}
