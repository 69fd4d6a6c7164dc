//! What the user does to agents. Each input belongs to a frame, and is given again whenever that is played again.

use std::sync::Weak;

use serde::{Deserialize, Serialize};

use super::protocol::AgentId;
use super::{Agents, Host};
use crate::names::nearest;
use crate::{Game, Mind, Status};

const MOST_INPUTS: usize = 256;

#[derive(Clone, Serialize)]
pub(super) struct Input {
    /// It is given just after this frame.
    frame: u64,
    agent: AgentId,
    action: Action,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    /// An event's name, or the event as JSON.
    Send(String),
    Force {
        subsystem: String,
        task: String,
        is_done: bool,
    },
}

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) all: Vec<Input>,
    /// The forced outcomes that wait for their tasks' turns. No save holds them.
    forced: Vec<(Input, Weak<()>)>,
}

impl Inputs {
    /// Says what is wrong with an input, if anything is.
    pub(super) fn check<H: Host>(
        &self,
        host: &mut H,
        agent: AgentId,
        action: &Action,
    ) -> Result<(), String> {
        let (mind, _) =
            host.agents().get(agent.0).ok_or("that agent is not in the game at this frame")?;
        match action {
            _ if self.all.len() == MOST_INPUTS => {
                Err(format!("there are {MOST_INPUTS} inputs already"))
            }
            Action::Send(text) => read_event::<H::Game>(text).map(drop),
            Action::Force { subsystem, task, .. } => {
                let mut count = 0;
                mind.visit_running(&mut |queue, name, has_children| {
                    count += usize::from(queue == subsystem && name == task && !has_children);
                });
                match count {
                    1 => Ok(()),
                    0 => Err(format!(
                        "`{task}` is not running at the game's frame, or has tasks within it"
                    )),
                    _ => Err(format!(
                        "`{task}` is running {count} times there, and a force cannot tell those apart"
                    )),
                }
            }
        }
    }

    pub(super) fn add(&mut self, frame: u64, agent: AgentId, action: Action) {
        self.all.push(Input { frame, agent, action });
    }

    pub(super) fn check_drop(&self, position: usize, frame: u64) -> Result<(), String> {
        let input = self.all.get(position).ok_or("there is no such input")?;
        if input.frame < frame {
            Err(format!("it has been given: rewind to frame {} first", input.frame))
        } else {
            Ok(())
        }
    }

    pub(super) fn forget_before(&mut self, frame: u64) {
        self.all.retain(|input| input.frame >= frame);
    }

    /// Forgets those that follow `frame`, which a snapshot now holds.
    pub(super) fn forget_at(&mut self, frame: u64) {
        self.all.retain(|input| input.frame != frame);
    }

    /// The forces that still wait, for a snapshot to keep beside its save.
    pub(super) fn waiting(&self) -> Vec<Input> {
        self.forced.iter().filter(|(_, it)| it.strong_count() > 0).map(|it| it.0.clone()).collect()
    }

    /// Has those wait again, in a game that has just been loaded.
    pub(super) fn restore<H: Host>(&mut self, host: &mut H, waiting: &[Input]) {
        self.forced.clear();
        for input in waiting {
            let mind = host.agents().get(input.agent.0).map(|(mind, _)| mind);
            let forced = mind.and_then(|mind| input.action.force(mind, false));
            self.forced.extend(forced.map(|it| (input.clone(), it)));
        }
    }

    /// Gives those that follow `frame`.
    pub(super) fn give<H: Host>(&mut self, host: &mut H, frame: u64) {
        self.forced.retain(|(_, it)| it.strong_count() > 0);
        for input in self.all.iter().filter(|input| input.frame == frame) {
            host.agents().change(input.agent.0, &mut |mind| {
                self.forced.extend(input.action.apply(mind).map(|it| (input.clone(), it)));
            });
        }
    }
}

impl Action {
    fn apply<G: Game>(&self, mind: &mut Mind<G>) -> Option<Weak<()>> {
        match self {
            Self::Send(text) => {
                mind.record_input(&format!("sends {text}"));
                mind.send(read_event::<G>(text).ok()?);
                None
            }
            Self::Force { task, is_done, .. } => {
                let forced = self.force(mind, true);
                let verb = if forced.is_some() {
                    "forces"
                } else {
                    "finds no task to force, so cannot make"
                };
                let outcome = if *is_done { "be done" } else { "fail" };
                mind.record_input(&format!("{verb} {task} to {outcome}"));
                forced
            }
        }
    }

    fn force<G: Game>(&self, mind: &mut Mind<G>, wakes: bool) -> Option<Weak<()>> {
        let Self::Force { subsystem, task, is_done } = self else { return None };
        let status = if *is_done { Status::Done } else { Status::Failed };
        mind.force_outcome((subsystem, task), status, wakes)
    }
}

fn read_event<G: Game>(text: &str) -> Result<G::Event, String> {
    let (text, names) = (text.trim(), G::event_names());
    if names.is_empty() || text.starts_with(['{', '"']) {
        return serde_json::from_str(text).map_err(|error| format!("that is no event: {error}"));
    }
    if !names.contains(&text) {
        return Err(format!("there is no event `{text}`{}", nearest(text, names.iter().copied())));
    }
    serde_json::from_value(text.into())
        .map_err(|_| format!("`{text}` holds a value, so write it as JSON: {{\"{text}\": …}}"))
}
