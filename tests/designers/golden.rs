//! A mind with parameters and variables, as a save holds it. The files and the story here never change.

use npc_mind::behaviour::Tree;
use npc_mind::{Mind, Subsystem, save};

use crate::inn::*;

const DATA: &str = "fixtures/data/inn.toml";
const BINARY: &str = "fixtures/saves/values-2.save";
const TEXT: &str = "fixtures/saves/values-2.json";

fn visit() -> Visit {
    let mut visit = Visit::new(&std::fs::read_to_string(DATA).unwrap());
    assert_eq!(visit.hear(hit(3, 0)), "go3,4");
    visit.mind.queue_task(
        Subsystem::ACTION,
        Tree::with_arguments("Flurry", &Blows { at: Id(4), count: 1 }),
    );
    visit.thinks(1);
    visit
}

#[test]
fn the_saves_load_and_go_on_as_the_mind_that_was_saved() {
    let binary = save::from_bytes(&std::fs::read(BINARY).unwrap()).unwrap();
    let text = serde_json::from_slice(&std::fs::read(TEXT).unwrap()).unwrap();
    for mind in [visit().mind, binary, text] as [Mind<Inn>; 3] {
        let mut visit = Visit { mind, ..visit() };
        assert_eq!(visit.hear(hit(2, 0)), "");
        assert_eq!(visit.hear(hit(3, 0)), "go5,6");
        assert_eq!(visit.hear(hit(3, 0)), "2 swing4");
        assert_eq!(visit.hear(News::Bell(0)), "swing3 Ada swing3");
        assert_eq!(visit.hear(News::Lost), "glareSome(3)");
    }
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let mind = visit().mind;
    for (path, bytes) in
        [(BINARY, save::to_bytes(&mind).unwrap()), (TEXT, serde_json::to_vec(&mind).unwrap())]
    {
        if !std::fs::exists(path).unwrap() {
            std::fs::write(path, bytes).unwrap();
        }
    }
}
