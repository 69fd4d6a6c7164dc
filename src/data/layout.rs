//! Which subsystems a data state fills, and which it filled before an edit.
//!
//! A standing task outlasts its state, so an edit that moves or removes one must stop it. The
//! game's own standing tasks must run on, and a mind does not record who queued what. All that a
//! save holds is the fingerprint of the state's definition, so this works back from that.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, RwLock};

use xxhash_rust::xxh64::xxh64;

use super::node::{Node, Value};
use crate::Subsystem;

/// The subsystems that a definition lists under `tasks`, each with whether it makes it standing.
pub(super) type Filled = Vec<(Subsystem, bool)>;

/// Every definition with tasks that this process has loaded, by name and fingerprint. It is not in
/// `Definitions`, because a game that loads its own text replaces those whole.
static LOADED: RwLock<BTreeMap<String, BTreeMap<u32, Filled>>> = RwLock::new(BTreeMap::new());

pub(super) fn remember(state: &str, fingerprint: u32, filled: Filled) {
    if !filled.is_empty() {
        let mut loaded = LOADED.write().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(state.to_owned()).or_default().insert(fingerprint, filled);
    }
}

pub(super) fn recall(state: &str, fingerprint: u32) -> Option<Filled> {
    LOADED.read().unwrap_or_else(PoisonError::into_inner).get(state)?.get(&fingerprint).cloned()
}

/// A state's `tasks` and `standing`, as they were written.
#[derive(Default)]
pub(super) struct Layout {
    tasks: Option<Node>,
    standing: Option<Node>,
    /// Answers of `was_moved_from`, which every agent in an old save asks.
    answers: Mutex<BTreeMap<(Subsystem, u32), Option<bool>>>,
}

impl Layout {
    pub(super) fn of(state: &Node) -> Self {
        let [tasks, standing] = ["tasks", "standing"].map(|key| state.get(key).cloned());
        Self { tasks, standing, answers: Mutex::default() }
    }

    /// Saves hold this, so it must never change for the same definition.
    pub(super) fn fingerprint(&self) -> u32 {
        fingerprint(&spelling(self.tasks.as_ref()), self.standing.as_ref())
    }

    /// Whether the definition with this fingerprint was this one, but for one list of tasks being
    /// in `subsystem`. If so, it gives whether that definition made `subsystem` standing.
    pub(super) fn was_moved_from(&self, subsystem: Subsystem, old: u32) -> Option<bool> {
        const MOST_ANSWERS: usize = 256;
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() == MOST_ANSWERS {
            answers.clear();
        }
        *answers.entry((subsystem, old)).or_insert_with(|| self.try_moves_from(subsystem, old))
    }

    fn try_moves_from(&self, subsystem: Subsystem, old: u32) -> Option<bool> {
        let from = Node::unwritten(Value::Text(subsystem.name().to_owned()));
        let tasks = self.tasks.as_ref()?.entries()?;
        let standing = self.standing.as_ref().and_then(Node::items).unwrap_or_default();
        tasks.iter().enumerate().find_map(|(at, (to, _))| {
            let mut moved = tasks.to_vec();
            moved[at].0 = from.clone();
            let moved = Node::unwritten(Value::Table(moved)).canonical();
            let matches = |list: &Vec<Node>| {
                let written = Node::unwritten(Value::List(list.clone()));
                fingerprint(&moved, Some(&written)) == old
                    || list.is_empty() && fingerprint(&moved, None) == old
            };
            let list = earlier_lists(standing, &from, to).into_iter().find(matches)?;
            Some(list.iter().any(|it| it.text() == from.text()))
        })
    }
}

/// What `standing` may have been before tasks moved `from` one subsystem `to` another.
fn earlier_lists(standing: &[Node], from: &Node, to: &Node) -> Vec<Vec<Node>> {
    // The list may repeat names, and the work here grows with the square of its length.
    const LONGEST: usize = 16;
    let with_to: Vec<Node> = standing.iter().take(LONGEST).cloned().collect();
    let without_to = with_to.iter().filter(|it| it.text() != to.text()).cloned().collect();
    let mut lists = Vec::new();
    for list in [with_to, without_to] {
        for at in 0..=list.len() {
            lists.push([&list[..at], std::slice::from_ref(from), &list[at..]].concat());
        }
        lists.push(list);
    }
    lists
}

fn spelling(node: Option<&Node>) -> String {
    node.map(Node::canonical).unwrap_or_default()
}

fn fingerprint(tasks: &str, standing: Option<&Node>) -> u32 {
    xxh64([tasks, &spelling(standing)].concat().as_bytes(), 0) as u32
}
