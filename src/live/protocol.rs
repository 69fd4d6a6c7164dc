//! What the page and the game say to each other, as JSON. `inspect/viewer/types.d.ts` has the same names.

use std::collections::BTreeMap;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::breakpoints::Breakpoint;
use super::inputs::{Action, Input};
use crate::Address;

/// An address as `#7`, because a JavaScript number cannot hold every one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AgentId(pub(super) Address);

impl Serialize for AgentId {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("#{}", self.0.id()))
    }
}

impl<'de> Deserialize<'de> for AgentId {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let id =
            String::deserialize(from)?.strip_prefix('#').and_then(|number| number.parse().ok());
        id.map(|id| Self(Address::new(id)))
            .ok_or_else(|| D::Error::custom("an agent's id is like `#7`"))
    }
}

/// Asks for what is new. The server answers it with no help from the game's thread.
#[derive(Deserialize)]
pub(super) struct Poll {
    /// That of the last answer. If the status has another, the page is sent everything afresh.
    pub(super) history: Option<u64>,
    /// The page's place in each track, by the track's id.
    pub(super) cursors: BTreeMap<u64, u64>,
}

/// What the game's thread does between two frames.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Find(String),
    Watch(Vec<AgentId>),
    Unwatch(AgentId),
    Pause,
    Step,
    Run,
    Breakpoints(Vec<Breakpoint>),
    Input { agent: AgentId, action: Action },
    DropInput(usize),
    Rewind(u64),
    Save,
}

/// The bytes to answer with, or why the order is refused.
pub(super) type Answer = Result<Vec<u8>, String>;
pub(super) type Asker = SyncSender<Answer>;

/// An order on its way to the game's thread.
pub(super) struct Pending {
    pub(super) order: Order,
    pub(super) asker: Asker,
    /// When the server stops waiting for the answer.
    pub(super) deadline: Instant,
}

#[derive(Default, Serialize)]
pub(super) struct Status {
    /// It differs each time that a game is started.
    pub(super) run: u32,
    /// It changes whenever entries are taken back.
    pub(super) history: u64,
    pub(super) paused: Option<String>,
    /// The frame that the game is at, if it is paused.
    pub(super) frame: u64,
    pub(super) is_rewound: bool,
    /// The earliest frame that it can go back to, or why it cannot.
    pub(super) earliest: Option<u64>,
    pub(super) no_rewind: Option<String>,
    pub(super) snapshot_bytes: usize,
    /// The agent that a breakpoint has stopped it for.
    pub(super) culprit: Option<AgentId>,
    pub(super) watched: Vec<AgentId>,
    pub(super) breakpoints: Vec<Breakpoint>,
    pub(super) inputs: Vec<Input>,
    pub(super) events: &'static [&'static str],
}
