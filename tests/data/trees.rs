//! Trees in data files, their use of trees in Rust, and how an edit reaches a state's lists.

use npc_mind::behaviour::{Sequence, Tree};
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::{RegisteredTask, register_tree};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::stage::*;
use crate::{in_state, load};

fn errand() -> impl RegisteredTask<Stage> {
    Sequence::new().then(act("go", 1)).then(Tree::named("Chat")).then(act("back", 1))
}
register_tree!(Stage, errand, name = "Errand");

fn refusal(text: &str) -> String {
    Definitions::<Stage>::from_text("npcs.toml", text).unwrap_err().to_string()
}

/// Only the starts and the interruptions.
fn starts(story: &str) -> String {
    let words = story.split([' ', '|']).filter(|word| word.starts_with(['+', '!']));
    Vec::from_iter(words).join(" ")
}

/// An agent thinks under `before`. This is what it does once that has become `after`, and its state
/// has looked at the files again.
fn edited(before: &str, thinks: usize, after: &str) -> String {
    let mut actor = in_state(before);
    actor.thinks(thinks);
    actor.body.definitions = load(&format!("archetypes.npc.state = 'A'\n{after}"));
    starts(&(actor.think_for(ms(1000)) + "|" + &actor.thinks(12)))
}

/// A list of steps that take two turns each. A capital names a tree.
fn steps(names: &str) -> String {
    let step = |name: char| match name {
        'A'..='Z' => format!("'{name}'"),
        _ => format!("{{ Act = {{ name = '{name}', turns = 2 }} }}"),
    };
    format!("[{}]", Vec::from_iter(names.chars().map(step)).join(", "))
}

fn list(names: &str) -> String {
    format!("states.A.tasks.action = {}\n", steps(names))
}

fn tree(name: &str, names: &str) -> String {
    format!("trees.{name}.task.Sequence = {}\n", steps(names))
}

#[test]
fn a_tree_in_a_file_and_one_in_rust_use_each_other() {
    let mut actor = in_state(
        "states.A.tasks.action = ['Day']
         trees.Day.task.Sequence = ['Errand', 'Chat']
         trees.Chat.task.Act = 'chat'",
    );
    assert_eq!(starts(&actor.thinks(3)), "+go +chat +back +chat");
    assert!(actor.body.definitions.tree_names().eq(["Chat", "Day"]));

    actor.mind.queue_task(Subsystem::SENSES, Tree::named("Errand"));
    assert_eq!(starts(&actor.thinks(3)), "+go +chat +back");
}

#[test]
fn a_rule_knows_a_finished_tree_by_its_name() {
    let mut actor = in_state(&format!(
        "{}{}states.A.rules = [{{ finished = 'T', switch = 'B' }}]
         states.B.tasks.action = [{{ Act = 'next' }}]",
        list("aTz"),
        tree("T", "b"),
    ));
    assert_eq!(starts(&actor.thinks(8)), "+a +b +next");
}

#[test]
fn a_cycle_is_shown_even_through_rust() {
    assert_mentions(
        refusal(&(tree("T", "aU") + &tree("U", "T"))),
        &["npcs.toml:1:", "T -> U -> T"],
    );
    assert_mentions(refusal("trees.Chat.task = 'Errand'"), &["Chat -> Errand -> Chat"]);
    assert_mentions(refusal("trees.T.task = 'T'"), &["T -> T"]);
}

#[test]
fn a_trees_name_is_its_own_and_is_suggested_for_a_near_miss() {
    assert_mentions(refusal(&tree("Errand", "a")), &["npcs.toml:1:", "`Errand`"]);
    assert_mentions(refusal(&tree("Wait", "a")), &["npcs.toml:1:", "`Wait`"]);
    assert_mentions(refusal(&tree("'a@b'", "a")), &["npcs.toml:1:", "@"]);
    assert_mentions(refusal("[trees.T]"), &["npcs.toml:1:", "`task`"]);
    let typo = tree("Rounds", "a") + "states.A.tasks.action = ['Round']";
    assert_mentions(refusal(&typo), &["npcs.toml:2:", "`Rounds`"]);
    let with_parameters = tree("T", "a") + "states.A.tasks.action = [{ T = { speed = 1 } }]";
    assert_mentions(refusal(&with_parameters), &["npcs.toml:2:", "takes no parameters"]);
}

