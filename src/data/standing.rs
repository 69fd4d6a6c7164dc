//! Stopping the standing tasks that an edit has taken out of a data state.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{self, Filled};
use super::script::Script;
use super::{DataGame, Definitions};
use crate::{BoxedTask, Game, Mind, StateContext, Subsystem};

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
    let filled = layout::recall(state, old).or_else(|| Some(find_moved(old, script?, cx)));
    let mut outdated = filled.unwrap_or_default();
    let current = script.map(Script::filled).unwrap_or_default();
    outdated.retain(|it| !current.contains(it) && !current.contains(&(it.0, true)));
    stop(outdated, cx);
}

/// For a save from a definition that this process has never loaded.
fn find_moved<G: Game>(old: u32, script: &Script<G>, cx: &StateContext<G>) -> Filled {
    let busy = Mind::<G>::subsystems().filter(|&subsystem| !cx.is_idle(subsystem));
    busy.filter_map(|it| Some((it, script.layout.was_moved_from(it, old)?))).collect()
}

fn stop<G: Game>(filled: Filled, cx: &mut StateContext<G>) {
    for (subsystem, made_standing) in filled {
        cx.clear_tasks(subsystem);
        if made_standing {
            cx.set_standing(subsystem, false);
        }
    }
}
