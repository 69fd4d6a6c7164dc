//! What else goes on while a stop waits: other orders, nested states, force, panics and slow thinks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use npc_mind::behaviour::{Finally, Locked, Parallel, Priority, Sequence, Wait, WindDown};
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, Request, Stop, StopWhen};
use serde::{Deserialize, Serialize};

use crate::arena::*;
use crate::common::{assert_mentions, ms, warnings_of};

/// One in `Combat` and `Approach`, where the parent has had a turn of what `deed` queues.
fn in_combat(deed: Deed) -> Fighter {
    let mut fighter = Fighter::new(Combat).on("Combat.init", deed);
    fighter.think();
    fighter
}

#[test]
fn a_childs_task_that_waits_for_its_parents_keeps_the_child_from_being_idle() {
    let file = "states.P.tasks.action = [{ Locked.task.Act = { name = 'draw', turns = 3 } }]
        states.P.rules = [{ event = 'A', switch = 'C' }]
        states.C = { parent = 'P', tasks.action = [{ Act = { name = 'hit', turns = 1 } }], rules = [{ idle = 'action', switch = 'Flee' }] }";
    let mut fighter = Fighter::from_file("P", file);
    fighter.think();
    assert_eq!((fighter.hear(Cue::A), fighter.path()), ("draw".into(), "P C".into()));
    assert_eq!(fighter.thinks(3), "draw -draw|+hit hit -hit|+Flee");
}

#[test]
fn a_parent_that_gains_a_child_keeps_its_tasks_and_they_are_not_asked() {
    let watch = "{ Act = { name = 'w', turns = 9 } }";
    for task in [
        format!("{{ Locked.task = {watch} }}"),
        format!("{{ WindDown = {{ task = {watch}, before_stopping.Wait = '1s' }} }}"),
    ] {
        let file = format!(
            "states.P = {{ tasks.senses = [{task}], rules = [{{ event = 'A', switch = 'C' }}] }}
             states.C.parent = 'P'"
        );
        let mut fighter = Fighter::from_file("P", &file);
        fighter.think();
        assert_eq!((fighter.hear(Cue::A), fighter.path()), ("w".into(), "P C".into()));
        assert_eq!(fighter.thinks(2), "w|w");
    }
}

#[test]
fn a_task_is_never_stopped_in_the_way_that_it_has_refused() {
    let mut fighter = Fighter::doing(act("c", 3).with(Manner::Carries));
    fighter.mind.clear_tasks(ACTION);
    fighter.mind.push_state(Flee);
    assert_eq!(fighter.thinks(2), "c|c -c <Idle +Flee");

    let mut fighter = Fighter::doing(act("b", 9).with(Manner::Balances));
    fighter.mind.push_task(ACTION, act("n", 1));
    fighter.mind.switch_state(Flee);
    assert_eq!(fighter.think(), "!b -Idle +Flee");

    // With no state to park it with, a push interrupts it.
    let mut fighter = stateless(act("c", 3).with(Manner::Carries));
    fighter.mind.push_state(Flee);
    assert_eq!(fighter.thinks(2), "c|c -c +Flee");
}

#[test]
fn each_waiting_operation_asks_for_itself() {
    // The child's switch waits behind the parent's queueing, which stops nothing.
    let mut fighter = in_combat(|cx| cx.queue_task(ACTION, locked("s", 5)))
        .on("Approach.A", |cx| cx.queue_task(ACTION, act("never", 1)))
        .on("Combat.A", |cx| {
            cx.queue_task(ACTION, act("x", 1));
            cx.clear_tasks(ACTION);
        });
    fighter.hear(Cue::A);
    fighter.mind.switch_state(Taunt);
    assert_eq!(fighter.thinks(4), "-Approach +Taunt s|s|s -s Combat:Done|");
}

#[test]
fn the_hosts_interruption_of_a_parents_task_outlasts_a_change_of_child() {
    type Order = fn(&mut Mind<Arena>);
    let cases: [Order; 2] =
        [|it| it.clear_tasks(ACTION), |it| it.switch_task(ACTION, act("childs", 1))];
    for order in cases {
        let mut fighter = in_combat(|cx| {
            cx.queue_task(ACTION, Sequence::new().then(locked("s", 3)).then(act("never", 1)))
        });
        order(&mut fighter.mind);
        fighter.mind.switch_state(Taunt);
        assert_eq!(fighter.thinks(3), "-Approach +Taunt s|s -s|");
        assert_eq!(fighter.mind.task_name(ACTION), None);
    }
}

