//! The inspector's files. `tests/browser` opens those that are written here.

use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::{Recorder, register_data, register_value};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::game::{MARKUP, eventful};
use crate::lines_with;

fn keep(name: &str, page: &str) {
    std::fs::write(std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), page).unwrap();
}

#[test]
fn nothing_from_the_game_becomes_markup() {
    let recorder = Recorder::new();
    eventful(&recorder, MARKUP);
    let (page, empty) = (recorder.to_html(), Recorder::new().to_html());
    assert_eq!(page.matches('<').count(), empty.matches('<').count());
    assert!(page.contains("\\u003c/script>\\u003cimg onerror=alert(1)"));
    keep("markup.html", &page);
    keep("empty.html", &empty);
}

struct Vault;

impl Game for Vault {
    type Owner<'a> = (&'a Definitions<Vault>, u32);
    type Memory = Store;
    type Event = Call;
}
register_data!(Vault, |owner| owner.0);
register_value!(Vault, coins, |owner| owner.1);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Store {
    chest: Option<Chest>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Chest {
    coins: u32,
    gems: Vec<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Call {
    Dawn,
    Knock,
}

#[derive(Clone, Serialize, Deserialize)]
struct Hoard;
register_task!(Vault, Hoard);

impl Task<Vault> for Hoard {
    fn perform(&mut self, cx: &mut TaskContext<Vault>) -> Status {
        // It is too long for one line, so each of its fields gets its own.
        cx.memory.chest = Some(Chest { coins: 3, gems: vec![1_000_000; 9] });
        Status::Done
    }
}

#[test]
fn a_rule_is_named_with_its_values_and_an_event_in_the_same_think_is_not_blamed() {
    let definitions =
        Definitions::<Vault>::from_text("troubles.toml", include_str!("troubles.toml")).unwrap();
    let recorder = Recorder::new();
    let mut minds = ["Ditherer", "Sleeper", "Hoarder"].map(|name| {
        let mut mind = definitions.mind(name, 1).unwrap();
        mind.record(&recorder, name);
        mind
    });
    for frame in 1..=400 {
        recorder.next_frame(ms(100));
        minds[2].send(Call::Knock);
        minds.iter_mut().for_each(|mind| mind.think(&mut (&definitions, frame / 10), ms(100)));
    }
    let changes = lines_with(&recorder, "switch_state(Rich), by");
    assert_mentions(
        &changes[0],
        &[
            "30 switch_state(Rich), by Poor.think, following the rule at troubles.toml:19 (coins = 3)",
        ],
    );
    keep("troubles.html", &recorder.to_html());
}
