//! Rules that load, and can never fire.

use crate::common::{assert_mentions, warnings_of};
use crate::load;

fn file(tasks: &str, rule: &str) -> String {
    format!("[states.A]\ntasks.action = [{tasks}]\nrules = [{{ {rule}, end = true }}]\n")
}

#[test]
fn a_finished_rule_that_can_never_fire_is_logged_and_listed_with_its_place_and_cause() {
    for (tasks, rule, cause) in [
        ("{ Sequence = [{ Act = 'a' }] }", "finished = 'Act'", "only inside `Sequence`"),
        ("{ Repeat.task.Invert.Act = 'a' }", "finished = 'Act'", "only inside `Repeat`"),
        ("{ Wait = '1s' }", "finished = 'Act'", "no `Act` among its tasks"),
        ("{ Wait = 'forever' }", "finished = 'Wait'", "`Wait` never ends"),
        ("{ Wait = 'forever' }, { Act = 'a' }", "finished = 'Act'", "behind a `Wait`"),
        ("{ Wait = '1s' }", "finished = 'Wait', outcome = 'failed'", "never fails"),
        ("{ Repeat.Act = 'a' }", "finished = 'Repeat', outcome = 'done'", "is never done"),
        ("{ Act = 'a' }", "finished = 'Act', say = 'x' }, { finished = 'Act'", "an earlier rule"),
    ] {
        let mut listed = Vec::new();
        let logged = warnings_of(|| listed = load(&file(tasks, rule)).warnings().to_vec());
        assert_eq!(
            logged,
            listed.iter().map(npc_mind::data::Problem::with_source).collect::<Vec<_>>()
        );
        assert_eq!(logged.len(), 1, "{tasks}: {logged:?}");
        assert_mentions(&logged[0], &["npcs.toml:3:", "].finished`", cause]);
    }
}

#[test]
fn a_rule_that_may_fire_gets_no_warning() {
    let standing = "[states.B]\nstanding = ['senses']\ntasks.senses = [{ Act = 'a' }]";
    for text in [
        file("{ Sequence = [{ Act = 'a' }] }, { Act = 'b' }", "finished = 'Act'"),
        file("{ Sequence = [{ Act = 'a' }] }", "finished = 'Act'") + standing,
        file("{ Repeat.Act = 'a' }", "finished = 'Repeat'"),
        file("{ Repeat = { times = 2, task.Act = 'a' } }", "finished = 'Repeat', outcome = 'done'"),
        file("{ Act = 'a' }", "finished = 'Act', after = '1s', say = 'x' }, { finished = 'Act'"),
        file(
            "{ Act = 'a' }",
            "finished = 'Act', outcome = 'done', say = 'x' }, { finished = 'Act'",
        ),
        // These leave it to Rust: a bark, a follow-up of the game's own task, and the host.
        file("{ Wait = '1s' }", "finished = 'Bark'"),
        file("{ Act = 'a' }", "finished = 'Wait'"),
        file("", "finished = 'Act'"),
    ] {
        assert_eq!(load(&text).warnings(), [], "{text}");
    }
}