fn stateless(task: Act) -> Fighter {
    let mut fighter = Fighter::new(Idle);
    fighter.mind.end_state();
    fighter.mind.queue_task(ACTION, task);
    fighter.think();
    fighter
}

#[test]
fn a_mind_that_waits_for_its_only_state_drops_no_event() {
    let waiting = || {
        let mut fighter = stateless(locked("s", 3));
        fighter.mind.push_state(Flee);
        fighter
    };
    assert_eq!(waiting().hear(Cue::Killed), "!s +Dead");
    let mut fighter = waiting();
    fighter.mind.send(Cue::Seen);
    assert_eq!(fighter.thinks(2), "game:Seen s|s -s +Flee Flee:Seen");
}

#[test]
fn the_hosts_orders_for_a_state_that_is_never_entered_are_dropped() {
    let waiting = || {
        let mut fighter = Fighter::doing(locked("s", 2));
        fighter.mind.switch_state(Flee);
        fighter.mind.queue_task(MOVEMENT, act("run", 1));
        fighter.mind.sleep(ms(9000));
        fighter.mind.set_standing(Subsystem::SENSES, true);
        fighter.mind.queue_task(Subsystem::SENSES, act("look", 1));
        fighter.on("Dead.think", |cx| cx.owner.log.push("thinks".into()))
    };
    let mut fighter = waiting();
    fighter.mind.force().reset_state(Dead);
    assert_eq!(fighter.think(), "!s -Idle +Dead thinks +look look -look Dead:Done");

    let mut fighter = waiting();
    fighter.mind.switch_state(Dead);
    assert_eq!(fighter.thinks(2), "s -s -Idle +Dead|thinks +look look -look Dead:Done");
}

#[test]
fn a_push_from_within_a_composite_waits_for_its_other_tasks() {
    let watch = || act("w", 9).with(Manner::Pushes);
    let mut fighter = Fighter::doing(Parallel::all().with(Locked::new(act("s", 2))).with(watch()));
    assert_eq!(fighter.thinks(3), "s -s w <w|+p p -p Idle:Done|>w w");
    assert_eq!(Fighter::doing(Sequence::new().then(watch())).think(), "+p p -p Idle:Done");
}

#[test]
fn a_state_in_rust_can_force_a_change_while_another_waits() {
    let waiting = |hook| {
        let mut fighter =
            Fighter::doing(locked("s", 9)).on(hook, |cx| cx.force().reset_state(Dead));
        fighter.mind.queue_task(MOVEMENT, act("bleed", 2));
        fighter.mind.switch_state(Flee);
        fighter
    };
    assert_mentions(waiting("Idle.meanwhile").think(), &["!s -Idle +Dead"]);
    assert_mentions(waiting("Idle.meanwhile finished").thinks(2), &["-bleed !s -Idle +Dead"]);
    let mut fighter = waiting("Idle.meanwhile A");
    fighter.mind.send(Cue::B);
    assert_eq!(fighter.hear(Cue::A), "!s -Idle +Dead Dead:B");
    assert_mentions(fighter.recorder.to_log(), &["by Idle.while_change_waits"]);
}

#[test]
fn a_state_that_keeps_replacing_a_change_does_not_put_the_limit_off() {
    let deeds: [Deed; 2] = [|cx| cx.switch_state(Flee), |cx| cx.switch_state(Taunt)];
    for deed in deeds {
        let mut fighter = Fighter::doing(locked("s", 99)).on("Idle.meanwhile", deed);
        fighter.hear(Cue::Scare);
        warnings_of(|| assert_eq!(fighter.think_for(ms(1000)), "s !s -Idle +Flee"));
    }
}

#[test]
fn a_forced_rule_for_a_finished_task_is_tried_while_a_change_waits() {
    let file = "states.S.tasks.action = [{ Locked.task.Wait = '900ms' }]
        states.S.tasks.senses = [{ Wait = '300ms' }]
        states.S.rules = [{ event = 'A', switch = 'Flee' }, { finished = 'Wait', reset = 'Dead', force = true }]";
    for dt in [10, 70, 400] {
        let mut fighter = Fighter::from_file("S", file);
        fighter.think();
        fighter.hear(Cue::A);
        let story = String::from_iter((0..600 / dt).map(|_| fighter.think_for(ms(dt))));
        assert_eq!(story, "+Dead");
    }
}

