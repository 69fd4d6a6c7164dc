//! Data states: their tasks, their rules, and what an edit does to them.

use npc_mind::data::DataState;
use npc_mind::prelude::*;
use npc_mind::testing::check_restore;

use crate::common::{assert_mentions, ms, warnings_of};
use crate::stage::*;
use crate::{in_state, load, stack};

#[test]
fn it_fills_each_subsystem_and_shows_under_its_own_name() {
    let mut actor = in_state(
        r#"[states.A]
        say = "hello"
        tasks.action = [{ Act = "a" }, { "npc_mind::Wait" = "10ms" }, { Act = { name = "b" } }]
        tasks.senses = [{ Sequence = [{ Check = { Not = { Dial = 0 } } }, { Act = "look" }] }]"#,
    );
    assert_eq!(actor.thinks(7), "+look look -look|says:hello|+a a -a||||+b b -b");
    assert_eq!(actor.mind.state_name(), Some("A"));
}

#[test]
fn rules_push_switch_reset_and_end_and_mix_with_rust_states() {
    let mut actor = in_state(
        r#"states.A.rules = [{ event = "Knock", push = "B" }, { event = "Bell", push = "Audience" }]
        states.B.rules = [{ event = "Knock", switch = "C" }, { event = "Bell", reset = "B" }]
        states.C.rules = [{ event = "Knock", end = true }]"#,
    );
    let bell = || Cue::Bell { times: 1 };
    let mut after = |cue| {
        actor.mind.send(cue);
        actor.think();
        stack(&actor).join(" ")
    };
    let cues = [Cue::Knock, Cue::Knock, Cue::Knock, Cue::Knock, bell()];
    assert_eq!(cues.map(&mut after), ["A B", "A C", "A", "A B", "B"]);

    actor.mind.push_state(DataState::named("A"));
    actor.mind.send(bell());
    actor.think();
    assert_eq!(stack(&actor), ["B", "A", "Audience"]);
}

#[test]
fn a_rule_or_a_wait_may_name_an_event_by_its_alias() {
    let mut actor = in_state(
        r#"states.A.rules = [{ event = "Gong", switch = "B" }]
        states.B.tasks.action = [{ WaitForEvent = "Rap" }, { Act = "answer" }]"#,
    );
    let mut after = |cue| {
        actor.mind.send(cue);
        (actor.thinks(2), stack(&actor).join(" "))
    };
    assert_eq!(after(Cue::Knock), ("|".into(), "A".into()));
    assert_eq!(after(Cue::Bell { times: 1 }), ("|".into(), "B".into()));
    assert_eq!(after(Cue::Knock).0, "|+answer answer -answer");
}

#[test]
fn a_rule_on_a_finished_task_can_ask_how_it_ended() {
    let mut actor = in_state(
        r#"[states.A]
        tasks.action = [{ Wait = "0s" }, { Act = "a" }, { Act = { name = "b", fails = true } }]
        rules = [
            { finished = "Act", outcome = "failed", end = true },
            { finished = "Wait", say = "rested" },
        ]"#,
    );
    assert_eq!(actor.thinks(4), "|says:rested|+a a -a|+b b -b cut:rested");
    assert_eq!(actor.mind.state_name(), None);
}

#[test]
fn the_parts_of_a_rule_must_all_hold_and_the_first_such_rule_wins() {
    let mut actor = in_state(
        r#"[states.A]
        tasks.action = [{ Act = { name = "a", turns = 3 } }]
        rules = [
            { event = "Knock", when = { Dial = 1 }, push = "Audience" },
            { idle = "action", when = { Dial = 0 }, switch = "B" },
            { when = { Dial = 0 }, after = "30ms", switch = "Audience" },
        ]
        [states.B]"#,
    )
    .with_dials([1.0, 0.0, 0.0]);
    actor.mind.send(Cue::Knock);
    actor.thinks(3);
    assert_eq!(stack(&actor), ["A"]);
    actor.think();
    assert_eq!(stack(&actor), ["B"]);
}

#[test]
fn a_timeout_sleeps_until_it_is_due_and_starts_again_on_resuming() {
    let mut actor = in_state(
        r#"states.A.rules = [{ after = "300ms", push = "B" }]
        states.B.rules = [{ after = "1.5s", end = true }]"#,
    );
    let mut changes = Vec::new();
    for _ in 0..8 {
        let before = stack(&actor);
        actor.think_for(actor.mind.next_think().unwrap());
        changes.extend((stack(&actor) != before).then(|| actor.mind.now().as_millis()));
    }
    assert_eq!(changes, [0, 300, 1800, 2100]);
}

#[test]
fn standing_tasks_outlast_the_state_and_are_not_doubled_when_it_returns() {
    let mut actor = in_state(
        r#"states.A = { standing = ["senses"], tasks.senses = [{ Act = { name = "w", turns = 99 } }],
            rules = [{ event = "Knock", switch = "B" }] }
        states.B.rules = [{ event = "Knock", switch = "A" }]"#,
    );
    let story = [(); 3].map(|()| (actor.think(), actor.mind.send(Cue::Knock)).0);
    assert_eq!(story, ["+w w", "w", "!w +w w"]);
    assert_eq!(actor.mind.tasks(Subsystem::SENSES).count(), 1);
}

