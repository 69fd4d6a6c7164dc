//! A mind as rows of text, in one section for the stack and one for each queue.
//!
//! A recording shows both ends of a long section, and how many rows lie between. A mind's queues
//! can be walked only from the front, so an [`Outline`] follows the mind's events with lists of
//! its own, which it can read from either end, and which know their number of rows.

use std::collections::VecDeque;
use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};

use crate::mind::observer::{MindEvent, Observer, TaskHook};
use crate::mind::store::slots::SlotId;
use crate::save::Payload;
use crate::save::show::plain_name;
use crate::trace::{Row, Style, Text, TextCache};

pub(super) const STATES: &str = "states";

/// What an outline reads from a mind.
pub(super) trait MindView {
    /// The name and the fields of a state, counting from the bottom of the stack.
    fn state(&self, level: usize) -> (&'static str, &dyn Payload);
    fn queue_flags(&self) -> QueueFlags;
    /// Visits a task and all the children within it, until `visit` breaks.
    fn walk(&mut self, slot: SlotId, order: Order, visit: VisitTask<'_>) -> ControlFlow<()>;
}

pub(super) type VisitTask<'a> = &'a mut dyn FnMut(TaskRow<'_>) -> ControlFlow<()>;

pub(super) struct TaskRow<'a> {
    /// How many composites it is within.
    pub(super) depth: usize,
    pub(super) name: &'static str,
    pub(super) fields: &'a dyn Payload,
    pub(super) status: &'static str,
}

/// Each has a bit for each queue.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct QueueFlags {
    pub(super) standing: u16,
    pub(super) disabled: u16,
    pub(super) asleep: u16,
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
    /// The parked tasks of each state, from the bottom of the stack.
    parked: Vec<TaskList>,
    queues: Vec<Queue>,
    /// As they were at the last `take_changed`.
    flags: QueueFlags,
    /// A bit for each queue whose first task has had a hook since its rows were counted. Most thinks
    /// only set a bit here, and so never touch the lists.
    hooked: u16,
    /// Whether a state or a task has started, stopped or moved since `take_changed`.
    has_changed: bool,
}

struct Queue {
    name: &'static str,
    tasks: TaskList,
}

impl Observer for Outline {
    fn observe(&mut self, event: MindEvent<'_>) {
        match event {
            MindEvent::StateEntered { .. } => self.parked.push(TaskList::default()),
            MindEvent::StateLeft => _ = self.parked.pop(),
            MindEvent::TaskLinked { queue, slot, at_front } => {
                self.uncount_hooked();
                self.queues[queue].tasks.add(slot, at_front);
            }
            MindEvent::TaskUnlinked { queue } => self.queues[queue].tasks.remove_front(),
            MindEvent::QueueParked { queue } => {
                let Some(parked) = self.parked.last_mut() else { return };
                for (slot, _) in std::mem::take(&mut self.queues[queue].tasks).tasks.iter().rev() {
                    parked.add(*slot, true);
                }
            }
            MindEvent::TaskUnparked => {
                let Some(parked) = self.parked.last_mut() else { return };
                parked.remove_front();
            }
            MindEvent::TaskHook { queue, hook, .. } => {
                self.hooked |= 1 << queue;
                if matches!(hook, TaskHook::Perform) {
                    return;
                }
            }
            _ => return,
        }
        self.has_changed = true;
    }
}

impl Outline {
    /// The outline of an empty mind with these subsystems.
    pub(super) fn new(subsystems: Vec<&'static str>) -> Self {
        let queue = |name| Queue { name, tasks: TaskList::default() };
        let queues = subsystems.into_iter().map(queue).collect();
        Self {
            parked: Vec::new(),
            queues,
            flags: QueueFlags::default(),
            hooked: 0,
            has_changed: true,
        }
    }

    /// Whether the rows may differ from those at the last call, in more than their parameters.
    pub(super) fn take_changed(&mut self, mind: &dyn MindView) -> bool {
        let before = std::mem::replace(&mut self.flags, mind.queue_flags());
        std::mem::take(&mut self.has_changed) || before != self.flags
    }

    /// Each section's name and rows, of which the first is its heading.
    pub(super) fn sections(
        &mut self,
        mind: &mut dyn MindView,
        texts: &TextCache,
        most_rows: usize,
    ) -> Vec<(&'static str, Vec<Row>)> {
        self.uncount_hooked();
        let mut sections = Vec::with_capacity(1 + self.queues.len());
        let mut reader = RowReader { mind, texts, most_rows };

        let count = self.parked.iter_mut().map(|tasks| 1 + tasks.count_rows(reader.mind)).sum();
        let mut items = self.parked.iter().enumerate().flat_map(|(level, tasks)| {
            let status = if level + 1 < self.parked.len() { "suspended" } else { "" };
            std::iter::once(Item::State { level, status }).chain(tasks.slots().map(Item::Parked))
        });
        sections.push((STATES, reader.section(plain_row(0, STATES, ""), count, &mut items)));

        let QueueFlags { standing, disabled, .. } = reader.mind.queue_flags();
        for (index, Queue { name, tasks, .. }) in self.queues.iter_mut().enumerate() {
            let status = match (standing >> index & 1 == 1, disabled >> index & 1 == 1) {
                (false, false) => "",
                (true, false) => "standing",
                (false, true) => "disabled",
                (true, true) => "standing, disabled",
            };
            let count = tasks.count_rows(reader.mind);
            let mut items = tasks.slots().map(Item::Queued);
            sections.push((name, reader.section(plain_row(0, *name, status), count, &mut items)));
        }
        sections
    }

