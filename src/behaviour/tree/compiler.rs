//! Flattening nested composites, and the trees that they use, into one plan.

use std::cell::Cell;
use std::sync::Arc;

use super::{Naming, Tree};
use crate::behaviour::engine::{Composite, Kind, Parts, Plan, ROOT, Role, Step, StepId, Steps};
use crate::behaviour::{Bark, RandomWait, Wait, WaitForEvent, planner};
use crate::{BoxedTask, Game, Status};

/// With those of the trees that it uses, each time that it uses them.
const MOST_STEPS: usize = 1 << 16;
pub(super) const MOST_LEVELS: usize = 128;

/// Why a tree cannot run.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("there is no tree `{0}`")]
    Unknown(String),
    #[error("it would hold itself without end: {0}")]
    Cycle(String),
    #[error("it has over {MOST_STEPS} steps, counting those of the trees that it uses")]
    TooLarge,
    #[error("it is over {MOST_LEVELS} levels deep, counting those of the trees that it uses")]
    TooDeep,
}

/// Gives the tree that has a name now or had it once: today's name, and the tree as it was written.
pub(super) type FindTree<'a, G> = &'a dyn Fn(&str) -> Option<(&'a str, &'a BoxedTask<G>)>;

pub(super) struct Compiler<'a, G: Game> {
    find: FindTree<'a, G>,
    steps: Steps,
    parts: Vec<Parts<G>>,
    /// The trees that are being added, outermost first.
    open_trees: Vec<&'a str>,
    /// Counts the steps that come from named trees, and what it stood at before this plan. A list's
    /// own steps are bounded by its file.
    counted: (&'a Cell<usize>, usize),
}

impl<'a, G: Game> Compiler<'a, G> {
    pub(super) fn new(find: FindTree<'a, G>, count: &'a Cell<usize>) -> Self {
        Self {
            find,
            steps: Steps::default(),
            parts: Vec::new(),
            open_trees: Vec::new(),
            counted: (count, count.get()),
        }
    }

    pub(super) fn tree(mut self, name: &str, naming: Naming<G>) -> Result<Arc<Plan<G>>, Fault> {
        self.add_tree(name, Step::default(), Parts::NONE, 0)?;
        Ok(self.finish(naming))
    }

    /// A plan whose root only holds `tasks`, each as a branch.
    #[cfg(feature = "data")]
    pub(super) fn list(
        mut self,
        tasks: &[BoxedTask<G>],
        naming: Naming<G>,
    ) -> Result<Arc<Plan<G>>, Fault> {
        self.steps.0.push(Step::default());
        self.parts.push(Parts::NONE);
        for task in tasks {
            self.add_held(task, ROOT, 1)?;
        }
        self.steps[ROOT].end = self.steps.len();
        Ok(self.finish(naming))
    }

    fn finish(self, mut naming: Naming<G>) -> Arc<Plan<G>> {
        let Self { mut steps, parts, .. } = self;
        steps.add_shortcuts();
        naming.titles.resize_with(parts.len(), Default::default);
        let mut plan = Plan::new(steps, parts);
        plan.naming = Some(Box::new(naming));
        Arc::new(plan)
    }

    fn add_tree(
        &mut self,
        name: &str,
        mut step: Step,
        parts: Parts<G>,
        depth: usize,
    ) -> Result<(), Fault> {
        let (name, written) = (self.find)(name).ok_or_else(|| Fault::Unknown(name.to_owned()))?;
        if let Some(first) = self.open_trees.iter().position(|&open| open == name) {
            return Err(Fault::Cycle(format!(
                "{} -> {name}",
                self.open_trees[first..].join(" -> ")
            )));
        }
        if depth > 0 {
            step.label.get_or_insert_with(|| name.into());
        }
        self.open_trees.push(name);
        self.add(written, step, parts, depth + 1)?;
        self.open_trees.pop();
        Ok(())
    }

    /// `step` and `parts` hold what its parent keeps about `task`.
    fn add(
        &mut self,
        task: &BoxedTask<G>,
        mut step: Step,
        parts: Parts<G>,
        depth: usize,
    ) -> Result<(), Fault> {
        if depth > MOST_LEVELS {
            return Err(Fault::TooDeep);
        }
        let (count, before) = self.counted;
        count.set(count.get() + usize::from(!self.open_trees.is_empty()));
        if count.get() - before > MOST_STEPS {
            return Err(Fault::TooLarge);
        }
        if let Some(tree) = task.get::<Tree<G>>().filter(|tree| !tree.has_arguments()) {
            return self.add_tree(tree.name(), step, parts, depth);
        }
        let Some(composite) = Composite::inside(task) else {
            return self.add_task(task.clone(), step, parts, depth);
        };
        let (written, id) = (&composite.plan, self.steps.len());
        if composite.kind() == Kind::Label || composite.kind() == Kind::Scope && id != ROOT {
            step.label = step.label.or_else(|| written.steps.node(ROOT).params.name.clone());
        }
        if matches!(composite.kind(), Kind::Label | Kind::Scope)
            && written.steps.extra_child(ROOT).is_none()
        {
            return self.add(composite.child(ROOT + 1), step, parts, depth + 1);
        }
        let Step { node, name, .. } = written.steps[ROOT].clone();
        let Parts { condition, scorer, .. } = written.parts[0].clone();
        self.steps.0.push(Step { node, name, ..step });
        self.parts.push(Parts { condition, scorer, ..parts });
        for child in written.steps.children(ROOT) {
            let Parts { guard, score, .. } = &written.parts[child as usize];
            let parts = Parts { guard: guard.clone(), score: score.clone(), ..Parts::NONE };
            let Step { role, weight, case, is_guarded, ref label, .. } = written.steps[child];
            let step = Step {
                parent: id,
                role,
                weight,
                case,
                is_guarded,
                label: label.clone(),
                ..Step::default()
            };
            self.add(composite.child(child), step, parts, depth + 1)?;
        }
        self.steps[id].end = self.steps.len();
        let listens = self.steps.children(id).any(|child| self.steps[child].listens);
        self.steps[id].listens = listens;
        (self.steps[id].fate, self.steps[id].cooldown) =
            (self.steps.fate_of(id), self.steps.cooldown_of(id));
        Ok(())
    }

