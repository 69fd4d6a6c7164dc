//! Sharing out the roles of a squad.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::ReservingGame;
use crate::behaviour::holders::{self, holder_task};
use crate::kept_name::KeptName;
use crate::mind::{Claim, ClaimRule, NamedTarget, Resource, SavedChild, Standing, Terms, Wanted};
use crate::save::Wired;
use crate::time::Nanos;
use crate::{BoxedTask, Game, RegisteredTask, Status, Stop, StopWhen, Task, TaskContext};

/// Takes the first role in the agent's [squad](crate::Mind::set_squad) that has room, runs that role's task, and
/// ends as that does.
///
/// It goes on waiting for an earlier role. So when a leader dies or leaves, the agent that has waited longest takes
/// over, and its own role is refilled in turn. An agent with no squad is a squad of one.
///
/// A role is a [`Resource`] whose kind is the role's name, and whose id is that of the squad's address.
///
/// ```
/// # use npc_mind::prelude::*;
/// # use std::time::Duration;
/// # use npc_mind::behaviour::*;
/// # use npc_mind::RegisteredTask;
/// fn raid<G: ReservingGame>(lead: Tree<G>, search: Tree<G>, watch: Tree<G>) -> Roles<G> {
///     Roles::new().role("leader", 1, lead).role("searcher", 2, search).otherwise(watch)
/// }
/// ```
#[doc(alias("squad"))]
pub struct Roles<G: Game> {
    /// Each name and capacity.
    roles: Vec<(KeptName, u32)>,
    /// One for each role, and then any `otherwise`.
    tasks: Vec<BoxedTask<G>>,
    priority: i32,
    gives_up: bool,
    /// The position of the task that runs, and a copy of it as it was written.
    running: Option<(usize, BoxedTask<G>)>,
    stopping_since: Option<Duration>,
}
holder_task!(Roles<G: ReservingGame>);

/// A claim that is made now has been settled after this long, and one that must wait gets no verdict to wake it.
const UNTIL_SETTLED: Duration = Duration::from_nanos(1);

impl<G: Game> Roles<G> {
    /// One with no roles yet.
    pub fn new() -> Self {
        Self {
            roles: Vec::new(),
            tasks: Vec::new(),
            priority: 0,
            gives_up: false,
            running: None,
            stopping_since: None,
        }
    }

    /// Adds a role that `capacity` agents of a squad can have at once. Earlier roles are filled first. It replaces
    /// any role of the same name.
    #[must_use]
    pub fn role(mut self, name: &str, capacity: u32, task: impl RegisteredTask<G>) -> Self {
        if let Some(at) = self.roles.iter().position(|(known, _)| known.as_str() == name) {
            self.roles.remove(at);
            self.tasks.remove(at);
        }
        self.tasks.insert(self.roles.len(), BoxedTask::new(task));
        self.roles.push((KeptName::new(name), capacity));
        self
    }

    /// Runs `task` while every role is taken. Without this, the agent waits.
    #[must_use]
    pub fn otherwise(mut self, task: impl RegisteredTask<G>) -> Self {
        self.tasks.truncate(self.roles.len());
        self.tasks.push(BoxedTask::new(task));
        self
    }

    /// Has this agent served before those of lower priority, and take their roles.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Lets another agent have its role while it is suspended.
    #[must_use]
    pub fn give_up_if_suspended(self) -> Self {
        Self { gives_up: true, ..self }
    }

    fn lent_target(&self) -> Option<NamedTarget> {
        None
    }

    fn apply(&self, cx: &mut TaskContext<G>) {
        let squad = cx.squad().unwrap_or(cx.address()).id();
        let wanted = self.roles.iter().map(|(name, capacity)| Wanted {
            resource: Resource::of_kind(name.clone(), squad),
            capacity: Some(*capacity),
        });
        cx.reserve(Claim(Terms {
            wanted: wanted.collect(),
            rule: ClaimRule::Role,
            priority: self.priority,
            wait: Nanos::NEVER,
            gives_up: self.gives_up,
            is_optional: true,
            ..Terms::default()
        }));
        cx.sleep(UNTIL_SETTLED);
    }

    fn put_written_back(&mut self) {
        self.running.take().into_iter().for_each(|(at, written)| self.tasks[at] = written);
    }
}

