//! A mind as a tree of text.

use std::fmt;

use super::recording::STATES;
use crate::mind::erased::ErasedTask;
use crate::mind::store::queues::{Phase, SlotId};
use crate::mind::{BoxedState, Game, Lane, Mind};
use crate::save::show::{Shown, plain_name};
use crate::trace::Row;

/// The stack, or one queue. Its first row is its heading.
#[derive(PartialEq)]
pub(in crate::mind) struct Section {
    pub(in crate::mind) name: &'static str,
    pub(in crate::mind) rows: Vec<Row>,
}

impl Section {
    fn new(name: &'static str, status: &'static str) -> Self {
        let heading = Row { depth: 0, name: name.into(), parameters: String::new(), status };
        Self { name, rows: vec![heading] }
    }
}

impl<G: Game> Mind<G> {
    pub(in crate::mind) fn outline(&self) -> Vec<Section> {
        let mut states = Section::new(STATES, "");
        for (level, frame) in self.frames().iter().enumerate() {
            let (name, parameters) =
                (plain_name(frame.state.name()).into(), frame.state.parameters());
            let status = if level + 1 < self.frames().len() { "suspended" } else { "" };
            states.rows.push(Row { depth: 1, name, parameters, status });
            for (_, id) in self.queues.parked().filter(|&(parked_at, _)| parked_at == level) {
                self.add_task(&mut states.rows, 2, id, "parked");
            }
        }
        std::iter::once(states).chain(Lane::all().map(|lane| self.queue(lane))).collect()
    }

    fn queue(&self, lane: Lane<G>) -> Section {
        let subsystem = lane.subsystem();
        let status = match (self.is_standing(subsystem), self.is_enabled(subsystem)) {
            (false, true) => "",
            (true, true) => "standing",
            (false, false) => "disabled",
            (true, false) => "standing, disabled",
        };
        let mut section = Section::new(lane.name(), status);
        for id in self.queues.live(lane.index()) {
            let status = match self.queues.slot(id).phase {
                Phase::New => "waiting",
                Phase::Running if self.queues.since(lane.index()) > self.clock => "asleep",
                Phase::Running => "",
                Phase::Suspended => "suspended",
            };
            self.add_task(&mut section.rows, 1, id, status);
        }
        section
    }

    fn add_task(&self, rows: &mut Vec<Row>, depth: usize, id: SlotId, status: &'static str) {
        // A copy, because a task lends its children only through `&mut`.
        add_with_children(rows, depth, &mut *self.queues.slot(id).task().clone(), status);
    }
}

fn add_with_children<G: Game>(
    rows: &mut Vec<Row>,
    depth: usize,
    task: &mut dyn ErasedTask<G>,
    status: &'static str,
) {
    let (name, parameters) =
        (plain_name(task.name()).into(), Shown::new(task.payload()).parameters());
    rows.push(Row { depth, name, parameters, status });
    for child in task.offspring() {
        let status = match (child.is_running(), child.is_started()) {
            (true, _) => "",
            (false, true) => "suspended",
            (false, false) => "waiting",
        };
        add_with_children(rows, depth + 1, child.erased(), status);
    }
}

impl<G: Game> BoxedState<G> {
    pub(in crate::mind) fn parameters(&self) -> String {
        state_parameters(self.name(), self.0.payload())
    }
}

pub(super) fn state_parameters(name: &str, fields: &dyn crate::save::Payload) -> String {
    let parameters = Shown::new(fields).parameters();
    // A data state's one parameter is the name that it is shown by.
    if parameters == format!(" {{ name: {name:?} }}") { String::new() } else { parameters }
}

/// The stack from the bottom up and then each queue, as a tree with parameters.
///
/// ```text
/// states
///   Patrol (suspended)
///     Walk { to: 5 } (parked)
///   Search
/// senses (standing)
///   Watch
/// movement
///   Sequence
///     Wait { time: 2s }
///   Walk { to: 9 } (waiting)
/// communication
/// action
/// ```
impl<G: Game> fmt::Display for Mind<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Row { depth, name, parameters, status } in
            self.outline().into_iter().flat_map(|it| it.rows)
        {
            write!(f, "{:1$}{name}{parameters}", "", 2 * depth)?;
            if status.is_empty() { writeln!(f) } else { writeln!(f, " ({status})") }?;
        }
        Ok(())
    }
}