    /// A game's own composite is a task like any other, except that each child with steps of its own
    /// becomes a held branch. So a running copy holds none of their definitions.
    fn add_task(
        &mut self,
        mut task: BoxedTask<G>,
        step: Step,
        parts: Parts<G>,
        depth: usize,
    ) -> Result<(), Fault> {
        let id = self.steps.len();
        self.steps.0.push(step);
        self.parts.push(parts);
        Plan::study(&mut self.steps, id, &mut task);
        self.steps[id].unsaved = planner::share_definition(&mut task);
        for child in task.listed_children() {
            if child.composed().is_some() || !child.listed_children().is_empty() {
                self.add_held(
                    &std::mem::replace(child, BoxedTask::new(Tree::named(""))),
                    id,
                    depth + 1,
                )?;
            }
        }
        self.steps[id].end = self.steps.len();
        self.parts[id as usize].task = Some(task);
        Ok(())
    }

    fn add_held(&mut self, task: &BoxedTask<G>, parent: StepId, depth: usize) -> Result<(), Fault> {
        let id = self.steps.len();
        self.add(task, Step { parent, role: Role::Held, ..Step::default() }, Parts::NONE, depth)?;
        // Its holder knows it by the name that it was written under.
        self.steps[id].name = task.name();
        Ok(())
    }
}

impl<G: Game> Plan<G> {
    /// What is probably a mistake in it.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let steps = &self.steps;
        let is_slow = |id: StepId| {
            self.parts[id as usize].task.as_ref().is_some_and(|task| {
                task.get::<Wait>().is_some_and(|wait| *wait != Wait::new(Default::default()))
                    || task.get::<RandomWait>().is_some()
                    || task.get::<WaitForEvent>().is_some()
                    || task.get::<Bark>().is_some()
            })
        };
        (0..steps.len()).filter_map(|node| warn_of_slow_guard(steps, node, &is_slow)).collect()
    }
}

fn warn_of_slow_guard(
    steps: &Steps,
    node: StepId,
    is_slow: &dyn Fn(StepId) -> bool,
) -> Option<String> {
    let kind =
        steps[node].node.as_ref().filter(|it| it.params.reactive && it.kind != Kind::Switch)?.kind;
    let goes_on = if kind == Kind::Sequence { Status::Done } else { Status::Failed };
    let mut earlier = steps.children(node).filter(|&child| steps.next_sibling(child).is_some());
    let slow = earlier.find(|&child| !may_end_at_once(steps, child, goes_on, is_slow))?;
    Some(format!(
        "a reactive `{}` starts its earlier tasks again in each turn, and `{}` takes time. So it would \
         keep interrupting the tasks after it. Use `Priority`, or one that is not reactive",
        kind.short_name(),
        crate::save::show::plain_name(steps[slow].name),
    ))
}

/// It is false only if `step` is sure to take time before it ends with `status`. Nothing is known of a game's tasks.
fn may_end_at_once(
    steps: &Steps,
    step: StepId,
    status: Status,
    is_slow: &dyn Fn(StepId) -> bool,
) -> bool {
    let Some(node) = &steps[step].node else { return !is_slow(step) };
    let may = |child, status| may_end_at_once(steps, child, status, is_slow);
    let (mut children, is_done) = (steps.main_children(step), status == Status::Done);
    let is_endless = node.params.times.is_none();
    match node.kind {
        Kind::Sequence if is_done => children.all(|child| may(child, status)),
        Kind::Fallback if !is_done => children.all(|child| may(child, status)),
        Kind::Sequence | Kind::Fallback => {
            children.next().is_none_or(|first| is_quick(steps, first, is_slow))
        }
        Kind::Repeat if is_done && is_endless => false,
        Kind::Retry if !is_done && is_endless => false,
        Kind::Invert => may(step + 1, if is_done { Status::Failed } else { Status::Done }),
        Kind::Cooldown if is_done => may(step + 1, status),
        Kind::Repeat | Kind::Retry if node.params.times == Some(0) => true,
        Kind::Timeout if node.params.time.is_zero() => true,
        Kind::Repeat
        | Kind::Retry
        | Kind::Timeout
        | Kind::Finally
        | Kind::Force
        | Kind::Locked
        | Kind::WindDown => is_quick(steps, step + 1, is_slow),
        Kind::Parallel if is_done && node.params.rule == Default::default() => {
            children.all(|child| may(child, status))
        }
        Kind::Parallel => children.any(|child| is_quick(steps, child, is_slow)),
        _ => true,
    }
}

/// Whether `step` may end at once in either way. It looks only at the way in, so that it costs little.
fn is_quick(steps: &Steps, step: StepId, is_slow: &dyn Fn(StepId) -> bool) -> bool {
    match steps.kind(step) {
        None => !is_slow(step),
        Some(
            Kind::Sequence
            | Kind::Fallback
            | Kind::Invert
            | Kind::Force
            | Kind::Finally
            | Kind::Locked
            | Kind::WindDown,
        ) => steps.main_children(step).next().is_none_or(|first| is_quick(steps, first, is_slow)),
        Some(_) => true,
    }
}
