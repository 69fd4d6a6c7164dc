//! Finding the `finished` rules that can never fire, and the histories that have nothing to keep.
//!
//! These are warnings, because Rust code can queue a task, or define a child, that no file lists.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::capture::capture;
use super::error::Faults;
use super::node::{Node, Value};
use super::script::{Occasion, Rule, Script};
use crate::behaviour::{Bark, Ending, Wait};
use crate::names::RESERVED_PREFIX;
use crate::save::show::plain_name;
use crate::{BoxedTask, Game, RegisteredTask, Subsystem};

/// Which ways a task can end.
#[derive(Clone, Copy, Default)]
struct Endings {
    done: bool,
    failed: bool,
}

impl Endings {
    const DONE: Self = Self { done: true, failed: false };
    const FAILED: Self = Self { done: false, failed: true };
    const EITHER: Self = Self { done: true, failed: true };

    fn allows(self, wanted: Option<Ending>) -> bool {
        self.done && wanted != Some(Ending::Failed) || self.failed && wanted != Some(Ending::Done)
    }
}

/// What a state can hear of, going by the files.
#[derive(Default)]
struct Tasks {
    /// Those that are in a queue themselves.
    queued: BTreeMap<&'static str, Endings>,
    /// Those in a queue behind one that never ends, with its name.
    blocked: BTreeMap<&'static str, &'static str>,
    /// Those that a ready-made composite runs, with the name of the outermost.
    nested: BTreeMap<String, &'static str>,
    /// Those that the game's own tasks hold, and may queue.
    held: BTreeSet<String>,
    /// Any of the game's own tasks may queue any other.
    has_games_own: bool,
}

impl Tasks {
    fn add_queue<G: Game>(&mut self, queue: &[BoxedTask<G>]) {
        let mut endless = None;
        for task in queue {
            let node = capture(task).unwrap_or(Node::unwritten(Value::Null));
            let parameters = as_task(&node).map_or(&node, |(_, parameters)| parameters);
            let endings = endings(task, parameters);
            if let Some(endless) = endless {
                self.blocked.insert(task.name(), endless);
            } else {
                let known = self.queued.entry(task.name()).or_default();
                known.done |= endings.done;
                known.failed |= endings.failed;
                endless = (!endings.allows(None)).then_some(task.name());
            }
            let is_games_own = !task.name().starts_with(RESERVED_PREFIX);
            self.has_games_own |= is_games_own;
            self.add_parts(parameters, task.name(), is_games_own);
        }
    }

    fn add_parts(&mut self, node: &Node, outermost: &'static str, mut is_held: bool) {
        if let Some((name, _)) = as_task(node) {
            if is_held {
                self.held.insert(name.to_owned());
            } else {
                self.nested.insert(name.to_owned(), outermost);
            }
            is_held |= !name.starts_with(RESERVED_PREFIX);
            self.has_games_own |= is_held;
        }
        let values = node.entries().unwrap_or_default().iter().map(|(_, value)| value);
        for part in values.chain(node.items().unwrap_or_default()) {
            self.add_parts(part, outermost, is_held);
        }
    }

    fn may_end(&self, task: &str, outcome: Option<Ending>) -> bool {
        self.held.contains(task) || self.queued.get(task).is_some_and(|it| it.allows(outcome))
    }

    /// Why none of these ends as a rule wants, given that none does. It is `None` if there is too
    /// little to go by.
    fn explain(&self, task: &str, outcome: Option<Ending>) -> Option<String> {
        let name = plain_name(task);
        Some(if let Some(endings) = self.queued.get(task) {
            let never = match outcome.filter(|_| endings.allows(None)) {
                Some(Ending::Done) => "is never done",
                Some(Ending::Failed) => "never fails",
                None => "never ends",
            };
            format!("this state's `{name}` {never}")
        } else if let Some(endless) = self.blocked.get(task) {
            format!("`{name}` waits behind a `{}` that never ends", plain_name(endless))
        } else if let Some(parent) = self.nested.get(task).map(|it| plain_name(it)) {
            format!(
                "`{name}` runs only inside `{parent}`, and a state does not hear of a composite's \
                 children; write `finished = \"{parent}\"`, or list `{name}` by itself"
            )
        } else if !self.has_games_own && !self.queued.is_empty() {
            format!("this state has no `{name}` among its tasks")
        } else {
            return None;
        })
    }
}

