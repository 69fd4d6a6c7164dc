//! Carrying an agent's progress over to today's tree.

use std::collections::BTreeMap;

use super::identity::{Identities, Mark};
use crate::behaviour::engine::{Entries, Kind, ROOT, State, StepId, Steps};
use crate::save::SharedText;

/// An entry, with its step given by a mark.
pub(super) type Marked = (SharedText, State);

pub(super) struct Migration {
    /// The top of the branch that it runs. It is `None` if that is gone.
    pub(super) top: Option<StepId>,
    pub(super) entries: Entries,
    /// For each task in `entries`, its position among the old ones. The others are to be interrupted.
    pub(super) kept_tasks: Vec<usize>,
    /// The steps that must start again, because something that was running in them is gone. One that
    /// lies within another comes first.
    pub(super) restarts: Vec<StepId>,
    /// Each `Finally` that was running, and that the running steps have moved out of.
    pub(super) clean_ups: Vec<StepId>,
}

/// The tasks that were running, by position.
pub(super) trait OldTasks {
    /// Whether one can go on as the task of `step`.
    fn can_go_on(&mut self, position: usize, step: StepId) -> bool;
    /// Whether one is a wait whose event has come.
    fn has_heard(&self, position: usize) -> bool;
}

/// For a caller that asks only where the steps are.
impl OldTasks for () {
    fn can_go_on(&mut self, _: usize, _: StepId) -> bool {
        true
    }

    fn has_heard(&self, _: usize) -> bool {
        false
    }
}

struct Placer<'a> {
    steps: &'a Steps,
    identities: &'a Identities,
    /// Each with the old position of its task, if it has one.
    placed: BTreeMap<StepId, (State, usize)>,
    restarts: Vec<StepId>,
    /// Each `Finally` that had yet to clean up.
    unclean: Vec<StepId>,
}

pub(super) fn migrate(
    steps: &Steps,
    identities: &Identities,
    old: &[Marked],
    old_tasks: &mut dyn OldTasks,
) -> Migration {
    let mut placer = Placer {
        steps,
        identities,
        placed: BTreeMap::new(),
        restarts: Vec::new(),
        unclean: Vec::new(),
    };
    let mut tasks = old.iter().filter(|(_, state)| *state == State::Task).count();
    // The old number and the new place of the entry that was placed last, ended ones aside.
    let mut last: Option<(StepId, StepId)> = None;
    let mut is_branch = false;
    // The old numbers of listeners that have heard their events, until their nodes are reached.
    let mut heard = Vec::new();
    // Backwards, so that a node can be found from the running steps beneath it.
    for (text, state) in old.iter().rev() {
        let state = &match *state {
            State::Scope { id, .. } => State::Scope { id, is_declared: false },
            state => state,
        };
        tasks -= usize::from(*state == State::Task);
        let Some((old_step, mark)) = Mark::step_in(text).zip(Mark::parse(text)) else {
            placer.restarts.push(ROOT);
            continue;
        };
        is_branch |= mark.is_in_branch;
        if mark.is_listener {
            // Its node starts today's listeners.
            heard.extend((*state == State::Task && old_tasks.has_heard(tasks)).then_some(old_step));
            continue;
        }
        if let State::CleaningUp(_) = state {
            let own = identities.find(&mark);
            placer.unclean.retain(|&step| Some(step) != own);
        } else if !matches!(state, State::Ended(_)) {
            placer.unclean.extend(identities.find_above(&mark, Kind::Finally));
        }
        let beneath = last
            .filter(|&(step, _)| step.wrapping_sub(old_step) < mark.size)
            .map(|(_, place)| place);
        let place = match (*state, beneath) {
            (State::Ended(_), _) => {
                placer.place_ending(&mark, *state);
                continue;
            }
            (State::Task, _) => placer.place(&mark, (*state, tasks), &mut |step| {
                steps[step].node.is_none() && old_tasks.can_go_on(tasks, step)
            }),
            (State::Ready, _) => placer.place(&mark, (*state, 0), &mut |_| true),
            (_, None) => {
                placer.place(&mark, (*state, 0), &mut |step| is_of_kind(identities, step, &mark))
            }
            (State::Chosen { at, scored, has_heard }, Some(beneath)) => {
                let own = heard.extract_if(.., |step| step.wrapping_sub(old_step) < mark.size);
                let state = State::Chosen { at, scored, has_heard: own.count() > 0 || has_heard };
                placer.place_above(&mark, state, beneath)
            }
            (state, Some(beneath)) => placer.place_above(&mark, state, beneath),
        };
        last = Some((old_step, place));
    }
    let top = match last {
        Some((_, place)) if is_branch => Some(steps.branch_of(place)).filter(|&top| top != ROOT),
        _ => Some(ROOT),
    };
    placer.finish(top)
}