#[test]
fn a_forced_or_overdue_push_cuts_a_wind_down_short() {
    let sleeper = || act("z", 99).with(Manner::Sleeper);
    let tasks = [
        BoxedTask::new(sleeper()),
        BoxedTask::new(Sequence::new().then(sleeper())),
        BoxedTask::new(WindDown::new(act("z", 99), act("up", 2))),
    ];
    let named = "trees.T.task.Repeat.task.WindDown = { task.Act = { name = 'z', turns = 99 }, before_stopping.Sequence = [{ Act = { name = 'up', turns = 2 } }] }";
    for task in tasks.into_iter().chain([BoxedTask::new(npc_mind::behaviour::Tree::named("T"))]) {
        let mut fighter = Fighter::new(Idle);
        fighter.body.definitions = load(named);
        fighter.mind.queue_task(ACTION, task);
        fighter.think();
        assert_eq!(fighter.hear(Cue::Scare), "!z +up up");
        fighter.mind.force().push_state(Dead);
        assert_eq!(fighter.think(), "<up !up <Idle +Dead");
        fighter.mind.end_state();
        assert_eq!(fighter.think(), "-Dead >Idle +z z");
    }

    let mut fighter = Fighter::doing(WindDown::new(act("z", 99), act("up", 99)));
    fighter.mind.push_task(ACTION, act("n", 1));
    fighter.think();
    warnings_of(|| assert_eq!(fighter.think_for(ms(1000)), "up <up !up"));
    assert_eq!(fighter.thinks(2), "+n n -n Idle:Done|+z z");
}

#[test]
fn a_lock_does_not_give_an_interrupted_finally_more_time() {
    let mut fighter = Fighter::doing(Finally::new(act("a", 9), Locked::new(act("x", 9))));
    assert_eq!(fighter.hear(Cue::Scare), "!a +x x !x -Idle +Flee");
}

#[test]
fn a_step_that_locks_during_the_wait_has_its_whole_time() {
    let wait = |time| Wait::new(ms(time));
    for dt in [10, 70, 150] {
        let mut fighter = Fighter::new(Idle);
        let swing = Locked::new(Sequence::new().then(wait(700)).then(act("hit", 1)));
        fighter.mind.queue_task(ACTION, WindDown::new(wait(9000), wait(800)));
        fighter.mind.queue_task(MOVEMENT, Sequence::new().then(wait(600)).then(swing));
        fighter.think();
        fighter.hear(Cue::Scare);
        let story = String::from_iter((0..2000 / dt).map(|_| fighter.think_for(ms(dt))));
        assert_eq!(story, "+hit hit -hit -Idle +Flee");
    }
}

#[test]
fn the_warning_of_a_forced_stop_names_the_games_own_task() {
    let mut fighter = Fighter::doing(act("z", 99).with(Manner::Sleeper));
    fighter.mind.queue_task(MOVEMENT, Sequence::new().then(Locked::new(go(1))));
    fighter.think();
    fighter.hear(Cue::Scare);
    let warnings = warnings_of(|| _ = fighter.think_for(ms(1000)));
    assert_mentions(&warnings[0], &["the task `Go`, within `Sequence`, is stopped"]);

    let mut fighter = Fighter::doing(Faulty::Dawdles);
    fighter.hear(Cue::Scare);
    let warnings = warnings_of(|| _ = fighter.think_for(ms(1000)));
    assert_mentions(&warnings[0], &["the task `Act`, the wind-down of `Faulty`, is stopped"]);
}

#[test]
fn an_edit_to_a_running_wind_down_is_reported_with_its_state() {
    let file = |name| {
        format!(
            "states.Bed.rules = [{{ event = 'A', switch = 'Flee' }}]
             states.Bed.tasks.action = [{{ WindDown = {{ task.Wait = '1h', before_stopping.Act = {{ name = '{name}', turns = 2 }} }} }}]"
        )
    };
    let mut fighter = Fighter::from_file("Bed", &file("up"));
    fighter.think();
    assert_eq!(fighter.hear(Cue::A), "+up up");
    fighter.body.definitions = load(&file("rise"));
    let warnings = warnings_of(|| assert_eq!(fighter.thinks(2), "!up +rise rise|rise -rise +Flee"));
    assert_mentions(
        &warnings[0],
        &["`WindDown`, in `tasks.action` of the state `Bed`", "in its wind-down", "interrupting"],
    );
}

#[test]
fn a_history_with_no_child_is_warned_of() {
    let warnings = |text| Vec::from_iter(load(text).warnings().iter().map(ToString::to_string));
    assert_mentions(&warnings("states.P.history = true")[0], &["npcs.toml:1:", "`history`"]);
    assert!(warnings("states.P.history = true\nstates.C.parent = 'P'").is_empty());
}

