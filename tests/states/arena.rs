//! A small game whose states and tasks write down their hooks, and do what a test tells them.

use std::time::Duration;

use npc_mind::behaviour::{Condition, Facts, Scorer};
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::{
    BoxedState, Delivery, Line, Meanwhile, Nesting, Recorder, RegisteredState, RegisteredTask,
    Reply, Stop, StopWhen, Suspension, register_condition, register_data, register_scorer,
};
use serde::{Deserialize, Serialize};

pub const TURN: Duration = Duration::from_millis(10);
pub const ACTION: Subsystem = Subsystem::ACTION;
pub const MOVEMENT: Subsystem = Subsystem::MOVEMENT;

pub struct Arena;
register_data!(Arena, |body| &body.definitions);

impl Game for Arena {
    type Owner<'a> = Body;
    type Memory = ();
    type Event = Cue;

    const TURNS: npc_mind::Turns = npc_mind::Turns::All;
    const LONGEST_STOP: Duration = Duration::from_secs(1);

    fn on_event(cx: &mut StateContext<Self>, cue: &Cue) -> Delivery {
        match cue {
            Cue::Killed if !cx.is_in::<Dead>() => cx.force().reset_state(Dead),
            Cue::Scare => cx.switch_state(Flee),
            Cue::Seen => cx.owner.log.push("game:Seen".into()),
            _ => {}
        }
        if matches!(cue, Cue::Killed | Cue::Scare) { Delivery::Consume } else { Delivery::Pass }
    }

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        cx.owner.log.push(format!("says:{}", line.text));
        TURN * 3
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    Killed,
    Scare,
    Seen,
    A,
    B,
    C,
    D,
    Way(u8),
    Found(u8),
}

pub type Deed = fn(&mut StateContext<Arena>);

#[derive(Clone, Default)]
pub struct Body {
    pub log: Vec<String>,
    pub dials: [f32; 2],
    pub moved: Duration,
    /// What to do in a hook, such as `Combat.init`.
    pub deeds: Vec<(&'static str, Deed)>,
    pub definitions: Definitions<Arena>,
}

/// Logs `entry`, unless it is empty, and does the deeds for this hook.
fn hook(cx: &mut StateContext<Arena>, state: &str, hook: &str, entry: String) {
    cx.owner.log.extend(Some(entry).filter(|entry| !entry.is_empty()));
    for (when, deed) in cx.owner.deeds.clone() {
        if when.split_once('.') == Some((state, hook)) {
            deed(cx);
        }
    }
}

macro_rules! states {
    ($($name:ident: $nesting:expr;)*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $name;
        register_state!(Arena, $name);

        const _: () = {
            const NAME: &str = stringify!($name);

            impl State<Arena> for $name {
                fn nesting(&self, _: &StateContext<Arena>) -> Nesting<Arena> {
                    $nesting
                }

                fn init(&mut self, cx: &mut StateContext<Arena>) {
                    hook(cx, NAME, "init", format!("+{NAME}"));
                }

                fn think(&mut self, cx: &mut StateContext<Arena>) {
                    hook(cx, NAME, "think", String::new());
                }

                fn on_event(&mut self, cx: &mut StateContext<Arena>, cue: &Cue) {
                    hook(cx, NAME, &format!("{cue:?}"), format!("{NAME}:{cue:?}"));
                }

                fn on_task_finished(&mut self, cx: &mut StateContext<Arena>, task: &FinishedTask<Arena>) {
                    hook(cx, NAME, "finished", format!("{NAME}:{:?}", task.outcome()));
                }

                fn on_child_ended(&mut self, cx: &mut StateContext<Arena>, child: &BoxedState<Arena>) {
                    hook(cx, NAME, "child", format!("{NAME}:{}", child.name()));
                }

                fn while_change_waits(&mut self, cx: &mut StateContext<Arena>, news: Meanwhile<Arena>) {
                    let when = match news {
                        Meanwhile::Event(cue) => format!("meanwhile {cue:?}"),
                        Meanwhile::TaskFinished(_) => "meanwhile finished".into(),
                        _ => "meanwhile".into(),
                    };
                    hook(cx, NAME, &when, String::new());
                }

                fn on_suspend(&mut self, cx: &mut StateContext<Arena>) {
                    hook(cx, NAME, "suspend", format!("<{NAME}"));
                }

                fn on_resume(&mut self, cx: &mut StateContext<Arena>) {
                    hook(cx, NAME, "resume", format!(">{NAME}"));
                }

                fn on_finish(&mut self, cx: &mut StateContext<Arena>) {
                    hook(cx, NAME, "finish", format!("-{NAME}"));
                }
            }
        };
    )*};
}