const EVERYTHING: &str = r#"
[states.A]
rules = [{ event = "Scare", push = "B" }]
[[states.A.tasks.action]]
[[states.A.tasks.action.Repeat.task.Sequence.tasks]]
Force.outcome = "done"
Force.task.Fallback.reactive = true
Force.task.Fallback.tasks = [
    { Cooldown = { name = "x", time = "50ms", task = { Invert = { Retry = { times = 2, task = { Act = { name = "r", fails = true } } } } } } },
    { While = { condition = { All = [{ Any = [{ Dial = 0 }] }] }, task = { RandomWait = { from = "1ms", to = "20ms" } } } },
]
[[states.A.tasks.action.Repeat.task.Sequence.tasks]]
Parallel = { rule = "race", tasks = [{ Timeout = { time = "forever", task = { WaitForEvent = "Bell" } } }, { SendEvent = { Bell = { times = 2 } } }] }
[[states.A.tasks.action.Repeat.task.Sequence.tasks]]
If = { condition = { Dial = 0 }, then = { Act = "no" }, otherwise = { RandomChoice = [{ task = { SendEvent = { Scare = 3 } } }] } }

[states.B]
rules = [{ idle = "action", end = true }]
[[states.B.tasks.action]]
Utility.commitment = "10ms"
Utility.options = [
    { score = { Constant = 0.1 }, task = { Act = "low" } },
    { score.Combine = { rule = "max", scorers = [{ Curved = { scorer.Dial = 0, curve.Points = [[0, 1], [1, 0]] } }] }, task.Bark = "high" },
]
"#;

#[test]
fn every_ready_made_type_can_be_written_in_data_and_restores_exactly() {
    let story = in_state(EVERYTHING).thinks(12);
    assert!(story.starts_with("+r r -r|+r r -r|says:high") && !story.contains("low"), "{story}");

    let definitions = in_state(EVERYTHING).body.definitions;
    let step = |actor: &mut Actor, _| {
        actor.body.definitions = definitions.clone();
        actor.mind.think(&mut actor.body, TURN);
    };
    assert_eq!(check_restore(40, || in_state(EVERYTHING), step), Ok(()));
}

const LONG_TASK: &str = "states.A.tasks.action = [{ Act = { name = 'a', turns = 999 } }]\n";

fn edited(text: &str) -> Actor {
    let mut actor =
        in_state(&format!("{LONG_TASK}states.A.rules = [{{ after = '1h', end = true }}]"));
    actor.thinks(2);
    actor.body.definitions = load(text);
    actor
}

#[test]
fn a_save_from_before_an_edit_follows_the_new_rules_within_a_second() {
    let mut actor =
        edited(&format!("{LONG_TASK}states.A.rules = [{{ after = '0s', end = true }}]"));
    assert_eq!((actor.think_for(ms(990)), actor.mind.state_name()), ("!a".into(), None));
}

#[test]
fn a_state_starts_again_only_if_its_tasks_were_edited() {
    let respelt = "[[states.A.tasks.action]] # moved\nAct.turns = 999.0\nAct.name = \"a\"";
    assert_eq!(edited(respelt).think_for(ms(990)), "a");
    assert_eq!(edited(&LONG_TASK.replace("'a'", "'b'")).think_for(ms(990)), "!a +b b");
}

#[test]
fn a_state_that_an_edit_removed_ends_and_says_so() {
    let mut actor = edited("[states.B]");
    let logged = warnings_of(|| assert_eq!(actor.think_for(ms(990)), "!a"));
    assert_mentions(&logged[0], &["no data file defines `A`"]);
}

#[test]
fn a_bands_state_that_an_edit_removed_is_not_pushed_again_and_again() {
    let text = r#"archetypes.npc.memory.alert.bands.hot = { threshold = 20, decay = "80s", state = "B" }
        states.A.alertness = "escalate"
        states.B.alertness = "steer""#;
    let mut actor = in_state(text);
    actor.body.definitions = load(&text.replace('B', "C"));
    actor.mind.send(Cue::Scare(50.0));
    let logged = warnings_of(|| (0..20).for_each(|_| _ = actor.think()));
    assert_eq!((logged.len(), stack(&actor)), (1, vec!["A"]));
    assert_eq!(actor.mind.memory().alert.band(actor.mind.now()), "hot");
}

#[test]
fn data_states_follow_alertness_and_a_retuned_agent_still_calms_down() {
    let text = r#"archetypes.npc.memory.alert.bands.hot = { threshold = 20, decay = "800ms", state = "B" }
        states.A.alertness = "escalate"
        states.B = { alertness = "steer", rules = [{ event = "Knock", when.InBand = "hot", say = "eek" }] }"#;
    let mut actor = in_state(text);
    actor.mind.send(Cue::Scare(50.0));
    actor.think();
    actor.mind.send(Cue::Knock);
    assert_eq!((actor.think(), stack(&actor)), ("says:eek".into(), vec!["A", "B"]));

    let slower = load(&text.replace("800ms", "8s")).memory("npc").unwrap().alert;
    let now = actor.mind.now();
    actor.mind.memory_mut().alert.retune(&slower, now);
    actor.think_for(ms(2800));
    assert_eq!(stack(&actor), ["A", "B"]);
    actor.think_for(ms(200));
    assert_eq!(stack(&actor), ["A"]);
}
