//! A mind as rows of text, in one section for the stack and one for each queue.
//!
//! A recording shows both ends of a long section, and how many rows lie between. A mind's queues
//! can be walked only from the front, so an [`Outline`] follows the mind's events with lists of
//! its own, which it can read from either end, and which know their number of rows.

use std::collections::VecDeque;
use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use crate::mind::observer::{MindEvent, TaskHook};
use crate::mind::store::slots::SlotId;
use crate::mind::subsystem::SubsystemSet;
use crate::save::Payload;
use crate::save::show::plain_name;
use crate::trace::{Row, Style, TextCache, TraceEvent, TrackWriter, TreePlace};

pub(super) const STATES: &str = "states";
/// Each change keeps a copy of its section, so a long queue would cost its length squared.
const MOST_ROWS: usize = 64;

/// What an outline reads from a mind.
pub(super) trait MindView {
    fn queue_flags(&self) -> QueueFlags;
    /// Visits the rows of an item, until `visit` breaks.
    fn walk(&mut self, item: Item, order: Order, visit: VisitRow<'_>) -> ControlFlow<()>;
}

pub(super) type VisitRow<'a> = &'a mut dyn FnMut(SeenRow<'_>) -> ControlFlow<()>;

pub(super) struct SeenRow<'a> {
    pub(super) depth: usize,
    /// The nodes of a tree that lie between it and its parent's row.
    pub(super) path: Option<&'a str>,
    pub(super) name: &'static str,
    pub(super) fields: &'a dyn Payload,
    pub(super) status: &'static str,
    pub(super) place: Option<TreePlace>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct QueueFlags {
    pub(super) standing: SubsystemSet,
    pub(super) disabled: SubsystemSet,
    pub(super) asleep: SubsystemSet,
}

impl QueueFlags {
    fn status(self, queue: usize) -> &'static str {
        match (self.standing.0 >> queue & 1 == 1, self.disabled.0 >> queue & 1 == 1) {
            (false, false) => "",
            (true, false) => "standing",
            (false, true) => "disabled",
            (true, true) => "standing, disabled",
        }
    }
}

/// A state, or a task with its children.
#[derive(Clone, Copy)]
pub(super) enum Item {
    State { level: usize },
    Parked(SlotId),
    Queued(SlotId),
}

/// From the first row of a section, or from its last.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Forwards,
    Backwards,
}

impl Order {
    pub(super) fn next<T>(self, items: &mut dyn DoubleEndedIterator<Item = T>) -> Option<T> {
        if self == Self::Forwards { items.next() } else { items.next_back() }
    }
}

pub(super) struct Outline {
    /// Each state from the bottom up, followed by its parked tasks.
    states: Section,
    queues: Vec<Section>,
    /// As they were when it last looked at the mind.
    flags: QueueFlags,
    /// The queues whose first task has had a hook since its rows were counted. Most thinks only set
    /// a bit here, and so never touch the lists.
    hooked: SubsystemSet,
    /// Whether a state or a task has started, stopped or moved since it was last recorded.
    has_changed: bool,
    /// Its lists no longer follow the mind's, and must be [replaced](Self::take_items_of).
    pub(super) is_stale: bool,
}

impl Outline {
    pub(super) fn new(states: Section, queues: Vec<Section>) -> Self {
        let (flags, hooked) = (QueueFlags::default(), SubsystemSet::EMPTY);
        Self { states, queues, flags, hooked, has_changed: true, is_stale: false }
    }

    pub(super) fn take_items_of(&mut self, fresh: Self) {
        let old = std::mem::replace(self, fresh);
        self.states.recorded = old.states.recorded;
        self.queues.iter_mut().zip(old.queues).for_each(|(new, old)| new.recorded = old.recorded);
    }

    pub(super) fn observe(&mut self, event: MindEvent<'_>) {
        match event {
            _ if self.is_stale => {}
            MindEvent::Rearranged => self.is_stale = true,
            MindEvent::StateEntered { level, .. } => self.states.push_back(Item::State { level }),
            MindEvent::StateLeft => {
                self.states.remove_parked();
                self.states.pop(Order::Backwards);
            }
            MindEvent::TaskLinked { queue, slot, at_front: true } => {
                self.uncount_hooked();
                self.queues[queue].items.push_front((Item::Queued(slot), 0));
            }
            MindEvent::TaskLinked { queue, slot, at_front: false } => {
                self.queues[queue].push_back(Item::Queued(slot));
            }
            MindEvent::TaskUnlinked { queue } => _ = self.queues[queue].pop(Order::Forwards),
            MindEvent::QueuesParked(queues) => {
                for queue in queues.positions_from(0) {
                    while let Some(Item::Queued(slot)) = self.queues[queue].pop(Order::Forwards) {
                        self.states.push_back(Item::Parked(slot));
                    }
                }
            }
            MindEvent::TreeLinked => {}
            MindEvent::Unparking => self.states.remove_parked(),
            MindEvent::TaskHook { queue, hook, .. } => {
                self.hooked.0 |= 1 << queue;
                if matches!(hook, TaskHook::Perform) {
                    return;
                }
            }
            _ => return,
        }
        self.has_changed = true;
    }

