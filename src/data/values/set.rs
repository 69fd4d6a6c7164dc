//! Writing a variable, or a field of memory.

use serde::{Deserialize, Serialize};

use super::bound::{made_by, wait_or_fail};
use super::expression::{Sources, Undeclared};
use super::template::{Template, Unfilled, read, to_node};
use super::{SET, from_code};
use crate::data::DataGame;
use crate::data::capture::capture;
use crate::data::node::{Node, Value};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Set<G: Game> {
    /// A variable, or `memory.` and a path.
    name: String,
    to: Template<G>,
    /// It runs first, and `to` can read its fields as `result`.
    task: Option<BoxedTask<G>>,
    #[serde(default, rename = "_has_run")]
    has_run: bool,
}

/// Puts `value` at `path` within a captured value, and says whether that has a place for it. A map can gain its last key.
fn replace_at(whole: &mut Node, path: &[&str], value: Node) -> bool {
    let Some((&first, rest)) = path.split_first() else {
        *whole = value;
        return true;
    };
    let part = match &mut whole.value {
        Value::List(items) => first.parse().ok().and_then(|at: usize| items.get_mut(at)),
        Value::Table(entries) => {
            if rest.is_empty() && entries.iter().all(|(key, _)| key.key() != first) {
                entries.push((
                    Node::made(Value::Text(first.to_owned())),
                    Node::unwritten(Value::Null),
                ));
            }
            entries.iter_mut().find(|(key, _)| key.key() == first).map(|(_, part)| part)
        }
        _ => None,
    };
    part.is_some_and(|part| replace_at(part, rest, value))
}

impl<G: DataGame> Set<G> {
    fn write(&self, cx: &mut TaskContext<G>) -> Result<(), Unfilled> {
        let result =
            self.task.as_ref().map(|task| from_code(made_by(task).fields().for_other_formats()));
        let result = result.transpose().map_err(Unfilled::Fault)?;
        let value = self.to.hold(&Sources { facts: &cx.facts(), result: result.as_ref() })?;
        cx.note_as("Set", &format_args!("{} = {value}", self.name));
        let Some(path) = self.name.strip_prefix("memory.") else {
            let scope = cx.scope;
            let variable = cx.ledger_mut().variables.get_mut(scope, &self.name);
            *variable
                .ok_or_else(|| Unfilled::Undeclared(Undeclared(self.name.as_str().into())))? =
                value;
            return Ok(());
        };
        // serde can write a field only by making the whole value anew.
        let mut memory = capture(&*cx.memory).map_err(Unfilled::Fault)?;
        if !replace_at(&mut memory, &Vec::from_iter(path.split('.')), to_node(&value, true)) {
            return Err(Unfilled::Fault(format!("`{}` is not there at present", self.name)));
        }
        *cx.memory = read(&memory, &G::definitions(cx.owner).names).map_err(Unfilled::Fault)?;
        Ok(())
    }
}

impl<G: DataGame> Task<G> for Set<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.has_run = false;
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if let Some(task) = self.task.as_mut().filter(|_| !self.has_run) {
            let status = task.perform_and_spend(cx);
            cx.sleep(task.sleep_left(cx));
            if status != Status::Done {
                return status;
            }
            self.has_run = true;
        }
        match self.write(cx) {
            Ok(()) => Status::Done,
            Err(unfilled) => wait_or_fail(SET, unfilled, cx),
        }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        // Until it starts it is not listed, or a tree would run it as a branch, whose fields are out of reach.
        self.task.as_mut().filter(|task| task.is_started()).map_or(&mut [], std::slice::from_mut)
    }

    fn listening(&self) -> crate::Listening {
        self.task.as_ref().map_or(crate::Listening::No, Task::listening)
    }
}

impl<G: Game> Clone for Set<G> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), to: self.to.clone(), task: self.task.clone(), ..*self }
    }
}

impl<G: DataGame> RegisteredTask<G> for Set<G> {
    const NAME: &'static str = SET;
}
