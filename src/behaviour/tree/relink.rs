//! Linking an agent's tree to today's plan, and carrying its running tasks over an edit.

use std::time::Duration;

use super::identity::{Mark, names_of_task};
use super::migration::{Marked, Migration, OldTasks, migrate};
use super::saved::Title;
use super::{Link, Tree, Unlinked};
use crate::behaviour::WaitForEvent;
use crate::behaviour::engine::{self, Entries, Plan, ROOT, Role, Run, State, StepId};
use crate::behaviour::planner::Planner;
use crate::kept_name::KeptName;
use crate::mind::{MindEvent, PooledList, catalog};
use crate::{BoxedTask, Game, Registry, TaskContext};

impl<G: Game> Tree<G> {
    #[inline(never)]
    pub(super) fn relink(&mut self, cx: &mut TaskContext<G>) {
        cx.tell(MindEvent::TreeLinked);
        let find = |name: &str, cx: &TaskContext<G>| {
            Registry::<G>::get().map_err(|error| error.to_string())?.plan(name, cx.owner)
        };
        let old_title = match &self.link {
            Link::Named(name) => {
                return match find(name.as_str(), cx) {
                    Ok(plan) => self.link = Link::Linked(plan),
                    Err(fault) => log::error!(
                        "agent {}: tree `{}` fails, because {fault}",
                        cx.address(),
                        self.name()
                    ),
                };
            }
            Link::Unlinked(saved) => saved.title.clone(),
            Link::Linked(plan) => plan.title(self.run.top).clone(),
        };
        let (title, marked) = (Title::parse(&old_title), self.marked_entries());
        let plan = match find(title.plan, cx) {
            Ok(plan) => plan,
            Err(_) if title.plan != title.name => return self.lose(title, cx),
            Err(fault) => {
                log::error!("agent {}: tree `{}` fails, because {fault}", cx.address(), title.name);
                return self.lose(title, cx);
            }
        };
        if let Some((entries, top)) = plan.unchanged_entries(title, &marked) {
            self.run = Run::new(entries, std::mem::take(&mut self.run.tasks), top);
            self.run.give_definitions(&plan);
            self.link = Link::Linked(plan);
            return;
        }
        let tasks = &mut self.run.tasks;
        let Migration { top, entries, kept_tasks, restarts, clean_ups } =
            migrate(&plan.steps, plan.identities(), &marked, &mut Carried { tasks, plan: &plan });
        let Some(top) = top else { return self.lose(title, cx) };

        // It may have slept with a step that is gone.
        cx.sleep(Duration::ZERO);
        // The rest changes only after these hooks, so that a panic in one leaves it all to be done again.
        let mut stopped = Vec::new();
        for (position, task) in tasks.iter_mut().enumerate() {
            if !kept_tasks.contains(&position) {
                stopped.push(task.name());
                task.interrupt(cx);
            }
        }
        let mut kept = PooledList::default();
        kept_tasks.iter().for_each(|&position| kept.insert(kept.len(), tasks[position].clone()));
        // A held branch or a planner finds the edit in its own next turn, which it must not sleep through.
        for task in kept.iter_mut() {
            task.wake_children::<Self>(cx.clock().now);
            if task.get::<Planner<G>>().is_some() {
                task.wake(cx.clock().now);
            }
        }
        *self = Self { link: Link::Linked(plan.clone()), run: Run::new(entries, kept, top) };
        self.run.give_definitions(&plan);

        clean_ups.iter().for_each(|&step| self.run.end(&plan, cx, step));
        close_scopes(&marked, &self.run.entries, cx);
        for (position, &step) in restarts.iter().enumerate() {
            let is_outermost =
                restarts[position + 1..].iter().all(|&outer| plan.steps[outer].end <= step);
            // A `WindDown` that started afresh would let the stop that waits for it through.
            let is_winding_down = plan.steps.kind(step) == Some(engine::Kind::WindDown)
                && matches!(self.run.entries.state(step), Some(State::CleaningUp(_)));
            let step = if is_winding_down { plan.steps[step + 1].end } else { step };
            self.run.restart(&plan, cx, step);
            if is_outermost {
                let from = plan.steps.describe_path(top, step);
                let from = from.as_deref().unwrap_or("its start");
                let place = match plan.steps.wind_down_around(top, step) {
                    Some(_) => ", in its wind-down",
                    None => "",
                };
                let text = format!("has been edited, so it starts again from {from}{place}");
                let gone = if stopped.is_empty() {
                    String::new()
                } else {
                    format!(", after interrupting {stopped:?}")
                };
                log::warn!("agent {}: {} {text}{gone}", cx.address(), title.in_words());
                cx.note_as(plan.name_of(top), &format_args!("{text}{gone}"));
            }
        }
    }

    /// Stops its tasks, because what it ran is gone. From now on it fails.
    fn lose(&mut self, title: Title<'_>, cx: &mut TaskContext<G>) {
        self.run.tasks.iter_mut().for_each(|task| task.interrupt(cx));
        close_scopes(&self.marked_entries(), &Entries::default(), cx);
        let (name, title) =
            (KeptName::new(title.name), Title { plan: "", is_from_files: true, ..title }.to_text());
        let link = Link::Unlinked(Box::new(Unlinked { name, title, entries: Vec::new() }));
        *self = Self { link, run: Run::unstarted(ROOT) };
    }
}

/// Closes the scopes that a tree's `old` entries had opened, and that its `new` ones have no place for.
fn close_scopes<G: Game>(old: &[Marked], new: &Entries, cx: &mut TaskContext<G>) {
    for (mark, state) in old {
        if let &State::Scope { id, .. } = state
            && !Mark::is_of_kind(mark, engine::Kind::Finally)
            && !new
                .iter()
                .any(|entry| matches!(entry.state, State::Scope { id: kept, .. } if kept == id))
        {
            cx.ledger_mut().variables.close(id);
        }
    }
}

/// An agent's running tasks, on their way to today's plan.
struct Carried<'a, G: Game> {
    tasks: &'a mut [BoxedTask<G>],
    plan: &'a Plan<G>,
}

impl<G: Game> OldTasks for Carried<'_, G> {
    /// A game's composite counts its children in its own way, so its branches must be where they were.
    fn can_go_on(&mut self, position: usize, step: StepId) -> bool {
        let (task, plan) = (&mut self.tasks[position], self.plan);
        let is_same_type = plan.parts[step as usize].task.as_ref().is_some_and(|it| {
            names_of_task(catalog::<G>, it.name()).contains(&task.name_as_written())
        });
        let branches = task.listed_children().iter().filter_map(BoxedTask::get::<Tree<G>>);
        let mut held = plan.steps.in_role(step, Role::Held).map(Some).peekable();
        is_same_type
            && (held.peek().is_none() || branches.map(|branch| branch.top_in(plan)).eq(held))
    }

    fn has_heard(&self, position: usize) -> bool {
        self.tasks[position].get::<WaitForEvent>().is_some_and(WaitForEvent::has_heard)
    }
}
