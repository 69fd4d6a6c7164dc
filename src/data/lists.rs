//! A data state's lists of tasks: starting them, and carrying them on after an edit.
//!
//! Each entry of a list is a task in its queue. One with steps of its own runs as a branch of the
//! list's shared plan, and follows edits within it as any [`Tree`] does. The state sees to the
//! order of the entries, for which it keeps an outline of the lists that it has started.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

use crate::behaviour::Tree;
use crate::behaviour::tree::{Key, ListPlan, find_in_list, names_of_task};
use crate::mind::catalog;
use crate::save::SharedText;
use crate::{BoxedTask, FinishedTask, Game, Mind, StateContext, Subsystem};

pub(super) struct Lists<G: Game> {
    /// In the order of their turns.
    lists: Vec<(Subsystem, ListPlan<G>)>,
    outline: Outline,
    /// The outline as JSON. It is `None` for a state with no lists, standing subsystems or names.
    pub(super) text: Option<SharedText>,
}

/// These names are part of the save format.
#[derive(Default, Serialize, Deserialize)]
struct Outline {
    standing: Vec<String>,
    /// By subsystem.
    lists: BTreeMap<String, ListOutline>,
    /// A hash of the state's parameters and variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    names: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct ListOutline {
    fingerprint: u64,
    /// For each entry: its key, and a hash of its name.
    entries: Vec<(u32, u16)>,
}

fn hash_of(name: &str) -> u16 {
    xxh64(name.as_bytes(), 0) as u16
}

impl ListOutline {
    fn keys(&self) -> Vec<Key> {
        self.entries.iter().map(|(key, _)| key.to_le_bytes()).collect()
    }
}

impl<G: Game> Default for Lists<G> {
    fn default() -> Self {
        Self { lists: Vec::new(), outline: Outline::default(), text: None }
    }
}

impl<G: Game> Lists<G> {
    pub(super) fn new(
        lists: Vec<(Subsystem, ListPlan<G>)>,
        standing: impl Iterator<Item = Subsystem>,
        names: Option<u64>,
    ) -> Self {
        let mut outline = Outline {
            standing: standing.map(|it| it.name().to_owned()).collect(),
            names,
            ..Outline::default()
        };
        outline.standing.sort();
        for (subsystem, list) in &lists {
            let entry =
                |(key, task): (Key, &BoxedTask<G>)| (u32::from_le_bytes(key), hash_of(task.name()));
            let entries = list.keys().zip(&list.entries).map(entry).collect();
            outline.lists.insert(
                subsystem.name().to_owned(),
                ListOutline { fingerprint: list.fingerprint(), entries },
            );
        }
        let is_empty = lists.is_empty() && outline.standing.is_empty() && names.is_none();
        let text = serde_json::to_string(&outline)
            .ok()
            .filter(|_| !is_empty)
            .map(|text| SharedText::new(&text));
        Self { lists, outline, text }
    }

    pub(super) fn start(&self, cx: &mut StateContext<G>) {
        self.lists.iter().for_each(|(subsystem, list)| start(list, *subsystem, cx));
    }

    /// Brings the queues of `state` up to date, which were filled by lists with the outline `old`. `left` is a
    /// task that has just left its queue. `is_as_written` says that the state's own `tasks` have not been edited.
    ///
    /// It says whether it could. If not, it has done nothing, and the state must start again.
    pub(super) fn carry_on(
        &self,
        (state, old): (&str, &str),
        is_as_written: bool,
        left: Option<&FinishedTask<G>>,
        cx: &mut StateContext<G>,
    ) -> bool {
        let old = serde_json::from_str::<Outline>(old).ok();
        let Some(old) = old.filter(|old| old.standing == self.outline.standing) else {
            return false;
        };
        for subsystem in Mind::<G>::subsystems() {
            let list = self.lists.iter().find(|(it, _)| *it == subsystem).map(|(_, list)| list);
            let today = list.zip(self.outline.lists.get(subsystem.name()));
            match (old.lists.get(subsystem.name()), today) {
                (None, None) => {}
                (Some(_), None) => cx.clear_tasks(subsystem),
                (None, Some((list, _))) => start(list, subsystem, cx),
                (Some(old), Some((_, new))) if old.fingerprint == new.fingerprint => {}
                (Some(old), Some((list, new))) => {
                    let left = left.filter(|task| task.subsystem() == subsystem);
                    let edited = EditedList { state, subsystem, old, new, list };
                    // A list that has ended does not run again just because a task or a tree that it names has changed.
                    let has_ended = left.is_none() && cx.is_idle(subsystem);
                    if !(has_ended && (is_as_written || edited.old_keys() == new.keys())) {
                        edited.carry_on(left, cx);
                    }
                }
            }
        }
        true
    }
}

