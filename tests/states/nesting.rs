//! Nested states in Rust.

use npc_mind::Nesting;
use npc_mind::prelude::*;
use npc_mind::save::Options;
use serde::{Deserialize, Serialize};

use crate::arena::*;
use crate::common::{assert_mentions, ms, warnings_of};

fn entered(mut fighter: Fighter) -> Fighter {
    fighter.think();
    fighter
}

#[test]
fn a_change_leaves_up_to_the_common_ancestor_and_enters_downwards() {
    let mut fighter = Fighter::new(Low);
    assert_eq!(fighter.think(), "+Combat +Attack +Low");
    assert_eq!(
        (fighter.path(), fighter.mind.state_name()),
        ("Combat Attack Low".into(), Some("Low"))
    );
    fighter.mind.switch_state(Approach);
    assert_eq!(fighter.think(), "-Low -Attack +Approach");
    fighter.mind.switch_state(Combat);
    assert_eq!(fighter.think(), "-Approach -Combat +Combat +Approach");
    assert_eq!(fighter.hear(Cue::Scare), "-Approach -Combat +Flee");
}

#[test]
fn a_parent_stays_for_a_switch_to_its_descendant_unless_it_asks_to_enter_again() {
    let mut fighter = entered(Fighter::new(High))
        .on("Combat.A", |cx| cx.switch_state(Low))
        .on("Combat.B", |cx| cx.reenter().switch_state(Approach));
    assert_mentions(fighter.hear(Cue::A), &["Combat:A -High -Attack +Attack +Low"]);
    assert_mentions(fighter.hear(Cue::B), &["Combat:B -Low -Attack -Combat +Combat +Approach"]);
}

