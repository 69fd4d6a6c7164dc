//! Converting a mind's extras to and from their saved form: what waits for a task, how its states nest,
//! and its requests.

use serde::{Deserialize, Serialize};

use super::pending::{restore_change, restore_request, save_change, save_request};
use super::records::catalog;
use super::saved::require;
use super::wire::{SavedChild, SavedExtras};
use crate::mind::run::stopping::WindingDown;
use crate::mind::store::order::OrderOf;
use crate::mind::store::stack::Top;
use crate::mind::store::waiting::{AskedChange, QueueEdit};
use crate::mind::{
    BoxedState, FinishedTask, Game, Mind, RegisteredTask, StoredEvent, StoredTask, SubsystemIndex,
};
use crate::save::{SaveError, Versions, Wired, serde_as_wire, wire_versions};
use crate::time::Moment;

pub(super) fn save<G: Game>(mind: &Mind<G>) -> Option<Box<SavedExtras<'_>>> {
    let extras = mind.backlog.extras().filter(|extras| !extras.is_empty())?;
    let (waiting, mut saved) = (&extras.waiting, Box::<SavedExtras<'_>>::default());
    if let Some(asked) = &waiting.change {
        saved.change = Some((save_change(&asked.change), asked.manner));
        saved.since = waiting.since.map(|since| since.0);
        for subsystem in waiting.refusing.iter::<G>() {
            saved.refusing.push(subsystem.save());
        }
    }
    for edit in &waiting.edits {
        saved.edits.push((edit.subsystem.save(), edit.how, edit.task.to_wire()));
    }
    for order in &waiting.held {
        saved.held.push(save_request(order));
    }
    for (level, news) in &waiting.news {
        saved.news.push((*level, news.subsystem.save(), news.outcome, news.task.to_wire()));
    }

    saved.children = extras.family.child_levels();
    for subsystem in shared_queues(mind) {
        let mut levels = Vec::new();
        for id in mind.queues.live(subsystem) {
            levels.push(mind.queues.slot(id).level);
        }
        saved.owners.push((subsystem.save(), levels));
    }
    for (parent, child) in &extras.last_children {
        saved.last_children.push((parent.clone(), child.to_wire()));
    }

    saved.tickets = extras.tickets.book.duplicate();
    for event in &extras.tickets.events {
        saved.ticket_events.push(event.to_wire());
    }
    Some(saved)
}

fn shared_queues<G: Game>(mind: &Mind<G>) -> impl Iterator<Item = SubsystemIndex<G>> {
    let owned = mind.queues.busy().without(mind.queues.standing);
    if mind.backlog.is_nested() { owned } else { Default::default() }.iter()
}

/// The rest of the mind has been restored.
pub(super) fn restore<G: Game>(
    mind: &mut Mind<G>,
    saved: SavedExtras<'static>,
) -> Result<(), SaveError> {
    let SavedExtras {
        change,
        since,
        refusing,
        edits,
        held,
        news,
        children,
        owners,
        last_children,
        tickets,
        ticket_events,
    } = saved;
    let find = |name| SubsystemIndex::<G>::restore(name, (&[], "pending.requests"));
    require(mind.backlog.extras().is_none(), "its extras are listed twice")?;
    let (height, extras) = (mind.frames().len(), mind.backlog.extras_mut());

    let waiting = &mut extras.waiting;
    if let Some((change, manner)) = change {
        waiting.change = Some(AskedChange { change: restore_change(change), manner });
        waiting.since = since.map(Moment);
        for name in refusing {
            waiting.refusing.set(find(name)?, true);
        }
    }
    for (name, how, task) in edits {
        waiting.edits.push(QueueEdit { subsystem: find(name)?, task: Wired::from_wire(task), how });
    }
    for order in held {
        let can_wait = !matches!(
            order,
            OrderOf::Dropped(_)
                | OrderOf::Place(..)
                | OrderOf::Extras(_)
                | OrderOf::Variables(_)
                | OrderOf::Ties(_)
        );
        require(can_wait, "it holds something that is no order")?;
        waiting.held.push_back(restore_request(order, 0)?);
    }
    for (level, name, outcome, task) in news {
        waiting.news.push((
            level,
            FinishedTask { task: StoredTask::from_wire(task), subsystem: find(name)?, outcome },
        ));
    }

    for level in children {
        require((1..height).contains(&level.into()), "a child has no parent in the stack")?;
        extras.family.set_child(level.into(), true);
    }
    for (parent, child) in last_children {
        extras.last_children.push((parent, BoxedState::from_wire(child)));
    }

    require(tickets.open.len() == ticket_events.len(), "a request has no event")?;
    let (has_news, has_deadlines) = (tickets.has_news(), tickets.first_deadline().is_some());
    extras.tickets.book = tickets;
    for event in ticket_events {
        extras.tickets.events.push(StoredEvent::from_wire(event));
    }
    mind.backlog.set_tickets(has_news);
    mind.backlog.set_deadlines(has_deadlines);

    mind.activate_path();
    if mind.backlog.is_nested() && mind.backlog.top != Top::Missing {
        mind.backlog.top = Top::Thinking;
    }
    for (name, levels) in owners {
        let mut next = mind.queues.front(find(name)?);
        for level in levels {
            let Some(id) = next else { break };
            require(
                (mind.base()..height).contains(&level.into()),
                "a running task's state is not active",
            )?;
            (mind.queues.slot_mut(id).level, next) = (level, mind.queues.behind(id));
        }
    }
    mind.backlog.set_stopping(true);
    Ok(())
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "WindingDown")]
pub(crate) struct SavedWindingDown<'a> {
    stopped: SavedChild<'a>,
    last: SavedChild<'a>,
}

impl<G: Game> Wired for WindingDown<G> {
    type Wire<'a> = SavedWindingDown<'a>;

    fn to_wire(&self) -> SavedWindingDown<'_> {
        SavedWindingDown { stopped: self.stopped.to_wire(), last: self.last.to_wire() }
    }

    fn from_wire(wire: SavedWindingDown<'static>) -> Self {
        Self { stopped: Wired::from_wire(wire.stopped), last: Wired::from_wire(wire.last) }
    }
}

serde_as_wire!(WindingDown<G: Game>, SavedWindingDown<'_>, catalog::<G>);

impl<G: Game> RegisteredTask<G> for WindingDown<G> {
    const NAME: &'static str = "npc_mind::WindingDown";

    fn versions() -> Versions<Self> {
        wire_versions!(SavedWindingDown<'static>, catalog::<G>)
    }
}
