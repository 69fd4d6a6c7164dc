//! The source line beneath an error or a warning.

use npc_mind::data::{DataError, Definitions};
use proptest::prelude::*;

use crate::common::{assert_mentions, seeded, warnings_of};
use crate::load;
use crate::stage::Stage;

#[track_caller]
fn error(name: &str, text: &str) -> DataError {
    Definitions::<Stage>::from_text(name, text).unwrap_err()
}

/// The source line and the carets of the first problem.
fn excerpt(name: &str, text: &str) -> Vec<String> {
    error(name, text).problems()[0].with_source().lines().skip(2).map(String::from).collect()
}

#[test]
fn an_error_shows_each_line_with_carets_and_a_problem_stays_one_line() {
    let error =
        error("a.toml", "[archetypes.a.memory]\nsenses.hearing = -2.5\nsenses.cone = 'a b' # c");
    let [first, second] = error.problems() else { panic!("{error}") };
    let expected = format!(
        "{first}\n  |\n2 | senses.hearing = -2.5\n  |                  ^^^^\n\
         {second}\n  |\n3 | senses.cone = 'a b' # c\n  |               ^^^^^"
    );
    assert_eq!(error.to_string(), expected);
    assert_eq!(first.to_string().lines().count(), 1);
}

#[test]
fn carets_line_up_after_tabs_and_wide_letters() {
    assert_eq!(
        excerpt("a.toml", "\tstates.'衛兵'.sya = 'x'"),
        ["1 |     states.'衛兵'.sya = 'x'", "  |                   ^^^"]
    );
}

#[test]
fn bad_syntax_has_a_caret_even_at_the_end_of_the_file() {
    assert_eq!(excerpt("a.toml", "[states.A]\r\nsay ="), ["2 | say =", "  |      ^"]);
    assert_mentions(error("a.json", "{\n"), &["a.json:", "^"]);
}

#[test]
fn a_long_line_is_cut_around_the_place() {
    let padding = "é".repeat(500_000);
    let text = format!(
        r#"{{"states": {{"A": {{"say": "{padding}", "taks": 1, "formerly": ["{padding}"]}}}}}}"#
    );
    let [line, carets] = &excerpt("a.json", &text)[..] else { panic!("it has two lines") };
    assert!(
        line.starts_with("1 | ...é") && line.ends_with("é...") && line.chars().count() == 130,
        "{line}"
    );
    let marked = line.chars().zip(carets.chars()).filter(|it| it.1 == '^').map(|it| it.0);
    assert_eq!(String::from_iter(marked), "\"taks\"");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let error = error("a.json", "{\"states\": {\"A\": {\"a\\n\\u001b[2J\u{9b}\u{202e}\": 1}}}");
    assert_mentions(&error.problems()[0], &[r"there is no key `a\n\u{1b}[2J\u{9b}\u{202e}`"]);
    assert_eq!(error.to_string().lines().count(), 4);
    assert!(!error.to_string().contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{error}");
}

#[test]
fn a_problem_with_no_line_shows_none() {
    let error = Definitions::<Stage>::from_file("no/such/file.toml").unwrap_err();
    assert_eq!(error.to_string(), error.problems()[0].to_string());
}

#[test]
fn a_logged_warning_shows_its_line() {
    let text = "[states.A]\ntasks.action = [{ Repeat.task.Wait = '1s' }]\nrules = [{ finished = 'Wait', end = true }]";
    let logged = warnings_of(|| _ = load(text));
    assert_mentions(logged.concat(), &["runs only inside", "\n3 | rules = [{ finished", "^"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_gets_carets_and_no_control_characters(text in "[\\[\\]=.\"'\\\\a \n\t\u{0}\u{1b}\u{85}\u{301}\u{200d}衛😀]{0,150}") {
        let shown = error("a.toml", &text).to_string();
        prop_assert!(shown.contains('^') && !shown.contains(|it: char| it.is_control() && it != '\n'), "{}", shown);
    }
}
