//! Stopping the standing tasks that an edit has taken out of a data state.
//!
//! A standing task outlasts its state, so an edit that moves or removes one must stop it. The
//! game's own standing tasks must run on, and a mind does not record who queued what. All that a
//! save holds is the fingerprint of the state's definition, so this works back from that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError, RwLock};

use xxhash_rust::xxh64::xxh64;

use super::node::{Node, Value};
use super::script::Script;
use super::{DataGame, Definitions};
use crate::{BoxedTask, Game, Mind, StateContext, Subsystem};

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

fn recall(state: &str, fingerprint: u32) -> Option<Filled> {
    LOADED.read().unwrap_or_else(PoisonError::into_inner).get(state)?.get(&fingerprint).cloned()
}

/// A state's `tasks` and `standing`, as they were written.
#[derive(Default)]
pub(super) struct Layout {
    tasks: Option<Node>,
    standing: Option<Node>,
    /// Changes when either is edited.
    pub(super) fingerprint: u32,
    /// Answers of `was_moved_from`, which every agent in an old save asks.
    answers: Mutex<BTreeMap<(Subsystem, u32), Option<bool>>>,
}

impl Layout {
    pub(super) fn of(state: &Node) -> Self {
        let [tasks, standing] = ["tasks", "standing"].map(|key| state.get(key).cloned());
        let canonical = tasks.as_ref().map(Node::canonical).unwrap_or_default();
        let fingerprint = fingerprint(&canonical, standing.as_ref());
        Self { tasks, standing, fingerprint, answers: Mutex::default() }
    }

    /// Whether the definition with this fingerprint was this one, but for one list of tasks being
    /// in `subsystem`. If so, it gives whether that definition made `subsystem` standing.
    fn was_moved_from(&self, subsystem: Subsystem, old: u32) -> Option<bool> {
        const MOST_ANSWERS: usize = 256;
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() == MOST_ANSWERS {
            answers.clear();
        }
        *answers.entry((subsystem, old)).or_insert_with(|| self.try_moves_from(subsystem, old))
    }

    fn try_moves_from(&self, subsystem: Subsystem, old: u32) -> Option<bool> {
        let from = Node::of_text(subsystem.name());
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

/// `tasks` is their canonical text. Saves hold this, so it must never change for the same definition.
fn fingerprint(tasks: &str, standing: Option<&Node>) -> u32 {
    let standing = standing.map(Node::canonical).unwrap_or_default();
    xxh64([tasks, &standing].concat().as_bytes(), 0) as u32
}

/// Standing tasks that a state listed before a reload, and lists no more. An agent that left the
/// state before then has no fingerprint to show that it runs them.
#[derive(Clone, PartialEq)]
pub(super) struct Retired {
    subsystem: Subsystem,
    tasks: Vec<&'static str>,
}

/// Notes in `new` what each state has retired, in this reload and in earlier ones.
pub(super) fn retire<G: Game>(old: &Definitions<G>, new: &mut Definitions<G>) {
    // A task that some state still lists in that subsystem may be running for that state.
    let listed = new.scripts.values().flat_map(|script| &script.tasks);
    let listed =
        listed.flat_map(|(known, tasks)| tasks.iter().map(|it| (known.subsystem, it.name())));
    let listed: BTreeSet<_> = listed.collect();

    let mut retired = BTreeMap::<String, Vec<Retired>>::new();
    for (name, script) in &old.scripts {
        let Some(successor) = new.script(name) else { continue };
        let standing = script.tasks.iter().filter(|(known, _)| script.standing.contains(known));
        let standing = standing.map(|(known, tasks)| Retired {
            subsystem: known.subsystem,
            tasks: tasks.iter().map(BoxedTask::name).collect(),
        });
        for mut it in standing.chain(old.retired.get(name).into_iter().flatten().cloned()) {
            it.tasks.retain(|&task| !listed.contains(&(it.subsystem, task)));
            if !it.tasks.is_empty() {
                let list = retired.entry(successor.name.clone()).or_default();
                list.retain(|known| *known != it);
                list.push(it);
            }
        }
    }
    new.retired = retired;
}

/// For an agent that enters `state`, and may have been in it before a reload.
pub(super) fn stop_retired<G: DataGame>(state: &str, cx: &mut StateContext<G>) {
    let retired = G::definitions(cx.owner).retired.get(state).into_iter().flatten();
    let running = retired
        .filter(|it| cx.task_name(it.subsystem).is_some_and(|task| it.tasks.contains(&task)));
    stop(running.map(|it| (it.subsystem, true)).collect(), cx);
}

/// For an agent that leaves `state`, which it entered when that had the fingerprint `old`. `script`
/// is what the state has become, unless it is gone.
pub(super) fn stop_outdated<G: Game>(
    state: &str,
    old: u32,
    script: Option<&Script<G>>,
    cx: &mut StateContext<G>,
) {
    let mut outdated = match (recall(state, old), script) {
        (Some(filled), _) => filled,
        // The save is from a definition that this process has never loaded.
        (None, Some(script)) => {
            let busy = Mind::<G>::subsystems().filter(|&subsystem| !cx.is_idle(subsystem));
            busy.filter_map(|it| Some((it, script.layout.was_moved_from(it, old)?))).collect()
        }
        (None, None) => return,
    };
    let current = script.map(Script::filled).unwrap_or_default();
    outdated.retain(|it| !current.contains(it) && !current.contains(&(it.0, true)));
    stop(outdated, cx);
}

fn stop<G: Game>(filled: Filled, cx: &mut StateContext<G>) {
    for (subsystem, made_standing) in filled {
        cx.clear_tasks(subsystem);
        if made_standing {
            cx.set_standing(subsystem, false);
        }
    }
}
