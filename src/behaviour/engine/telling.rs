//! What a turn tells its mind's observers: why a node decides as it does, and how each step ends.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::{Kind, Question, ROOT, Role, StepId, Steps, Turn};
use crate::behaviour::question::Aside;
use crate::behaviour::tree::Records;
use crate::mind::MindEvent;
use crate::save::record::DynRecord;
use crate::save::show::{Shown, plain_name};
use crate::trace::{StepText, TreeText};
use crate::{Outcome, Status};

impl Turn<'_> {
    pub(crate) fn note(&mut self, who: &'static str, text: &dyn Display) {
        self.tell(MindEvent::Note { who, text });
    }

    /// For a node that fails of its own accord, and not because a child has.
    #[inline]
    pub(crate) fn fail(&mut self, reason: &dyn Display) -> Status {
        self.tell(MindEvent::Failing(reason));
        Status::Failed
    }

    /// Asks the condition of a `Check`.
    #[inline]
    pub(crate) fn check(&mut self, node: StepId) -> Status {
        let aside = self.is_observed.then(Aside::default);
        match (self.host.holds(node, Question::Own, self.clock.now, aside.as_ref()), aside) {
            (true, _) => Status::Done,
            (false, None) => Status::Failed,
            (false, Some(values)) => self.fail(&format_args!("a condition does not hold{values}")),
        }
    }

    #[inline]
    pub(super) fn report(&mut self, step: StepId, outcome: Outcome) {
        if self.is_observed
            && let Some(place) = self.host.place(step)
        {
            self.host.tell(MindEvent::StepEnded(&place, outcome));
        }
    }

    /// Names `node` as what stops the tasks beneath it, unless one above it has been named. It gives what to set
    /// `has_blamed` back to afterwards.
    #[inline]
    pub(super) fn blame(&mut self, node: StepId) -> bool {
        let had_blamed = std::mem::replace(&mut self.has_blamed, true);
        if self.is_observed && !had_blamed {
            self.host.tell(MindEvent::Stopping(&Stopper(self.steps, node)));
        }
        had_blamed
    }

    #[inline]
    fn tell(&mut self, event: MindEvent<'_>) {
        if self.is_observed {
            self.host.tell(event);
        }
    }
}

/// A node, as it follows "interrupted by".
struct Stopper<'a>(&'a Steps, StepId);

impl Display for Stopper<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(node) = &self.0[self.1].node else { return f.write_str("an edit") };
        let why = match node.kind {
            Kind::Timeout => return write!(f, "`Timeout`, after {:?}", node.params.time),
            Kind::Utility | Kind::Priority | Kind::Switch => ", which has chosen otherwise",
            Kind::While => ", whose condition no longer holds",
            Kind::Parallel => ", which is settled",
            Kind::Sequence | Kind::Fallback if node.params.reactive => {
                ", where an earlier step has a new answer"
            }
            Kind::RestartIfSuspended | Kind::FailIfSuspended => ", on a suspension",
            _ => "",
        };
        write!(f, "`{}`{why}", node.kind.short_name())
    }
}

impl Steps {
    /// The whole definition, for the inspector's tree view.
    pub(crate) fn to_text<'a>(
        &self,
        name: &str,
        records: &dyn Fn(StepId) -> Records<'a>,
    ) -> Arc<TreeText> {
        let mut steps = Vec::<StepText>::new();
        for id in 0..self.len() {
            let (step, Records { own, asked_by_parent, .. }) = (&self[id], records(id));
            let mut detail = match (&step.node, own) {
                (None, Some(task)) => name_and_parameters(task).1,
                (Some(_), Some(question)) => format!(" {}", question_text(question)),
                (Some(node), None) if matches!(node.kind, Kind::Timeout | Kind::Cooldown) => {
                    format!(" {:?}", node.params.time)
                }
                (Some(node), None) => {
                    node.params.times.map_or(String::new(), |times| format!(" {times} times"))
                }
                (None, None) => String::new(),
            };
            if let Some(question) = asked_by_parent {
                let word = if step.is_guarded { "when" } else { "scores" };
                detail += &format!(", {word} {}", question_text(question));
            }
            let label = match (&step.label, step.role) {
                (Some(label), _) => label,
                (None, Role::Extra) => match self.kind(step.parent) {
                    Some(Kind::Finally) => "clean_up",
                    Some(Kind::WindDown) => "before_stopping",
                    Some(Kind::Retry) => "recovery",
                    Some(Kind::Scope | Kind::ForEach) => "variables",
                    _ => "otherwise",
                },
                (None, _) => "",
            };
            let depth = if id == ROOT { 0 } else { steps[step.parent as usize].depth + 1 };
            steps.push(StepText {
                depth,
                name: plain_name(step.name),
                label: label.to_owned(),
                detail,
            });
        }
        TreeText::new(name, steps)
    }
}

fn name_and_parameters(record: &dyn DynRecord) -> (&'static str, String) {
    let mut found = Default::default();
    record.visit(&mut |_, _, it| {
        found = (plain_name(it.key.name), Shown::for_parameters(it.payload).parameters())
    });
    found
}

fn question_text(record: &dyn DynRecord) -> String {
    match name_and_parameters(record) {
        ("Expression", text) => as_written(text.trim_start_matches("(\"").trim_end_matches("\")")),
        (name, parameters) => name.to_owned() + &parameters,
    }
}

/// An expression without the source that loading has put before each name.
pub(crate) fn as_written(expression: &str) -> String {
    ["$owner.", "$", "condition.", "scorer."]
        .iter()
        .fold(expression.to_owned(), |text, source| text.replace(source, ""))
}