/// The registered name and the parameters, if `node` is a captured [`BoxedTask`].
fn as_task(node: &Node) -> Option<(&str, &Node)> {
    let [(key, parameters)] = node.get("progress").and(node.get("task"))?.entries()? else {
        return None;
    };
    Some((key.text()?.split_once('@')?.0, parameters))
}

fn endings<G: Game>(task: &BoxedTask<G>, parameters: &Node) -> Endings {
    let is_unlimited = parameters.get("times").is_some_and(|it| matches!(it.value, Value::Null));
    match task.name().strip_prefix(RESERVED_PREFIX).unwrap_or_default() {
        "Wait" if task.get() == Some(&Wait::new(Duration::MAX)) => Endings::default(),
        "Wait" | "RandomWait" | "SendEvent" | "Bark" => Endings::DONE,
        "Repeat" if is_unlimited => Endings::FAILED,
        "Retry" if is_unlimited => Endings::DONE,
        _ => Endings::EITHER,
    }
}

/// `states` has each definition, with the node that it was read from.
pub(super) fn check<G: Game>(states: &[(Script<G>, &Node)], warnings: &mut Faults) {
    let scripts = || states.iter().map(|(script, _)| script);
    for (script, node) in states.iter().filter(|it| it.0.history && it.0.first.is_none()) {
        if !scripts().any(|it| it.parent.as_ref().is_some_and(|parent| parent.0 == script.name)) {
            let text = format!(
                "`history` does nothing, unless a state in Rust is a child of `{0}`: no state has \
                 `parent = \"{0}\"`",
                script.name
            );
            warnings.push((node.get("history").and_then(|it| it.spot), text));
        }
    }
    let is_finished = |rule: &Rule<G>| matches!(rule.occasion, Occasion::Finished(..));
    if !scripts().flat_map(|script| &script.rules).any(is_finished) {
        return;
    }

    // Whichever state is on top hears the tasks of a standing subsystem.
    let standing: BTreeSet<Subsystem> =
        scripts().flat_map(|script| &script.standing).map(|known| known.subsystem).collect();
    let mut shared = Tasks::default();
    let queues = scripts().flat_map(|script| &script.tasks);
    queues.filter(|it| standing.contains(&it.0.subsystem)).for_each(|it| shared.add_queue(it.1));
    // A line can come from `say` in any state, or from the game.
    shared.queued.insert(<Bark as RegisteredTask<G>>::NAME, Endings::DONE);

    for (script, node) in states.iter().filter(|it| it.0.rules.iter().any(is_finished)) {
        let mut own = Tasks { has_games_own: shared.has_games_own, ..Tasks::default() };
        script.tasks.values().for_each(|queue| own.add_queue(queue));
        // The endings of each task that a rule with no other test has taken.
        let mut taken = BTreeMap::<&str, Endings>::new();
        let written = node.get("rules").and_then(Node::items).unwrap_or_default();
        for (rule, node) in script.rules.iter().zip(written) {
            let Occasion::Finished(ref task, outcome) = rule.occasion else { continue };
            let taken = taken.entry(task.as_str()).or_default();
            let cause = if !(Endings { done: !taken.done, failed: !taken.failed }).allows(outcome) {
                Some(": an earlier rule is always followed in its place".to_owned())
            } else if own.may_end(task, outcome) || shared.may_end(task, outcome) {
                None
            } else {
                let cause = own.explain(task, outcome);
                cause.map(|cause| format!(", unless Rust code queues the task: {cause}"))
            };
            let spot = node.get("finished").and_then(|it| it.spot);
            warnings.extend(cause.map(|cause| (spot, format!("this rule can never fire{cause}"))));
            if rule.after.max(rule.after_total).is_zero()
                && rule.idle.is_none()
                && rule.when.is_none()
            {
                taken.done |= outcome != Some(Ending::Failed);
                taken.failed |= outcome != Some(Ending::Done);
            }
        }
    }
}