#[test]
fn a_small_file_whose_trees_multiply_or_nest_without_end_is_refused() {
    let chain = |count: usize, uses: &dyn Fn(usize) -> String| {
        let links = (0..count).map(|at| format!("trees.T{at}.task = {}\n", uses(at + 1)));
        refusal(&format!("{}trees.T{count}.task.Act = 'a'", String::from_iter(links)))
    };
    let doubling = chain(40, &|next| format!("{{ Sequence = ['T{next}', 'T{next}'] }}"));
    assert_mentions(doubling, &["65536 steps"]);
    assert_mentions(chain(300, &|next| format!("{{ Invert = 'T{next}' }}")), &["128"]);
    assert_mentions(chain(300, &|next| format!("'T{next}'")), &["128"]);
}

#[test]
fn a_reactive_node_whose_earlier_child_can_run_for_long_gets_a_warning() {
    let warnings = |first: &str| {
        let text = format!(
            "trees.T.task.Sequence = {{ reactive = true, tasks = [{first}, {{ Act = 'a' }}] }}"
        );
        Vec::from_iter(load(&text).warnings().iter().map(ToString::to_string))
    };
    assert_mentions(&warnings("{ Wait = '1s' }")[0], &["npcs.toml:1:", "Wait", "Priority"]);
    assert_eq!(warnings("{ Check = { Dial = 0 } }"), [""; 0]);
}

#[test]
fn an_edit_to_a_tree_reaches_whoever_runs_it_under_any_of_its_names() {
    let before = list("Tz") + &tree("T", "abc");
    assert_eq!(edited(&before, 2, &(list("Tz") + &tree("T", "xbyc"))), "+y +c +z");
    let renamed = list("Uz") + &tree("U", "abyc") + "trees.U.formerly = ['T']";
    assert_eq!(edited(&before, 2, &renamed), "+y +c +z");
    let split = list("Tz") + &tree("T", "aUc") + &tree("U", "by");
    assert_eq!(edited(&before, 2, &split), "+y +c +z");

    let warnings = warnings_of(|| {
        assert_eq!(edited(&before, 2, &(list("Tz") + &tree("T", "ac"))), "!b +a +c +z");
    });
    assert_mentions(warnings.concat(), &["tree `T`", "Act", "starts again"]);
}

#[test]
fn a_list_goes_on_from_its_running_entry_or_starts_again_without_it() {
    assert_eq!(edited(&list("abc"), 3, &list("xybz")), "+z");
    assert_eq!(edited(&list("abc"), 3, &list("byca")), "+y +c +a");
    assert_eq!(edited(&list("ab"), 3, &list("abz")), "+z");
    let warnings = warnings_of(|| assert_eq!(edited(&list("abc"), 3, &list("ac")), "!b +a +c"));
    assert_mentions(warnings.concat(), &["action", "starts again"]);

    let with_tree = |names| list(names) + &tree("T", "bc");
    assert_eq!(edited(&with_tree("aTd"), 3, &with_tree("xyTz")), "+c +z");
    assert_eq!(edited(&with_tree("aTd"), 3, &with_tree("ad")), "!b +a +d");
}

#[test]
fn an_edit_to_one_list_leaves_the_others_and_the_steps_on_entering_alone() {
    let state = |senses| {
        list("ab")
            + &format!("states.A.tasks.senses = [{{ Act = {{ name = '{senses}', turns = 99 }} }}]")
    };
    assert_eq!(edited(&state("old"), 2, &state("new")), "!old +new +b");
    assert_eq!(edited(&state("old"), 2, &list("ab")), "!old +b");
}

#[test]
fn a_sleeping_tree_that_rust_has_queued_sees_a_reload_within_a_second() {
    let mut actor = Actor::doing(Tree::named("T"));
    actor.body.definitions = load("trees.T.task.Wait = '1h'");
    actor.mind.think(&mut actor.body, ms(10));
    actor.body.definitions = load("trees.T.task.Act = 'a'");
    actor.mind.think(&mut actor.body, ms(1000));
    assert_eq!(actor.body.log.join(" "), "+a a -a Done");
}

#[test]
fn a_tree_that_an_edit_removes_stops_its_steps_and_fails() {
    let mut actor = Actor::doing(Tree::named("T"));
    actor.body.definitions = load(&tree("T", "a"));
    actor.think();
    actor.body.definitions = load(&tree("U", "a"));
    let errors = warnings_of(|| assert_eq!(actor.think(), "!a Failed"));
    assert_mentions(errors.concat(), &["no tree `T`", "formerly"]);
}

