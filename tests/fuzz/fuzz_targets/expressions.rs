//! Fuzzes expressions, and whole files that have them: each is refused, or runs and restores exactly.
#![no_main]

#[path = "../../designers/inn.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod inn;

use inn::{News, Visit, doing, hit};
use npc_mind::data::Definitions;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [as_condition, as_value] =
        [format!("{{ Check = '''{text} ''' }}"), format!("{{ Show = '''= {text} ''' }}")]
            .map(|task| doing(&task, ""));
    for file in [text, &as_condition, &as_value] {
        let Ok(definitions) = Definitions::from_text("inn.toml", file) else { continue };
        let mut visit = Visit::new("states.Start = {}");
        visit.room.definitions = definitions;
        for news in [hit(3, 0), News::Bell(0), News::Lost] {
            visit.thinks(1);
            visit.mind.send(news);
        }
        visit.thinks(1);
    }
});
