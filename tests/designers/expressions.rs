//! Expressions as conditions, scores and values.

use npc_mind::data::Definitions;
use proptest::prelude::*;

use crate::common::seeded;
use crate::inn::*;

fn asking(expression: &str) -> String {
    doing(
        &format!(
            "{{ If = {{ condition = '''{expression}''', then.Say = 'yes', otherwise.Say = 'no' }} }}"
        ),
        "",
    )
}

fn holds(expression: &str) -> bool {
    let mut visit = Visit::new(&asking(&format!("{expression} ")));
    visit.room.noise = 0.75;
    visit.thinks(1) == "yes"
}

#[test]
fn what_holds_and_what_does_not() {
    for expression in [
        "memory.health <= 0.3 and memory.health == 0.3 and not memory.health < 0.3",
        "1 + 2 * 3 == 7 and (1 + 2) * 3 == 9 and 7 - 2 - 1 == 4 and 7 / 2 == 3.5 and -7 % 3 == 2",
        "true or false and false",
        "Noisy and noise > 0.5 and $owner.noise < 1 and Thirst * 4 == 1",
        "memory.patience == 30ms and memory.patience * 2 < 0.1s and 1s / 250ms == 4",
        "memory.mood == Calm and Angry != memory.mood and memory.mood == 'Calm' and memory.name == \"Ada\"",
        "not memory.is_drunk and $memory.debts.cook < 0",
        "count(memory.round) == 2 and abs(-2) == 2 and floor(2.7) == 2 and min(1, 2) + max(1, 2) == 3",
        "memory.foe == none and memory.mood.Fond.of == none and memory.round.9.x == none and memory.debts.bard == none",
        "floor(1e300) == none and 1 / 0 == none and 1 % 0 == none and memory.foe + 1 == none and memory.foe != 3",
    ] {
        assert!(holds(expression), "{expression}");
        assert!(!holds(&format!("not ({expression})")), "{expression}");
    }
    for expression in ["memory.foe < 3", "memory.foe >= 3", "1 / 0 > 0", "1 / 0 <= 0"] {
        assert!(!holds(expression), "{expression}");
    }
}

#[test]
fn a_nan_is_none() {
    let mut visit = Visit::new(&asking("memory.health == none and not (memory.health < 1)"));
    visit.mind.memory_mut().health = f32::NAN;
    visit.mind.think(&mut visit.room, TURN);
    assert_eq!(visit.room.log, ["yes"]);
}

#[test]
fn an_expression_is_a_score() {
    let options = "{ Utility.options = [{ score = 'Thirst', task.Say = 'drink' }, { score = '1 - noise', task.Say = 'sleep' }, { score = '1 / 0', task.Say = 'never' }] }";
    for (noise, choice) in [(0.5, "sleep"), (0.9, "drink")] {
        let mut visit = Visit::doing(options, "");
        visit.room.noise = noise;
        assert_eq!(visit.thinks(1), choice);
    }
}

/// The text of a sum, with only the brackets that it needs, its rank, and what it comes to.
fn sums() -> impl Strategy<Value = (String, u8, i128)> {
    let leaf = prop_oneof![
        (0..9_i128).prop_map(|it| (it.to_string(), 3, it)),
        Just(("memory.coins".to_owned(), 3, 5))
    ];
    leaf.prop_recursive(4, 12, 2, |part| {
        (part.clone(), 0..3_u8, part, " {0,2}").prop_map(|(a, operator, b, gap)| {
            let (sign, rank, value) =
                [("+", 1, a.2 + b.2), ("-", 1, a.2 - b.2), ("*", 2, a.2 * b.2)]
                    [usize::from(operator)];
            let spell =
                |text: String, is_weaker| if is_weaker { format!("({gap}{text})") } else { text };
            (
                format!("{}{gap}{sign}{gap}{}", spell(a.0, a.1 < rank), spell(b.0, b.1 <= rank)),
                rank,
                value,
            )
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_sum_comes_to_what_rust_makes_of_it((text, _, value) in sums()) {
        let expression = format!("{text} == {value}");
        prop_assert!(holds(&expression));
    }

    #[test]
    fn any_text_is_refused_with_its_place_or_runs(text in r"(memory\.|coins|mood|Calm|Noisy|not|and|min|none|1|0\.5|2s|[-+*/%<>=!(),.$'é ]){1,12}") {
        match Definitions::<Inn>::from_text("inn.toml", &asking(&format!("{text} "))) {
            Ok(_) => prop_assert_ne!(holds(&text), holds(&format!("not ({})", text.trim_start_matches('=')))),
            Err(error) => prop_assert!(error.problems().iter().all(|it| it.line() == Some(1))),
        }
    }
}

#[test]
fn an_expression_allocates_nothing() {
    let when = "memory.name == 'x' or memory.mood == Angry or memory.debts.cook > door.x or count(memory.round) > n or memory.patience > 1s";
    let mut visit = Visit::new(&format!(
        "states.Start = {{ variables.n = 5, rules = [{{ when = \"{when}\", end = true }}] }}"
    ));
    visit.mind.stop_recording();
    visit.play();
    let thinks = allocation_counter::measure(|| {
        (0..9).for_each(|_| visit.mind.think(&mut visit.room, TURN))
    });
    assert_eq!((thinks.count_total, visit.mind.state_name()), (0, Some("Start")));
}