impl<G: Game> Task<G> for Roles<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        self.put_written_back();
        self.stopping_since = None;
        self.apply(cx);
    }

    fn on_resume(&mut self, cx: &mut TaskContext<G>) {
        if self.gives_up {
            cx.sleep(UNTIL_SETTLED);
        }
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        // It is `None` if the role is lost, and must be asked for again.
        let position = match cx.claim().map(|claim| claim.standing) {
            Some(Standing::Held(role)) => Some(role as usize),
            Some(Standing::Refused(_)) if !self.roles.is_empty() => None,
            _ => Some(self.roles.len()),
        };
        if let Some((at, _)) = self.running
            && (position != Some(at) || self.stopping_since.is_some())
        {
            if !holders::stop(&mut self.tasks[at], &mut self.stopping_since, cx) {
                return Status::Running;
            }
            self.put_written_back();
        }
        let Some(position) = position else {
            self.apply(cx);
            return Status::Running;
        };
        let Some(task) = self.tasks.get_mut(position) else { return holders::await_verdict(cx) };
        self.running.get_or_insert_with(|| (position, task.clone()));
        holders::run(task, cx)
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        let Some((at, _)) = self.running else { return StopWhen::Now };
        holders::ask(&mut self.tasks[at], cx, stop)
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut self.tasks
    }
}

/// These names are part of the save format, and are the keys in data files.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Roles")]
pub(crate) struct SavedRoles<'a> {
    #[serde(deserialize_with = "distinct")]
    roles: Vec<SavedRole<'a>>,
    #[serde(default)]
    otherwise: Option<SavedChild<'a>>,
    #[serde(default)]
    priority: i32,
    #[serde(default)]
    give_up_if_suspended: bool,
    #[serde(default, rename = "_running")]
    running: Option<(usize, SavedChild<'a>)>,
    #[serde(default, rename = "_stopping_since")]
    stopping_since: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Role")]
struct SavedRole<'a> {
    name: KeptName,
    #[serde(default = "one")]
    capacity: u32,
    task: SavedChild<'a>,
}

fn distinct<'de, 'a, D: Deserializer<'de>>(from: D) -> Result<Vec<SavedRole<'a>>, D::Error> {
    let (roles, mut names) = (Vec::<SavedRole<'a>>::deserialize(from)?, BTreeSet::new());
    match roles.iter().map(|role| role.name.as_str()).find(|&name| !names.insert(name)) {
        Some(name) => Err(de::Error::custom(format_args!("two roles are called `{name}`"))),
        None => Ok(roles),
    }
}

fn one() -> u32 {
    1
}

impl<G: Game> Wired for Roles<G> {
    type Wire<'a> = SavedRoles<'a>;

    fn to_wire(&self) -> SavedRoles<'_> {
        let roles = self.roles.iter().cloned().zip(&self.tasks);
        SavedRoles {
            roles: roles
                .map(|((name, capacity), task)| SavedRole { name, capacity, task: task.to_wire() })
                .collect(),
            otherwise: self.tasks.get(self.roles.len()).map(Wired::to_wire),
            priority: self.priority,
            give_up_if_suspended: self.gives_up,
            running: self.running.as_ref().map(|(at, written)| (*at, written.to_wire())),
            stopping_since: self.stopping_since,
        }
    }

    fn from_wire(saved: SavedRoles<'static>) -> Self {
        let (roles, tasks): (_, Vec<_>) =
            saved.roles.into_iter().map(|role| ((role.name, role.capacity), role.task)).unzip();
        let tasks = Vec::from_iter(tasks.into_iter().chain(saved.otherwise).map(Wired::from_wire));
        let running = saved.running.filter(|&(at, _)| at < tasks.len());
        Self {
            roles,
            tasks,
            priority: saved.priority,
            gives_up: saved.give_up_if_suspended,
            running: running.map(|(at, written)| (at, Wired::from_wire(written))),
            stopping_since: saved.stopping_since,
        }
    }
}

impl<G: Game> Default for Roles<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Clone for Roles<G> {
    fn clone(&self) -> Self {
        let Self { roles, tasks, running, .. } = self;
        Self { roles: roles.clone(), tasks: tasks.clone(), running: running.clone(), ..*self }
    }
}

impl<G: Game> fmt::Debug for Roles<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Roles").field("roles", &self.roles).field("tasks", &self.tasks).finish()
    }
}