    /// Records each section that a think has changed in more than its parameters.
    pub(super) fn record(&mut self, mind: &mut dyn MindView, track: &TrackWriter) {
        let old_flags = std::mem::replace(&mut self.flags, mind.queue_flags());
        if !std::mem::take(&mut self.has_changed) && old_flags == self.flags {
            return;
        }
        self.uncount_hooked();
        for (section, status) in self.sections() {
            let rows = section.rows(status, mind, track.texts(), MOST_ROWS);
            if !Row::are_same(&section.recorded, &rows) {
                section.recorded = rows.into();
                track.write(TraceEvent::Outline(section.name, Arc::clone(&section.recorded)));
            }
        }
    }

    /// Writes every row, each on a line.
    pub(super) fn print(mut self, mind: &mut dyn MindView, f: &mut fmt::Formatter) -> fmt::Result {
        self.flags = mind.queue_flags();
        let texts = TextCache::default();
        for (section, status) in self.sections() {
            for row in section.rows(status, mind, &texts, usize::MAX) {
                let Row { depth, name, parameters, status, .. } = row;
                write!(f, "{:1$}{name}{parameters}", "", 2 * depth)?;
                if status.is_empty() { writeln!(f) } else { writeln!(f, " ({status})") }?;
            }
        }
        Ok(())
    }

    /// Each section, with the status that its heading shows.
    fn sections(&mut self) -> impl Iterator<Item = (&mut Section, &'static str)> {
        let statuses = (0..).map(|queue| self.flags.status(queue));
        std::iter::once((&mut self.states, "")).chain(self.queues.iter_mut().zip(statuses))
    }

    /// Any hook may have changed how many children the task in front has.
    fn uncount_hooked(&mut self) {
        for queue in std::mem::take(&mut self.hooked).positions_from(0) {
            let Section { items, row_count, .. } = &mut self.queues[queue];
            *row_count -= items.front_mut().map_or(0, |(_, rows)| std::mem::take(rows));
        }
    }
}

/// The stack, or one queue.
pub(super) struct Section {
    name: &'static str,
    /// Each with the number of rows that it takes, or 0 if that is yet to be counted. Items join
    /// and run only at the ends of a section, so that is where the zeros are.
    items: VecDeque<(Item, usize)>,
    /// The sum of those numbers.
    row_count: usize,
    recorded: Arc<[Row]>,
}

impl Section {
    pub(super) fn new(name: &'static str) -> Self {
        Self { name, items: VecDeque::new(), row_count: 0, recorded: Arc::default() }
    }

    pub(super) fn push_back(&mut self, item: Item) {
        self.items.push_back((item, 0));
    }

    /// Removes the item that comes first in this order.
    fn pop(&mut self, order: Order) -> Option<Item> {
        let items = &mut self.items;
        let (item, rows) =
            if order == Order::Forwards { items.pop_front() } else { items.pop_back() }?;
        self.row_count -= rows;
        Some(item)
    }

    /// Removes the tasks that are parked with the top state.
    fn remove_parked(&mut self) {
        while let Some((Item::Parked(_), _)) = self.items.back() {
            self.pop(Order::Backwards);
        }
    }

    fn count_rows(&mut self, mind: &mut dyn MindView) -> usize {
        for order in [Order::Forwards, Order::Backwards] {
            let mut items = self.items.iter_mut();
            while let Some((item, rows @ 0)) = order.next(&mut items) {
                let _ = mind.walk(*item, order, &mut |_| {
                    *rows += 1;
                    Continue(())
                });
                self.row_count += *rows;
            }
        }
        self.row_count
    }

    /// Its heading and its rows. If they are over `most` it leaves out the middle, as a queue matters
    /// at its front and a stack at its top.
    fn rows(
        &mut self,
        status: &'static str,
        mind: &mut dyn MindView,
        texts: &TextCache,
        most: usize,
    ) -> Vec<Row> {
        let count = self.count_rows(mind);
        let mut read_until = |rows: &mut Vec<Row>, len: usize, order: Order| {
            let mut items = self.items.iter();
            while rows.len() < len
                && let Some(&(item, _)) = order.next(&mut items)
            {
                let _ = mind.walk(
                    item,
                    order,
                    &mut |SeenRow { depth, path, name, fields, status, place }| {
                        let is_state = matches!(item, Item::State { .. });
                        let style =
                            if is_state { Style::StateParameters(name) } else { Style::Parameters };
                        let name = match path {
                            Some(path) => format!("{path} > {}", plain_name(name)).into(),
                            None => plain_name(name).into(),
                        };
                        let parameters = texts.text(fields, style);
                        rows.push(Row { depth, name, parameters, status, place });
                        if rows.len() < len { Continue(()) } else { Break(()) }
                    },
                );
            }
        };
        let plain_row =
            |depth, name, status| Row { depth, name, parameters: "".into(), status, place: None };

        let mut rows = Vec::with_capacity(most.min(1 + count));
        rows.push(plain_row(0, self.name.into(), status));
        if count < most {
            read_until(&mut rows, usize::MAX, Order::Forwards);
        } else {
            read_until(&mut rows, most / 2, Order::Forwards);
            rows.push(plain_row(1, format!("… {} more", count + 2 - most).into(), ""));
            let tail = rows.len();
            read_until(&mut rows, most, Order::Backwards);
            rows[tail..].reverse();
        }
        rows
    }
}