#[test]
fn a_parent_that_no_file_defines_ends_with_its_child() {
    let mut fighter = Fighter::new(Lost);
    let errors = warnings_of(|| assert_eq!(fighter.think(), "+Lost -Lost"));
    assert_mentions(&errors[0], &["no data file defines `Misspelt`"]);
}

#[test]
fn a_parent_that_its_child_cannot_build_is_entered_again_as_a_copy() {
    let file = "states.Duel = { parent = 'Feud' }";
    let mut fighter = Fighter::new(Feud { foe: 7 });
    fighter.body.definitions = load(file);
    fighter.mind.switch_state(npc_mind::data::DataState::named("Duel"));
    assert_eq!((fighter.think(), fighter.path()), ("foe:7".into(), "Feud Duel".into()));

    // A reload gives it a parent.
    fighter.body.definitions = load(&format!("{file}\n[states.War]"));
    fighter.body.dials[0] = 1.0;
    fighter.mind = Mind::restore(&fighter.mind.save().unwrap()).unwrap();
    let warnings = warnings_of(|| assert_eq!(fighter.think(), "foe:7"));
    assert_mentions(&warnings[0], &["`Feud` has another parent"]);
    assert_eq!(fighter.path(), "War Feud Duel");
}

/// The first dial stands for a patch that gives it a parent.
#[derive(Clone, Serialize, Deserialize)]
struct Feud {
    foe: u32,
}
register_state!(Arena, Feud);

impl State<Arena> for Feud {
    fn nesting(&self, cx: &StateContext<Arena>) -> npc_mind::Nesting<Arena> {
        let nesting = npc_mind::Nesting::new();
        let war = npc_mind::data::DataState::named("War");
        if cx.owner.dials[0] > 0.0 { nesting.inside(war) } else { nesting }
    }

    fn init(&mut self, cx: &mut StateContext<Arena>) {
        cx.owner.log.push(format!("foe:{}", self.foe));
    }
}

/// Those that panic do so while the second dial is up.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Faulty {
    Dawdles,
    PanicsInTurn,
    PanicsWhenAsked,
    PanicsAfterAskingInInit,
    PanicsAfterAskingInTurn,
    PanicsAfterTakingReply,
}
register_task!(Arena, Faulty);

fn break_down(cx: &TaskContext<Arena>) {
    assert!(cx.owner.dials[1] == 0.0, "it breaks down");
}

impl Task<Arena> for Faulty {
    fn init(&mut self, cx: &mut TaskContext<Arena>) {
        if matches!(self, Self::PanicsAfterAskingInInit | Self::PanicsAfterTakingReply) {
            cx.request(Cue::Way(0));
            break_down(cx);
        }
    }

    fn perform(&mut self, cx: &mut TaskContext<Arena>) -> Status {
        match self {
            Self::PanicsAfterAskingInTurn => _ = cx.request(Cue::Way(0)),
            Self::PanicsAfterTakingReply => {
                let reply = cx.take_reply();
                cx.owner.log.push(format!("faulty:{reply:?}"));
            }
            Self::PanicsInTurn => {}
            _ => return Status::Running,
        }
        break_down(cx);
        Status::Running
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<Arena>, _: Stop) -> StopWhen<Arena> {
        match self {
            Self::Dawdles => StopWhen::after(act("up", 999)),
            Self::PanicsWhenAsked => {
                break_down(cx);
                StopWhen::NotYet
            }
            _ => StopWhen::Now,
        }
    }
}

/// Restores the mind, and says whether its next think panics.
fn panics(fighter: &mut Fighter, dt: Duration) -> bool {
    let Fighter { mind, body, .. } = fighter;
    *mind = Mind::restore(&mind.save().unwrap()).unwrap();
    catch_unwind(AssertUnwindSafe(|| mind.think(body, dt))).is_err()
}

#[test]
fn a_locked_task_that_panics_in_each_turn_is_stopped_at_the_limit() {
    let locked = || Locked::new(Faulty::PanicsInTurn);
    let stops: [fn(&mut Fighter); 3] = [
        |it| it.mind.switch_state(Flee),
        |it| it.mind.clear_tasks(ACTION),
        |it| it.body.dials[0] = 1.0,
    ];
    for stop in stops {
        for dt in [50, 400, 3000] {
            let tree = Priority::new().when(Dial(0), act("n", 1)).otherwise(locked());
            let mut fighter = Fighter::doing(tree);
            fighter.body.dials[1] = 1.0;
            stop(&mut fighter);
            let warnings = warnings_of(|| {
                let count = (0..99).take_while(|_| panics(&mut fighter, ms(dt))).count() as u64;
                assert_eq!(count, 1000_u64.div_ceil(dt) + 1);
            });
            assert_mentions(warnings.concat(), &["`Faulty`", "by force"]);
            assert_eq!(fighter.mind.task_name(ACTION), None);
        }
    }
}

