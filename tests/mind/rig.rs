//! A game whose tasks and states follow scripts, and log every hook that they get.

use std::time::Duration;

use npc_mind::prelude::*;
use npc_mind::{Address, BoxedTask, Delivery, RegisteredState, RegisteredTask, Registry, Turns};
use serde::{Deserialize, Serialize};

use crate::common::ms;

pub const SENSES: Subsystem = Subsystem::SENSES;
pub const MOVEMENT: Subsystem = Subsystem::MOVEMENT;
pub const SPEECH: Subsystem = Subsystem::COMMUNICATION;
pub const ACTION: Subsystem = Subsystem::ACTION;
pub const GESTURE: Subsystem = Subsystem::named("gesture");

/// `ALL` gives every busy subsystem a turn in each think.
pub struct Rig<const ALL: bool = false>;

impl<const ALL: bool> Game for Rig<ALL> {
    type Owner<'a> = Log;
    type Memory = Memory;
    type Event = Event;

    const EXTRA_SUBSYSTEMS: &[Subsystem] = &[GESTURE];
    const TURNS: Turns = if ALL { Turns::All } else { Turns::One };

    fn on_event(cx: &mut StateContext<Self>, event: &Event) -> Delivery {
        event.for_game.iter().for_each(|op| op.apply(cx));
        if event.consumed { Delivery::Consume } else { Delivery::Pass }
    }

    fn on_last_state_ended(cx: &mut StateContext<Self>) {
        if let Some(stage) = cx.memory.last_resort.take() {
            cx.push_state(stage);
        }
    }

