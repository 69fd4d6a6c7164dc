//! Each node that stops a task asks it first, in a named tree and with no name.

use npc_mind::behaviour::Tree;
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, register_task};
use serde::{Deserialize, Serialize};

use crate::arena::*;
use crate::common::{assert_mentions, ms, warnings_of};

const SWING: &str = "{ Locked.task.Act = { name = 's', turns = 3 } }";
const SLEEP: &str = "{ WindDown = { task.Act = { name = 'z', turns = 99 }, before_stopping.Act = { name = 'up', turns = 2 } } }";
const NEXT: &str = "{ Act = { name = 'n', turns = 9 } }";

/// One with `tree` by name, and one with it as a composite of its own. Each has had a turn with both dials at 0.
fn fighters(tree: &str) -> [Fighter; 2] {
    let file = format!("trees.T.task = {tree}\narchetypes.it.state.Give.task = {tree}");
    let definitions = load(&file);
    let unnamed = definitions.first_state("it").unwrap().get::<Give>().unwrap().task.clone();
    [BoxedTask::new(Tree::named("T")), unnamed].map(|task| {
        let mut fighter = Fighter::new(Idle);
        fighter.body.definitions = definitions.clone();
        fighter.mind.queue_task(ACTION, task);
        fighter.think();
        fighter
    })
}

/// Carries a tree out of a file.
#[derive(Clone, Serialize, Deserialize)]
struct Give {
    task: BoxedTask<Arena>,
}
register_state!(Arena, Give);
impl State<Arena> for Give {}

