//! Which agents are recorded.

use std::collections::BTreeSet;

use super::protocol::AgentId;
use super::{Agents, Host};
use crate::Recorder;

const MOST_WATCHED: usize = 256;

/// One that has gone stays in it, since a rewind may bring it back.
#[derive(Default)]
pub(super) struct Watched(pub(super) BTreeSet<AgentId>);

impl Watched {
    pub(super) fn add(&mut self, host: &mut impl Host, ids: &[AgentId]) -> Result<(), String> {
        let count = |watched: &Self| {
            watched.0.len() + ids.iter().filter(|id| !watched.0.contains(id)).count()
        };
        if count(self) > MOST_WATCHED {
            self.0.retain(|id| host.agents().get(id.0).is_some());
        }
        if count(self) > MOST_WATCHED {
            return Err(format!("at most {MOST_WATCHED} agents can be watched"));
        }
        self.0.extend(ids);
        Ok(())
    }

    pub(super) fn remove(&mut self, host: &mut impl Host, id: AgentId) {
        if self.0.remove(&id)
            && let Some((mind, _)) = host.agents().get(id.0)
        {
            mind.stop_recording();
        }
    }

    /// Starts recording any that is new or restored, and notes where each is.
    pub(super) fn record<H: Host>(&self, host: &mut H, recorder: &Recorder) {
        for id in &self.0 {
            let Some((mind, body)) = host.agents().get(id.0) else { continue };
            if !mind.is_recorded_on(recorder) {
                mind.record(recorder, H::name(body).to_string());
            }
            H::position(body).into_iter().for_each(|position| mind.record_position(position));
        }
    }

    /// Keeps what the game does from now on out of the recording.
    pub(super) fn stop_recording(&self, host: &mut impl Host) {
        for id in &self.0 {
            host.agents().get(id.0).into_iter().for_each(|(mind, _)| mind.stop_recording());
        }
        host.record_parts(&Recorder::with_capacity(1));
    }
}