#[test]
fn a_save_is_no_larger_for_a_long_list_of_steps_in_a_composite() {
    let size = |names: &str| {
        let mut actor =
            in_state(&format!("states.A.tasks.action = [{{ Sequence = {} }}]", steps(names)));
        actor.think();
        actor.mind.save().unwrap().len()
    };
    assert!(size(&"abcdefghij".repeat(20)) <= size("ab") + 4);
}

#[test]
fn an_entry_that_ends_before_its_state_has_looked_is_followed_by_what_follows_it_today() {
    for (before, after, story) in [
        ("abc", "xbz", "+z"),
        ("ab", "abz", "+z"),
        ("abc", "xcz", "+c +z"),
        ("aTc", "xTz", "+z"),
        ("aTc", "xz", "!b +x +z"),
    ] {
        let mut actor = in_state(&(list(before) + &tree("T", "b")));
        actor.thinks(3);
        actor.body.definitions = load(&(list(after) + &tree("T", "b")));
        assert_eq!(starts(&actor.thinks(12)), story, "from {before} to {after}");
    }
}

#[test]
fn a_tree_that_has_not_started_gets_a_turn_before_an_event_only_if_it_has_a_wait() {
    let file = "trees.Deaf.task.Act = 'a'
                trees.Keen.task.Sequence = [{ WaitForEvent = 'Knock' }, { Act = 'a' }]";
    for (name, thinks, story) in [("Deaf", 1, "+b"), ("Keen", 3, "+b +a")] {
        let mut actor = Actor::doing(Tree::named(name));
        actor.body.definitions = load(file);
        actor.mind.queue_task(Subsystem::SENSES, act("b", 9));
        actor.mind.send(Cue::Knock);
        assert_eq!(starts(&actor.thinks(thinks)), story);
    }
}

#[test]
fn a_subtree_that_is_used_twice_keeps_one_place() {
    let mut actor = in_state(&format!(
        "states.A.tasks.action = [{{ Sequence = ['R', {{ Act = 'x' }}, 'R', 'R', 'R'] }}]
         trees.R.task.RoundRobin = {{ name = 'turns', tasks = {} }}",
        steps("abc")
    ));
    assert_eq!(starts(&actor.thinks(9)), "+a +x +b +c +a");
}

#[test]
fn an_edit_to_the_events_that_a_utility_rescores_on_leaves_its_option_running() {
    let choice = |events: &str| {
        list("T")
            + &format!(
                "trees.T.task.Utility = {{ rescore_on = {events}, options = [
                    {{ score = {{ Constant = 1 }}, task = {{ Act = {{ name = 'a', turns = 99 }} }} }},
                ] }}"
            )
    };
    assert_eq!(edited(&choice("['Knock']"), 2, &choice("['Bell']")), "");
}

#[test]
fn a_finally_cleans_up_once_when_its_running_step_moves_out_of_it() {
    let file = |inside: &str, after: &str| {
        let (inside, after) = (steps(inside), steps(after));
        let finally = format!("{{ Finally = {{ task.Sequence = {inside}, clean_up.Act = 'x' }} }}");
        list("T") + &format!("trees.T.task.Sequence = [{finally}, {{ Sequence = {after} }}]")
    };
    assert_eq!(edited(&file("ab", "c"), 2, &file("a", "bc")), "+x +c");
    assert_eq!(edited(&file("ab", "c"), 2, &file("abd", "c")), "+d +x +c");
}

#[test]
fn a_priority_takes_an_otherwise_and_a_slip_names_its_cure() {
    let mut actor = in_state(
        "states.A.tasks.action = ['T']
         trees.T.task.Priority = { otherwise.Act = 'b', options = [{ when.Dial = 0, task.Act = 'a' }] }",
    );
    assert_eq!(starts(&actor.thinks(2)), "+b");
    assert_mentions(refusal("trees.T.task = 'Dial'"), &["condition", "{ Check = \"Dial\" }"]);
    assert_mentions(refusal("trees.T.task = ['Errand']"), &["{ Sequence = [...] }"]);
    let fixed = "trees.T.task.Utility = [{ score = 0.5, task = 'Errand' }]";
    assert_mentions(refusal(fixed), &["{ Constant = 0.5 }"]);
}