/// Each way to stop `old` once the first dial is up, and what comes after that.
fn stoppers(old: &str) -> [(String, &'static str); 8] {
    let (next, ends) = ("+n n", "Idle:Failed");
    let until_dial = "{ Retry.task.Check.condition.Dial = 0 }";
    [
        (
            format!("{{ Priority = [{{ when.Dial = 0, task = {NEXT} }}, {{ task = {old} }}] }}"),
            next,
        ),
        (format!("{{ Priority = [{{ when.Not.condition.Dial = 0, task = {old} }}] }}"), ends),
        (
            format!(
                "{{ Utility = [{{ score.Dial = 0, task = {NEXT} }}, {{ score.Constant = 0.5, task = {old} }}] }}"
            ),
            next,
        ),
        (
            format!(
                "{{ Switch = {{ on.Dial = 0, reactive = true, cases = [{{ is = 0, task = {old} }}], otherwise = {NEXT} }} }}"
            ),
            next,
        ),
        (
            format!(
                "{{ Invert.task.While = {{ condition.Not.condition.Dial = 0, task = {old} }} }}"
            ),
            ends,
        ),
        (
            format!(
                "{{ Sequence = {{ reactive = true, tasks = [{{ Check.condition.Not.condition.Dial = 0 }}, {old}] }} }}"
            ),
            ends,
        ),
        (
            format!(
                "{{ Invert.task.Parallel = {{ rule = 'race', tasks = [{old}, {until_dial}] }} }}"
            ),
            ends,
        ),
        (format!("{{ Timeout = {{ time = '10ms', task = {old} }} }}"), ends),
    ]
}

/// The hooks until `ending`, without the bars between thinks.
fn story_until(fighter: &mut Fighter, ending: &str) -> String {
    fighter.body.dials[0] = 1.0;
    let story = fighter.thinks(4).replace('|', " ");
    let end = story.find(ending).unwrap_or_else(|| panic!("no `{ending}` in {story}"));
    story[..end].trim().to_owned()
}

#[test]
fn each_node_lets_a_loop_of_locked_tasks_finish_one_and_start_no_other() {
    let by_its_own_answer = "{ Act = { name = 's', turns = 3, manner = 'Locked' } }";
    for swing in [SWING, by_its_own_answer] {
        for (tree, ending) in stoppers(&format!("{{ Repeat.task = {swing} }}")) {
            for mut fighter in fighters(&tree) {
                assert_eq!(story_until(&mut fighter, ending), "s s -s", "{tree}");
            }
        }
    }
}

#[test]
fn each_node_lets_a_sleeper_get_up() {
    for sleep in [SLEEP, "{ Act = { name = 'z', turns = 99, manner = 'Sleeper' } }"] {
        for (tree, ending) in stoppers(sleep) {
            for mut fighter in fighters(&tree) {
                let story = story_until(&mut fighter, ending);
                assert_eq!(story.trim_start_matches("z "), "!z +up up up -up", "{tree}");
            }
        }
    }
}

#[test]
fn no_node_waits_for_an_interruptible_task_or_beyond_the_limit() {
    let endless = "{ Locked.task.Act = { name = 's', turns = 999 } }";
    for (tree, ending) in stoppers(&format!("{{ Interruptible.task = {endless} }}")) {
        for mut fighter in fighters(&tree) {
            assert_eq!(story_until(&mut fighter, ending).trim_start_matches("s "), "!s", "{tree}");
        }
    }
    for (tree, ending) in stoppers(endless) {
        for mut fighter in fighters(&tree) {
            fighter.body.dials[0] = 1.0;
            assert_eq!(fighter.think() + "|" + &fighter.think_for(ms(999)), "s|s", "{tree}");
            let warnings =
                warnings_of(|| assert_eq!(fighter.think_for(ms(1)), format!("s !s {ending}")));
            assert_mentions(&warnings[0], &["Act", "by force"]);
        }
    }
}

#[test]
fn a_reactive_branch_that_has_started_gets_no_more_turns_until_the_old_one_has_stopped() {
    let alarm = format!("{{ Sequence = [{{ Check.condition.Dial = 0 }}, {NEXT}] }}");
    for mut fighter in
        fighters(&format!("{{ Fallback = {{ reactive = true, tasks = [{alarm}, {SWING}] }} }}"))
    {
        fighter.body.dials[0] = 1.0;
        assert_eq!(fighter.thinks(3), "+n n s|s -s n|n");
    }
}

#[test]
fn a_task_goes_on_or_starts_again_if_its_stop_is_called_off() {
    let sleeper = "{ Act = { name = 'z', turns = 99, manner = 'Sleeper' } }";
    let swings = format!("{{ Repeat.task = {SWING} }}");
    for (old, story) in [
        (&*swings, "s|s -s +s s|s"),
        (SLEEP, "!z +up up|up -up|+z z"),
        (sleeper, "!z +up up|up -up|+z z"),
    ] {
        for mut fighter in fighters(&stoppers(old)[0].0) {
            fighter.body.dials[0] = 1.0;
            let first = fighter.think();
            fighter.body.dials[0] = 0.0;
            assert_eq!(first + "|" + &fighter.thinks(2), story);
        }
    }
}

#[test]
fn a_clean_up_runs_while_a_stop_waits() {
    for mut fighter in fighters(&format!(
        "{{ Repeat.task.Finally = {{ task = {SWING}, clean_up.Act = {{ name = 'c', turns = 1 }} }} }}"
    )) {
        fighter.mind.send(Cue::Scare);
        assert_eq!(fighter.thinks(2), "s|s -s +c c -c -Idle +Flee");
    }
}

#[test]
fn a_wait_and_a_wind_down_go_on_through_an_edit() {
    for (old, story) in [(SWING, "s -s +n n"), (SLEEP, "up -up +n n")] {
        let tree = &stoppers(old)[0].0;
        let [mut fighter, _] = fighters(tree);
        fighter.body.dials[0] = 1.0;
        fighter.think();
        fighter.body.definitions =
            load(&format!("trees.T.task.Sequence = [{{ Wait = '1s' }}, {tree}]"));
        assert_eq!(fighter.think(), story);
    }
}

/// Runs its child until the first dial is up.
#[derive(Clone, Serialize, Deserialize)]
struct Until {
    child: BoxedTask<Arena>,
    since: Option<std::time::Duration>,
}
register_task!(Arena, Until);

impl Task<Arena> for Until {
    fn perform(&mut self, cx: &mut TaskContext<Arena>) -> Status {
        if cx.owner.dials[0] == 0.0 {
            return self.child.perform(cx);
        }
        let waited = cx.elapsed() - *self.since.get_or_insert(cx.elapsed());
        if self.child.interrupt_politely(cx, waited) { Status::Done } else { Status::Running }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<Arena>] {
        std::slice::from_mut(&mut self.child)
    }
}

#[test]
fn a_games_own_composite_has_its_children_asked_and_can_ask_them() {
    let tree = format!("{{ Until.child.Repeat.task = {SWING} }}");
    for mut fighter in fighters(&tree) {
        fighter.mind.send(Cue::Scare);
        assert_eq!(fighter.thinks(2), "s|s -s -Idle +Flee");
    }
    for mut fighter in fighters(&tree) {
        assert_eq!(story_until(&mut fighter, "Idle:Done"), "s s -s");
    }
}