    fn register(registry: &mut Registry<Self>) {
        registry.add_task::<Probe>().add_task::<Group<ALL>>().add_state::<Stage>();
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    pub last_resort: Option<Stage>,
    started: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    pub for_game: Vec<Op>,
    pub consumed: bool,
    pub for_state: Vec<Op>,
}

pub fn event(name: &str) -> Event {
    Event { name: name.into(), ..Event::default() }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub text: String,
    pub hook: Hook,
    /// Unique to one started task or state.
    pub serial: u32,
    pub subsystem: Option<Subsystem>,
    pub dt: Duration,
    pub elapsed: Duration,
    pub roll: u32,
}

pub type Log = Vec<Call>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hook {
    Init,
    Perform,
    Think,
    Event,
    TaskFinished,
    Suspend,
    Resume,
    Finish,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TaskOp {
    Queue(Probe),
    Push(Probe),
    Sleep(u64),
    Send(String),
    Mail(u64, String),
    Panic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub name: String,
    pub turns: u32,
    pub ends: Status,
    /// Each step runs once, at the first call of its hook.
    pub script: Vec<(Hook, TaskOp)>,
    serial: u32,
}

/// A task that is done in its turn number `turns`.
pub fn task(name: &str, turns: u32) -> Probe {
    Probe { name: name.into(), turns, ends: Status::Done, script: Vec::new(), serial: 0 }
}

pub fn endless(name: &str) -> Probe {
    task(name, u32::MAX)
}

impl Probe {
    pub fn failing(self) -> Self {
        Self { ends: Status::Failed, ..self }
    }

    pub fn on(mut self, hook: Hook, op: TaskOp) -> Self {
        self.script.push((hook, op));
        self
    }

    fn call<const ALL: bool>(&mut self, cx: &mut TaskContext<Rig<ALL>>, hook: Hook, text: &str) {
        let call = Call {
            text: format!("{}.{text}", self.name),
            hook,
            serial: self.serial,
            subsystem: Some(cx.subsystem()),
            dt: cx.dt(),
            elapsed: cx.elapsed(),
            roll: cx.rng.random(),
        };
        cx.owner.push(call);
        for (_, op) in self.script.extract_if(.., |(when, _)| *when == hook) {
            match op {
                TaskOp::Queue(task) => cx.queue_task(task),
                TaskOp::Push(task) => cx.push_task(task),
                TaskOp::Sleep(time) => cx.sleep(ms(time)),
                TaskOp::Send(name) => cx.send(event(&name)),
                TaskOp::Mail(to, name) => cx.mail(Address::new(to), event(&name)),
                TaskOp::Panic => panic!("scripted"),
            }
        }
    }
}

impl<const ALL: bool> Task<Rig<ALL>> for Probe {
    fn init(&mut self, cx: &mut TaskContext<Rig<ALL>>) {
        cx.memory.started += 1;
        self.serial = cx.memory.started;
        self.call(cx, Hook::Init, "init");
    }

    fn perform(&mut self, cx: &mut TaskContext<Rig<ALL>>) -> Status {
        self.call(cx, Hook::Perform, "perform");
        self.turns = self.turns.saturating_sub(1);
        if self.turns == 0 { self.ends } else { Status::Running }
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Rig<ALL>>) {
        self.call(cx, Hook::Suspend, "suspend");
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Rig<ALL>>) {
        self.call(cx, Hook::Resume, "resume");
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Rig<ALL>>, outcome: Outcome) {
        self.call(cx, Hook::Finish, &format!("finish({outcome:?})"));
    }
}

impl<const ALL: bool> RegisteredTask<Rig<ALL>> for Probe {
    const NAME: &str = "Probe";
}

/// A composite that runs all of its children in each turn, and ends when any of them does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Group<const ALL: bool>(pub Vec<BoxedTask<Rig<ALL>>>);

impl<const ALL: bool> Task<Rig<ALL>> for Group<ALL> {
    fn perform(&mut self, cx: &mut TaskContext<Rig<ALL>>) -> Status {
        let mut turns = self.0.iter_mut().map(|child| child.perform(cx));
        turns.find(|&status| status != Status::Running).unwrap_or(Status::Running)
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<Rig<ALL>>] {
        &mut self.0
    }
}

impl<const ALL: bool> RegisteredTask<Rig<ALL>> for Group<ALL> {
    const NAME: &str = "Group";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Queue(Subsystem, Probe),
    QueueGroup(Subsystem, Vec<Probe>),
    PushTask(Subsystem, Probe),
    SwitchTask(Subsystem, Probe),
    Clear(Subsystem),
    Push(Stage),
    Switch(Stage),
    Reset(Stage),
    End,
    Sleep(u64),
    Enable(Subsystem, bool),
    Standing(Subsystem, bool),
    Send(String),
    Mail(u64, String),
    Panic,
}

/// A state's context and a mind take the same requests, under the same names.
macro_rules! request {
    ($op:expr, $target:expr) => {
        match $op.clone() {
            Op::Queue(subsystem, task) => $target.queue_task(subsystem, task),
            Op::QueueGroup(subsystem, tasks) => $target
                .queue_task(subsystem, Group(tasks.into_iter().map(BoxedTask::new).collect())),
            Op::PushTask(subsystem, task) => $target.push_task(subsystem, task),
            Op::SwitchTask(subsystem, task) => $target.switch_task(subsystem, task),
            Op::Clear(subsystem) => $target.clear_tasks(subsystem),
            Op::Push(state) => $target.push_state(state),
            Op::Switch(state) => $target.switch_state(state),
            Op::Reset(state) => $target.reset_state(state),
            Op::End => $target.end_state(),
            Op::Sleep(time) => $target.sleep(ms(time)),
            Op::Enable(subsystem, enabled) => $target.set_enabled(subsystem, enabled),
            Op::Standing(subsystem, standing) => $target.set_standing(subsystem, standing),
            Op::Send(name) => $target.send(event(&name)),
            Op::Mail(to, name) => $target.mail(Address::new(to), event(&name)),
            Op::Panic => panic!("scripted"),
        }
    };
}

impl Op {
    fn apply<const ALL: bool>(&self, cx: &mut StateContext<Rig<ALL>>) {
        request!(self, cx)
    }

    pub fn ask<const ALL: bool>(&self, mind: &mut Mind<Rig<ALL>>) {
        request!(self, mind)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    /// Each step runs once, at the first call of its hook.
    pub script: Vec<(Hook, Op)>,
    pub logs_thinks: bool,
    serial: u32,
}

pub fn state(name: &str) -> Stage {
    Stage { name: name.into(), script: Vec::new(), logs_thinks: false, serial: 0 }
}

impl Stage {
    pub fn on(mut self, hook: Hook, op: Op) -> Self {
        self.script.push((hook, op));
        self
    }

    /// Queues `task` in `init`.
    pub fn with(self, subsystem: Subsystem, task: Probe) -> Self {
        self.on(Hook::Init, Op::Queue(subsystem, task))
    }

    pub fn thinking_aloud(self) -> Self {
        Self { logs_thinks: true, ..self }
    }

    fn call<const ALL: bool>(&mut self, cx: &mut StateContext<Rig<ALL>>, hook: Hook, text: &str) {
        if hook != Hook::Think || self.logs_thinks {
            let (text, serial) = (format!("{}.{text}", self.name), self.serial);
            let (dt, elapsed, roll) = (cx.dt(), Duration::ZERO, cx.rng.random());
            cx.owner.push(Call { text, hook, serial, subsystem: None, dt, elapsed, roll });
        }
        for (_, op) in self.script.extract_if(.., |(when, _)| *when == hook) {
            op.apply(cx);
        }
    }
}

impl<const ALL: bool> State<Rig<ALL>> for Stage {
    fn init(&mut self, cx: &mut StateContext<Rig<ALL>>) {
        cx.memory.started += 1;
        self.serial = cx.memory.started;
        self.call(cx, Hook::Init, "init");
    }

    fn think(&mut self, cx: &mut StateContext<Rig<ALL>>) {
        self.call(cx, Hook::Think, "think");
    }

    fn on_event(&mut self, cx: &mut StateContext<Rig<ALL>>, event: &Event) {
        if !event.name.is_empty() {
            self.call(cx, Hook::Event, &format!("event({})", event.name));
        }
        event.for_state.iter().for_each(|op| op.apply(cx));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Rig<ALL>>, task: &FinishedTask<Rig<ALL>>) {
        let name = task.get::<Probe>().map_or(task.name(), |probe| &probe.name);
        let text = format!("heard({name},{},{:?})", task.subsystem(), task.outcome());
        self.call(cx, Hook::TaskFinished, &text);
    }

    fn on_suspend(&mut self, cx: &mut StateContext<Rig<ALL>>) {
        self.call(cx, Hook::Suspend, "suspend");
    }

    fn on_resume(&mut self, cx: &mut StateContext<Rig<ALL>>) {
        self.call(cx, Hook::Resume, "resume");
    }

    fn on_finish(&mut self, cx: &mut StateContext<Rig<ALL>>) {
        self.call(cx, Hook::Finish, "finish");
    }
}

impl<const ALL: bool> RegisteredState<Rig<ALL>> for Stage {
    const NAME: &str = "Stage";
}

/// A mind and its log.
pub struct Agent<const ALL: bool = false> {
    pub mind: Mind<Rig<ALL>>,
    pub log: Log,
}

pub fn agent(first: Stage) -> Agent {
    Agent::new(first)
}

/// An agent that has had `thinks` thinks.
pub fn agent_after(thinks: usize, first: Stage) -> Agent {
    let mut agent = agent(first);
    agent.thinks(thinks);
    agent
}

impl<const ALL: bool> Agent<ALL> {
    pub fn new(first: Stage) -> Self {
        Self { mind: Mind::new(first, 1), log: Log::new() }
    }

    /// The calls made since the log was `start` long, as one line.
    fn calls_since(&self, start: usize) -> String {
        self.log[start..].iter().map(|call| &*call.text).collect::<Vec<_>>().join(" ")
    }

    pub fn think_for(&mut self, millis: u64) -> String {
        let start = self.log.len();
        self.mind.think(&mut self.log, ms(millis));
        self.calls_since(start)
    }

    /// One think of 10 ms, and the calls that it made.
    pub fn think(&mut self) -> String {
        self.think_for(10)
    }

    pub fn thinks(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.think()).collect()
    }

    /// One think, in which the top state makes these requests from `on_event`.
    pub fn act(&mut self, ops: impl Into<Vec<Op>>) -> String {
        self.mind.send(Event { for_state: ops.into(), ..Event::default() });
        self.think()
    }

    pub fn shut_down(&mut self) -> String {
        let start = self.log.len();
        self.mind.shut_down(&mut self.log);
        self.calls_since(start)
    }

    /// Replaces the mind with a restored copy, which must save as the same bytes.
    pub fn restore(&mut self) {
        let bytes = self.mind.save().unwrap();
        self.mind = Mind::restore(&bytes).unwrap();
        assert_eq!(self.mind.save().unwrap(), bytes);
    }

    /// The `dt` of each call called `text`, in milliseconds.
    pub fn dts(&self, text: &str) -> Vec<u128> {
        let calls = self.log.iter().filter(|call| call.text == text);
        calls.map(|call| call.dt.as_millis()).collect()
    }

    pub fn stack(&self) -> Vec<&str> {
        self.mind.states().map(|state| &*state.get::<Stage>().unwrap().name).collect()
    }

    pub fn queue(&self, subsystem: Subsystem) -> Vec<&str> {
        self.mind.tasks(subsystem).map(|task| &*task.get::<Probe>().unwrap().name).collect()
    }
}