fn is_of_kind(identities: &Identities, step: StepId, mark: &Mark) -> bool {
    identities
        .signature(step)
        .zip(mark.own.as_ref())
        .is_some_and(|(signature, own)| signature.kind == own.signature.kind)
}

impl Placer<'_> {
    /// Places an entry at its step, if that is still there and `fits`. Otherwise the nearest step that
    /// survives is to start again. It gives the one or the other.
    fn place(
        &mut self,
        mark: &Mark,
        entry: (State, usize),
        fits: &mut dyn FnMut(StepId) -> bool,
    ) -> StepId {
        let found = self.identities.find(mark);
        // A label may have passed to a step of another type, such as a node round the old one.
        let mut steps = found.into_iter().chain(self.identities.find_by_content(mark));
        if let Some(step) = steps.find(|&step| !self.placed.contains_key(&step) && fits(step)) {
            self.placed.insert(step, entry);
            return step;
        }
        let restart = found.or_else(|| self.identities.find_enclosing(mark)).unwrap_or(ROOT);
        self.restarts.push(restart);
        restart
    }

    /// Gives a count or a timer to the likeliest node above the running step `beneath`, if any is of its kind.
    fn place_above(&mut self, mark: &Mark, state: State, beneath: StepId) -> StepId {
        let is_free = |&step: &StepId| {
            !self.placed.contains_key(&step) && is_of_kind(self.identities, step, mark)
        };
        let mut nodes = self.steps.path_up(beneath).filter(is_free);
        let (found, signature) =
            (self.identities.find(mark), mark.own.as_ref().map(|own| own.signature));
        let node = match found {
            Some(found) => nodes.find(|&node| node == found),
            None => nodes
                .clone()
                .find(|&node| self.identities.signature(node) == signature)
                .or_else(|| nodes.next()),
        };
        self.placed.extend(node.map(|node| (node, (state, 0))));
        beneath
    }

    /// An ending that is not placed only lets its step run once more.
    fn place_ending(&mut self, mark: &Mark, state: State) {
        let parent_kind = mark.above.first().map(|parent| parent.signature.kind);
        if let Some(step) = self.identities.find(mark)
            && self.identities.signature(self.steps[step].parent).map(|signature| signature.kind)
                == parent_kind
        {
            self.placed.entry(step).or_insert((state, 0));
        }
    }

    fn running(&self) -> Vec<StepId> {
        let running =
            self.placed.iter().filter(|(_, (state, _))| !matches!(state, State::Ended(_)));
        running.map(|(&step, _)| step).chain(self.restarts.iter().copied()).collect()
    }

    fn finish(mut self, top: Option<StepId>) -> Migration {
        let steps = self.steps;
        let mut migration = Migration {
            top,
            entries: Entries::default(),
            kept_tasks: Vec::new(),
            restarts: Vec::new(),
            clean_ups: Vec::new(),
        };
        let Some(top) = top else { return migration };

        // Each running step, and each node above one, with a child of that node that is running.
        let mut running = BTreeMap::<StepId, Option<StepId>>::new();
        for step in self.running() {
            if steps.branch_of(step) != top {
                // It has moved into or out of what a game's composite holds.
                let holder = steps.path_up(step).find(|&it| steps.branch_of(it) == top);
                self.restarts.push(holder.unwrap_or(top));
                self.restarts.retain(|&it| it != step);
                self.placed.remove(&step);
                continue;
            }
            running.entry(step).or_default();
            for child in steps.path_up(step).take_while(|&child| child != top) {
                let node = steps[child].parent;
                if *running.entry(node).or_default().get_or_insert(child) != child
                    && steps.kind(node) != Some(Kind::Parallel)
                {
                    // Steps that ran side by side no longer do.
                    self.restarts.push(node);
                }
            }
        }
        self.placed.retain(|&step, (state, _)| {
            let may_have_ended = step != top
                && !running.contains_key(&step)
                && running.contains_key(&steps[step].parent);
            may_have_ended || !matches!(state, State::Ended(_))
        });

        self.unclean.retain(|step| {
            !running.contains_key(step)
                && steps.kind(*step) == Some(Kind::Finally)
                && steps.branch_of(*step) == top
        });
        self.unclean.sort_unstable_by(|first, second| second.cmp(first));
        self.unclean.dedup();
        migration.clean_ups = self.unclean;
        self.restarts.sort_unstable_by(|first, second| second.cmp(first));
        self.restarts.dedup();
        migration.restarts = self.restarts;
        for (step, (state, task)) in self.placed {
            migration.entries.set(step, state);
            migration.kept_tasks.extend((state == State::Task).then_some(task));
        }
        migration
    }
}