states! {
    Idle: Nesting::new();
    Flee: Nesting::new();
    Dead: Nesting::new();
    Combat: Nesting::new().first(Approach);
    Approach: Nesting::new().inside(Combat);
    Attack: Nesting::new().inside(Combat).first(High).with_history();
    High: Nesting::new().inside(Attack);
    Low: Nesting::new().inside(Attack);
    Taunt: Nesting::new().inside_active::<Combat>();
    Orphan: Nesting::new().first(Idle);
    Loop: Nesting::new().inside(Loop);
    Lost: Nesting::new().inside(npc_mind::data::DataState::named("Misspelt"));
    Stalk: Nesting::new().inside(npc_mind::data::DataState::named("Hunt"));
}

/// What an [`Act`] says about being stopped.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Manner {
    #[default]
    Plain,
    Locked,
    /// It has to get up, which takes two turns.
    Sleeper,
    Restarts,
    Fails,
    /// It can be suspended, but not interrupted.
    Carries,
    /// It can be interrupted, but not suspended.
    Balances,
    /// It pushes another task in its first turn.
    Pushes,
}

/// Writes down its hooks, and is done in its last turn.
#[derive(Clone, Serialize, Deserialize)]
pub struct Act {
    name: String,
    turns: u32,
    #[serde(default)]
    manner: Manner,
    #[serde(default)]
    done: u32,
}
register_task!(Arena, Act);

pub fn act(name: &str, turns: u32) -> Act {
    Act { name: name.into(), turns, manner: Manner::Plain, done: 0 }
}

pub fn locked(name: &str, turns: u32) -> Act {
    act(name, turns).with(Manner::Locked)
}

impl Act {
    pub fn with(self, manner: Manner) -> Self {
        Self { manner, ..self }
    }
}

impl Task<Arena> for Act {
    fn init(&mut self, cx: &mut TaskContext<Arena>) {
        self.done = 0;
        cx.owner.log.push(format!("+{}", self.name));
    }

    fn perform(&mut self, cx: &mut TaskContext<Arena>) -> Status {
        cx.owner.log.push(self.name.clone());
        cx.owner.moved += cx.dt();
        self.done += 1;
        if self.manner == Manner::Pushes && self.done == 1 {
            cx.push_task(act("p", 1));
        }
        if self.done >= self.turns { Status::Done } else { Status::Running }
    }

    fn when_to_stop(&mut self, _: &mut TaskContext<Arena>, stop: Stop) -> StopWhen<Arena> {
        match self.manner {
            Manner::Sleeper => StopWhen::after(act("up", 2)),
            Manner::Carries => StopWhen::now_if(stop == Stop::Suspend),
            Manner::Balances => StopWhen::now_if(stop == Stop::Interrupt),
            manner => StopWhen::now_if(manner != Manner::Locked),
        }
    }

    fn when_suspended(&self) -> Suspension {
        match self.manner {
            Manner::Restarts => Suspension::Restart,
            Manner::Fails => Suspension::Fail,
            _ => Suspension::Resume,
        }
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Arena>) {
        cx.owner.log.push(format!("<{}", self.name));
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Arena>) {
        cx.owner.log.push(format!(">{}", self.name));
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Arena>, outcome: Outcome) {
        let mark = if outcome == Outcome::Interrupted { '!' } else { '-' };
        cx.owner.log.push(format!("{mark}{}", self.name));
    }
}

/// Asks the way to a place. If it is fickle, it asks for the next place too, a turn later.
#[derive(Clone, Serialize, Deserialize)]
pub struct Go {
    pub to: u8,
    pub is_fickle: bool,
}
register_task!(Arena, Go);