fn start<G: Game>(list: &ListPlan<G>, subsystem: Subsystem, cx: &mut StateContext<G>) {
    cx.clear_tasks(subsystem);
    queue(&list.entries, subsystem, cx);
}

fn queue<G: Game>(tasks: &[BoxedTask<G>], subsystem: Subsystem, cx: &mut StateContext<G>) {
    tasks.iter().for_each(|task| cx.queue_task(subsystem, task.clone()));
}

struct EditedList<'a, G: Game> {
    state: &'a str,
    subsystem: Subsystem,
    old: &'a ListOutline,
    new: &'a ListOutline,
    list: &'a ListPlan<G>,
}

impl<G: Game> EditedList<'_, G> {
    /// Goes on after the entry that has `left`, or else with the one at the front, or else starts again.
    fn carry_on(&self, left: Option<&FinishedTask<G>>, cx: &mut StateContext<G>) {
        let (subsystem, entries) = (self.subsystem, &self.list.entries);
        let queued = Vec::from_iter(cx.tasks(subsystem).map(|task| task.name()));
        let left_tree = left.and_then(FinishedTask::get::<Tree<G>>);
        if !left_tree.is_some_and(Tree::is_lost) {
            let ended = left.and_then(|task| self.find(left_tree, task.name(), &queued));
            if let Some(position) = ended {
                cx.clear_tasks(subsystem);
                return queue(&entries[position + 1..], subsystem, cx);
            }
            let front = cx.tasks(subsystem).next().and_then(|task| {
                let tree = task.get::<Tree<G>>();
                Some((self.find(tree, task.name(), &queued[1..])?, tree.is_some()))
            });
            if let Some((position, is_tree)) = front {
                cx.keep_only_first(subsystem);
                if is_tree {
                    // It may be asleep with a step that is gone.
                    cx.wake_first(subsystem);
                }
                return queue(&entries[position + 1..], subsystem, cx);
            }
        }
        let text = format!(
            "`{}` has a new list of tasks for {}, which starts again",
            self.state,
            subsystem.name()
        );
        log::warn!("agent {}: its data state {text}", cx.address());
        cx.note_as("DataState", &text);
        start(self.list, subsystem, cx);
    }

    /// Those of the old list, as they would be if its tasks had had today's names.
    fn old_keys(&self) -> Vec<Key> {
        self.old.keys().into_iter().map(|key| self.list.key_today(key)).collect()
    }

    /// The position in today's list of the entry called `name`, which has the tasks `behind` it.
    fn find(
        &self,
        tree: Option<&Tree<G>>,
        name: &'static str,
        behind: &[&'static str],
    ) -> Option<usize> {
        if let Some(tree) = tree {
            return self.list.position_of(tree);
        }
        // The queue is the end of the old list, unless the game has put tasks of its own there.
        let position = self.old.entries.len().checked_sub(behind.len() + 1)?;
        let was_called = |(name, &(_, hash)): (&&'static str, &(u32, u16))| {
            names_of_task(catalog::<G>, name).into_iter().any(|name| hash_of(name) == hash)
        };
        let is_rest_of_list =
            [name].iter().chain(behind).zip(&self.old.entries[position..]).all(was_called);
        let found = find_in_list(&self.old_keys(), position, &self.new.keys())?;
        (is_rest_of_list && self.list.entries[found].name() == name).then_some(found)
    }
}