#[test]
fn a_task_that_panics_when_it_is_asked_is_stopped() {
    for thinks_before in [0, 2] {
        let mut fighter = Fighter::doing(Faulty::PanicsWhenAsked);
        fighter.mind.clear_tasks(ACTION);
        fighter.thinks(thinks_before);
        fighter.body.dials[1] = 1.0;
        assert!(panics(&mut fighter, TURN));
        assert_eq!(fighter.mind.task_name(ACTION), None);
        assert!(!panics(&mut fighter, TURN));
    }
}

#[test]
fn a_request_made_before_a_panic_is_void_when_its_task_ends() {
    for task in [Faulty::PanicsAfterAskingInInit, Faulty::PanicsAfterAskingInTurn] {
        for task in [BoxedTask::new(task), BoxedTask::new(Sequence::new().then(task))] {
            let mut fighter = Fighter::new(Idle);
            fighter.mind.queue_task(ACTION, task);
            fighter.body.dials[1] = 1.0;
            assert!(panics(&mut fighter, TURN));
            assert_eq!(fighter.mind.take_requests().count(), 1);
            fighter.mind.clear_tasks(ACTION);
            fighter.mind.think(&mut fighter.body, TURN);
            assert!(matches!(fighter.mind.take_requests().next(), Some(Request::Cancelled(_))));
        }
    }
}

#[test]
fn a_task_that_panicked_after_its_reply_cannot_take_anothers() {
    let mut fighter = Fighter::doing(Faulty::PanicsAfterTakingReply);
    let Some(Request::New(ticket, _)) = fighter.mind.take_requests().next() else { panic!() };
    fighter.mind.reply(ticket, Cue::Found(0));
    fighter.body.dials[1] = 1.0;
    assert!(panics(&mut fighter, TURN));
    (fighter.body.dials[1], fighter.body.log) = (0.0, Vec::new());
    fighter.mind.queue_task(MOVEMENT, go(1));
    assert_eq!(fighter.think(), "faulty:Missing");
    assert_eq!(fighter.mind.take_requests().count(), 1);
}

/// A game in which one subsystem takes a turn in each think.
struct Barracks;

impl Game for Barracks {
    type Owner<'a> = Vec<Subsystem>;
    type Memory = ();
    type Event = ();
}

register_state!(Barracks, Idle);
impl State<Barracks> for Idle {}
register_state!(Barracks, Flee);
impl State<Barracks> for Flee {}

#[derive(Clone, Serialize, Deserialize)]
struct Spin(u32);
register_task!(Barracks, Spin);

impl Task<Barracks> for Spin {
    fn perform(&mut self, cx: &mut TaskContext<Barracks>) -> Status {
        let subsystem = cx.subsystem();
        cx.owner.push(subsystem);
        self.0 -= 1;
        if self.0 == 0 { Status::Done } else { Status::Running }
    }
}

#[test]
fn a_subsystem_that_holds_a_stop_up_does_not_wait_for_its_turn_nor_take_anothers() {
    type Order = fn(&mut Mind<Barracks>);
    let orders: [Order; 2] = [|it| it.switch_state(Flee), |it| it.clear_tasks(ACTION)];
    for (order, dt) in orders.into_iter().flat_map(|order| [(order, 16), (order, 1000)]) {
        let (mut mind, mut turns) = (Mind::<Barracks>::new(Idle, 0), Vec::new());
        mind.queue_task(ACTION, WindDown::new(Spin(99), Spin(3)));
        for other in [MOVEMENT, Subsystem::SENSES, Subsystem::COMMUNICATION] {
            mind.queue_task(other, Spin(99));
        }
        (0..4).for_each(|_| mind.think(&mut turns, ms(dt)));
        order(&mut mind);
        turns.clear();
        for _ in 0..3 {
            mind = Mind::restore(&mind.save().unwrap()).unwrap();
            mind.think(&mut turns, ms(dt));
        }
        assert_eq!((turns.len(), turns.iter().filter(|&&it| it == ACTION).count()), (6, 3));
        assert_eq!(mind.task_name(ACTION), None);
    }
}