pub fn go(to: u8) -> Go {
    Go { to, is_fickle: false }
}

impl Task<Arena> for Go {
    fn init(&mut self, cx: &mut TaskContext<Arena>) {
        cx.request(Cue::Way(self.to));
        if self.is_fickle {
            cx.sleep(TURN);
        }
    }

    fn perform(&mut self, cx: &mut TaskContext<Arena>) -> Status {
        if std::mem::take(&mut self.is_fickle) {
            cx.request(Cue::Way(self.to + 1));
            return Status::Running;
        }
        let reply = cx.take_reply();
        cx.owner.log.push(format!("{reply:?}"));
        if reply == Reply::Waiting { Status::Running } else { Status::Done }
    }
}

/// One of the body's dials: as a score, or as whether it is above zero.
#[derive(Serialize, Deserialize)]
pub struct Dial(pub usize);
register_condition!(Arena, Dial);
register_scorer!(Arena, Dial);

impl Condition<Arena> for Dial {
    fn holds(&self, facts: &Facts<Arena>) -> bool {
        facts.owner.dials[self.0] > 0.0
    }
}

impl Scorer<Arena> for Dial {
    fn score(&self, facts: &Facts<Arena>) -> f32 {
        facts.owner.dials[self.0]
    }
}

pub struct Fighter {
    pub mind: Mind<Arena>,
    pub body: Body,
    pub recorder: Recorder,
}

pub fn load(text: &str) -> Definitions<Arena> {
    Definitions::from_text("npcs.toml", text).unwrap_or_else(|error| panic!("{error}"))
}

impl Fighter {
    pub fn new(state: impl RegisteredState<Arena>) -> Self {
        let (mut mind, recorder) = (Mind::new(state, 1), Recorder::new());
        mind.record(&recorder, "fighter");
        Self { mind, body: Body::default(), recorder }
    }

    /// One that has had a turn of `task`, in `Idle`.
    pub fn doing(task: impl RegisteredTask<Arena>) -> Self {
        let mut fighter = Self::new(Idle);
        fighter.mind.queue_task(ACTION, task);
        fighter.think();
        fighter
    }

    /// One that is about to enter the data state `first`.
    pub fn from_file(first: &str, text: &str) -> Self {
        let definitions = load(text);
        let mut fighter = Self::new(npc_mind::data::DataState::named(first));
        fighter.body.definitions = definitions;
        fighter
    }

    pub fn on(mut self, hook: &'static str, deed: Deed) -> Self {
        self.body.deeds.push((hook, deed));
        self
    }

    /// What happens in one think. A restored copy, which nothing records, must do just the same.
    #[track_caller]
    pub fn think_for(&mut self, dt: Duration) -> String {
        let mut restored = Mind::<Arena>::restore(&self.mind.save().unwrap()).unwrap();
        let mut its_body = self.body.clone();
        assert_eq!(restored.next_think(), self.mind.next_think());
        self.mind.think(&mut self.body, dt);
        restored.think(&mut its_body, dt);
        assert_eq!((&its_body.log, its_body.moved), (&self.body.log, self.body.moved));
        if restored.digest().unwrap() != self.mind.digest().unwrap() {
            let [restored, kept] =
                [&restored, &self.mind].map(|mind| serde_json::to_string(mind).unwrap());
            panic!("restored: {restored}\nkept: {kept}");
        }
        std::mem::take(&mut self.body.log).join(" ")
    }

    #[track_caller]
    pub fn think(&mut self) -> String {
        self.think_for(TURN)
    }

    /// What happens in each of so many thinks, with bars between.
    #[track_caller]
    pub fn thinks(&mut self, count: usize) -> String {
        Vec::from_iter((0..count).map(|_| self.think())).join("|")
    }

    /// What happens in a think with this event.
    #[track_caller]
    pub fn hear(&mut self, cue: Cue) -> String {
        self.mind.send(cue);
        self.think()
    }

    pub fn path(&self) -> String {
        Vec::from_iter(self.mind.active_states()).join(" ")
    }
}