#[test]
fn an_event_goes_outwards_until_a_state_consumes_it_or_changes_state() {
    let mut fighter = entered(Fighter::new(High))
        .on("Attack.B", |cx| cx.consume())
        .on("High.C", |cx| cx.switch_state(Low))
        .on("Low.D", |cx| {
            let entry =
                format!("{:?} {}", Vec::from_iter(cx.active_states()), cx.is_in::<Combat>());
            cx.owner.log.push(entry);
            cx.consume();
        });
    assert_eq!(fighter.hear(Cue::A), "High:A Attack:A Combat:A");
    assert_eq!(fighter.hear(Cue::B), "High:B Attack:B");
    assert_eq!(fighter.hear(Cue::C), "High:C -High +Low");
    assert_eq!(fighter.hear(Cue::D), r#"Low:D ["Combat", "Attack", "Low"] true"#);
}

#[test]
fn a_parent_hears_that_its_child_has_ended_and_can_return_to_its_last() {
    let mut fighter = entered(Fighter::new(Low))
        .on("Attack.A", |cx| cx.end_state())
        .on("Combat.B", |cx| cx.switch_state(Attack))
        .on("Combat.C", |cx| cx.end_state());
    assert_eq!(fighter.hear(Cue::A), "Low:A Attack:A -Low -Attack Combat:Attack");
    assert_eq!(fighter.hear(Cue::B), "Combat:B +Attack +Low");
    assert_mentions(fighter.hear(Cue::C), &["Combat:C -Low -Attack -Combat"]);
    assert_eq!(fighter.mind.state_name(), None);
}

#[test]
fn each_state_keeps_its_own_sleep() {
    fn tick(cx: &mut StateContext<Arena>, name: &str, time: u64) {
        cx.owner.log.push(name.into());
        cx.sleep(ms(time));
    }
    let mut fighter = Fighter::new(Combat)
        .on("Combat.think", |cx| tick(cx, "combat", 50))
        .on("Approach.think", |cx| tick(cx, "approach", 20))
        .on("Taunt.think", |cx| tick(cx, "taunt", 900));
    assert_eq!(fighter.thinks(3), "+Combat +Approach approach combat||approach");
    assert_eq!(fighter.mind.next_think(), Some(ms(20)));
    fighter.mind.switch_state(Taunt);
    assert_eq!(fighter.think(), "-Approach +Taunt taunt");
    fighter.mind.push_state(Idle);
    assert_eq!(fighter.think() + &fighter.think_for(ms(500)), "<Taunt <Combat +Idle");
    fighter.mind.end_state();
    assert_eq!(fighter.thinks(2), "-Idle >Combat >Taunt|combat");
}

fn armed() -> Fighter {
    let mut fighter = Fighter::new(Combat)
        .on("Combat.init", |cx| cx.queue_task(MOVEMENT, act("circle", 99)))
        .on("Taunt.init", |cx| cx.queue_task(MOVEMENT, act("strut", 2)));
    assert_eq!(fighter.think(), "+Combat +Approach +circle circle");
    fighter
}

#[test]
fn a_childs_tasks_go_in_front_of_its_parents_which_then_go_on() {
    let mut fighter = armed();
    fighter.mind.switch_state(High);
    assert_eq!(fighter.think(), "-Approach +Attack +High circle");
    fighter.mind.switch_state(Taunt);
    assert_eq!(
        fighter.thinks(3),
        "-High -Attack +Taunt <circle +strut strut|strut -strut Taunt:Done Combat:Done|>circle circle"
    );

    let mut fighter = armed();
    fighter.mind.switch_state(Taunt);
    fighter.think();
    let owned = fighter.mind.states().map(|state| state.tasks(MOVEMENT).count());
    assert!(owned.eq([1, 1]));
    fighter.mind.switch_state(Approach);
    assert_eq!(fighter.think(), "!strut -Taunt +Approach >circle circle");
}

#[test]
fn a_state_changes_only_its_own_tasks_and_the_host_any() {
    let cases: [(_, Deed, _); 4] = [
        ("Taunt.A", |cx| cx.clear_tasks(MOVEMENT), "Taunt:A !strut Combat:A >circle circle|circle"),
        (
            "Combat.A",
            |cx| cx.clear_tasks(MOVEMENT),
            "Taunt:A Combat:A !circle strut -strut Taunt:Done Combat:Done|",
        ),
        (
            "Combat.A",
            |cx| cx.push_task(MOVEMENT, act("n", 9)),
            "Taunt:A Combat:A strut -strut Taunt:Done Combat:Done|+n n",
        ),
        (
            "Taunt.A",
            |cx| cx.queue_task(MOVEMENT, act("n", 9)),
            "Taunt:A Combat:A strut -strut Taunt:Done Combat:Done|+n n",
        ),
    ];
    let strutting = || {
        let mut fighter = armed();
        fighter.mind.switch_state(Taunt);
        entered(fighter)
    };
    for (hook, deed, story) in cases {
        let mut fighter = strutting().on(hook, deed);
        fighter.mind.send(Cue::A);
        assert_eq!(fighter.thinks(2), story);
    }
    let mut fighter = strutting();
    fighter.mind.clear_tasks(MOVEMENT);
    assert_eq!(fighter.think(), "!strut !circle");
}

#[test]
fn a_push_suspends_the_whole_path_and_shows_it() {
    let mut fighter = armed();
    fighter.mind.switch_state(Taunt);
    fighter.think();
    fighter.mind.push_state(Low);
    assert_eq!(fighter.think(), "<strut <Taunt <Combat +Combat +Attack +Low +circle circle");
    let shown = fighter.mind.to_string();
    let names = shown.lines().take(8).map(|line| line.split([',', '{']).next().unwrap().trim_end());
    assert_eq!(
        Vec::from_iter(names),
        [
            "states",
            "  Combat (suspended)",
            "    Act",
            "    Taunt (suspended)",
            "      Act",
            "  Combat",
            "    Attack",
            "      Low"
        ]
    );
    let mut fighter = fighter.on("Combat.A", |cx| cx.end_state());
    assert_mentions(fighter.hear(Cue::A), &["-Low -Attack !circle -Combat >Combat >Taunt >strut"]);
    fighter.mind.push_state(Idle);
    assert_mentions(fighter.hear(Cue::Killed), &["-Idle -Taunt !circle -Combat +Dead"]);
}

#[test]
fn a_parents_locked_task_holds_up_a_childs_task_and_not_a_change_of_child() {
    let mut fighter = Fighter::new(Combat)
        .on("Combat.init", |cx| cx.queue_task(ACTION, locked("draw", 3)))
        .on("Taunt.init", |cx| cx.queue_task(ACTION, act("jeer", 9)));
    fighter.think();
    fighter.mind.switch_state(Taunt);
    assert_eq!(fighter.thinks(3), "-Approach +Taunt draw|draw -draw Combat:Done|+jeer jeer");
}

#[test]
fn a_parent_that_changes_state_as_it_is_entered_gets_no_child() {
    let mut fighter = Fighter::new(Low).on("Attack.init", |cx| cx.switch_state(Approach));
    assert_eq!(fighter.think(), "+Combat +Attack -Attack +Approach");
}

#[test]
fn a_state_that_cannot_be_entered_is_named_and_changes_nothing() {
    let mut fighter = entered(Fighter::new(Idle));
    fighter.mind.switch_state(Taunt);
    fighter.mind.push_state(Loop);
    let errors = warnings_of(|| assert_eq!(fighter.think(), ""));
    assert_mentions(&errors[0], &["switch_state(Taunt)", "`Combat`"]);
    assert_mentions(&errors[1], &["push_state(Loop)", "within itself"]);
    fighter.mind.switch_state(Orphan);
    let errors = warnings_of(|| assert_eq!(fighter.think(), "-Idle +Orphan"));
    assert_mentions(&errors[0], &["`Orphan`", "`Idle`", "parent"]);
}

#[test]
fn a_loop_of_changes_among_children_goes_on_in_the_next_think() {
    let mut fighter = Fighter::new(High)
        .on("High.init", |cx| cx.switch_state(Low))
        .on("Low.init", |cx| cx.switch_state(High));
    let warnings = warnings_of(|| assert_eq!(fighter.thinks(2).matches('+').count(), 2 + 64));
    assert_mentions(&warnings[0], &["32 changes"]);
    assert_eq!(fighter.hear(Cue::Killed), "-Low -Attack -Combat +Dead");
}

/// The game before a patch: `Low` was a child of `Combat`, `Idle` one of `Camp`, and `High` had no parent.
struct Shipped;

impl Game for Shipped {
    type Owner<'a> = ();
    type Memory = ();
    type Event = Cue;
}

#[derive(Clone, Serialize, Deserialize)]
struct Camp;

macro_rules! shipped {
    ($($name:ident: $nesting:expr;)*) => {$(
        register_state!(Shipped, $name);
        impl State<Shipped> for $name {
            fn nesting(&self, _: &StateContext<Shipped>) -> Nesting<Shipped> {
                $nesting
            }
        }
    )*};
}

shipped! {
    Combat: Nesting::new();
    Camp: Nesting::new();
    High: Nesting::new();
    Approach: Nesting::new().inside(Combat);
    Low: Nesting::new().inside(Combat);
    Idle: Nesting::new().inside(Camp);
    Flee: Nesting::new();
}

#[test]
fn a_state_that_a_patch_has_moved_starts_again_under_its_new_parent_with_a_warning() {
    let patched = |mut mind: Mind<Shipped>| {
        mind.think(&mut (), TURN);
        let mut fighter = Fighter::new(Idle);
        fighter.mind = Options::new().drop_unknown().restore(&mind.save().unwrap()).unwrap().value;
        fighter
    };
    let story = |mut fighter: Fighter| {
        let warnings = warnings_of(|| fighter.mind.think(&mut fighter.body, TURN));
        (fighter.body.log.join(" "), warnings.concat().contains("has another parent"))
    };
    assert_eq!(story(patched(Mind::new(Approach, 0))), (String::new(), false));
    assert_eq!(story(patched(Mind::new(Low, 0))), ("-Low +Attack +Low".into(), true));
    assert_eq!(story(patched(Mind::new(High, 0))), ("-High +Combat +Attack +High".into(), true));
    assert_eq!(story(patched(Mind::new(Idle, 0))), ("-Idle".into(), false));

    let mut suspended = Mind::new(Low, 0);
    suspended.push_state(Flee);
    let mut fighter = patched(suspended);
    fighter.mind.end_state();
    assert_eq!(story(fighter), ("-Flee >Combat >Low -Low +Attack +Low".into(), true));
}