    /// Any hook may have changed how many children the task in front has.
    fn uncount_hooked(&mut self) {
        while self.hooked != 0 {
            self.queues[self.hooked.trailing_zeros() as usize].tasks.uncount_front();
            self.hooked &= self.hooked - 1;
        }
    }

    /// Writes every row, each on a line.
    pub(super) fn print(
        &mut self,
        mind: &mut dyn MindView,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let sections = self.sections(mind, &TextCache::default(), usize::MAX);
        for Row { depth, name, parameters, status } in sections.into_iter().flat_map(|it| it.1) {
            write!(f, "{:1$}{name}{parameters}", "", 2 * depth)?;
            if status.is_empty() { writeln!(f) } else { writeln!(f, " ({status})") }?;
        }
        Ok(())
    }
}

/// The tasks of one queue, or those that are parked for one state.
#[derive(Default)]
struct TaskList {
    /// Each with the number of rows that it and its children take, or 0 if that is yet to be
    /// counted. Tasks join and run only at the ends of a list, so that is where the zeros are.
    tasks: VecDeque<(SlotId, usize)>,
    /// The sum of those numbers.
    rows: usize,
}

impl TaskList {
    fn slots(&self) -> impl DoubleEndedIterator<Item = SlotId> + Clone {
        self.tasks.iter().map(|&(slot, _)| slot)
    }

    fn add(&mut self, slot: SlotId, at_front: bool) {
        if at_front { self.tasks.push_front((slot, 0)) } else { self.tasks.push_back((slot, 0)) }
    }

    fn remove_front(&mut self) {
        self.uncount_front();
        self.tasks.pop_front();
    }

    fn uncount_front(&mut self) {
        self.rows -= self.tasks.front_mut().map_or(0, |(_, rows)| std::mem::take(rows));
    }

    fn count_rows(&mut self, mind: &mut dyn MindView) -> usize {
        for order in [Order::Forwards, Order::Backwards] {
            let mut tasks = self.tasks.iter_mut();
            while let Some((slot, rows @ 0)) = order.next(&mut tasks) {
                let _ = mind.walk(*slot, order, &mut |_| {
                    *rows += 1;
                    Continue(())
                });
                self.rows += *rows;
            }
        }
        self.rows
    }
}

/// A state, or a task with its children.
#[derive(Clone)]
enum Item {
    State { level: usize, status: &'static str },
    Parked(SlotId),
    Queued(SlotId),
}

struct RowReader<'a> {
    mind: &'a mut dyn MindView,
    texts: &'a TextCache,
    most_rows: usize,
}

impl RowReader<'_> {
    /// The rows of `items`, which take `count`, under a heading. If they are too many it leaves out
    /// the middle, as a queue matters at its front and a stack at its top.
    fn section(
        &mut self,
        heading: Row,
        count: usize,
        items: &mut (impl DoubleEndedIterator<Item = Item> + Clone),
    ) -> Vec<Row> {
        let most = self.most_rows;
        let mut rows = Vec::with_capacity(most.min(1 + count));
        rows.push(heading);
        if count < most {
            self.read(&mut rows, usize::MAX, items, Order::Forwards);
        } else {
            self.read(&mut rows, most / 2, &mut items.clone(), Order::Forwards);
            rows.push(plain_row(1, format!("… {} more", count + 2 - most), ""));
            let tail = rows.len();
            self.read(&mut rows, most, items, Order::Backwards);
            rows[tail..].reverse();
        }
        rows
    }

    /// Adds to `rows` until they number `until`.
    fn read(
        &mut self,
        rows: &mut Vec<Row>,
        until: usize,
        items: &mut dyn DoubleEndedIterator<Item = Item>,
        order: Order,
    ) {
        let Self { mind, texts, .. } = self;
        while rows.len() < until {
            let (slot, is_parked) = match order.next(items) {
                None => return,
                Some(Item::Parked(slot)) => (slot, true),
                Some(Item::Queued(slot)) => (slot, false),
                Some(Item::State { level, status }) => {
                    let (name, fields) = mind.state(level);
                    let parameters = texts.text(fields, Style::StateParameters(name));
                    rows.push(Row {
                        depth: 1,
                        name: plain_name(name).into(),
                        parameters,
                        status: status.into(),
                    });
                    continue;
                }
            };
            let _ = mind.walk(slot, order, &mut |TaskRow { depth, name, fields, status }| {
                rows.push(Row {
                    depth: depth + if is_parked { 2 } else { 1 },
                    name: plain_name(name).into(),
                    parameters: texts.text(fields, Style::Parameters),
                    status: if is_parked && depth == 0 { "parked" } else { status }.into(),
                });
                if rows.len() < until { Continue(()) } else { Break(()) }
            });
        }
    }
}

fn plain_row(depth: usize, name: impl Into<Text>, status: &'static str) -> Row {
    Row { depth, name: name.into(), parameters: "".into(), status: status.into() }
}
