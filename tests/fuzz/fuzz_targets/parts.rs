//! Fuzzes ready-made types, scenes, triggers and schedules behind the checksum, and data files.
#![no_main]

#[path = "../../common/forge.rs"]
mod forge;
#[path = "../../common/frozen_parts.rs"]
#[expect(dead_code, reason = "the schedule in mid-play comes from the corpus")]
mod frozen_parts;

use std::sync::LazyLock;

use frozen_parts::{Keep, Parts, run, schedule};
use npc_mind::crowd::Budget;
use npc_mind::data::{Definitions, Level};
use npc_mind::save;
use npc_mind::save::Restored;
use npc_mind::trigger::BoxedAction;

static NPCS: LazyLock<Definitions<Keep>> = LazyLock::new(|| {
    Definitions::from_text("npcs.toml", include_str!("../../../fixtures/data/npcs-1.toml")).unwrap()
});

libfuzzer_sys::fuzz_target!(|contents: &[u8]| {
    let (bytes, lenient) = (forge::seal(contents), save::Options::new().drop_unknown());
    if let Ok(Restored { value: mut parts, .. }) = lenient.restore::<Parts>(&bytes) {
        let mut copy: Parts = save::from_bytes(&lenient.save(&parts).unwrap()).unwrap();
        let is_repeatable = !matches!(parts.crowd.budget(), Budget::WallTime(_));
        assert!(parts.run(4, &NPCS) == copy.run(4, &NPCS) || !is_repeatable);
    }

    let (mut original, mut copy) = (schedule(), schedule());
    if save::from_bytes(&bytes).and_then(|saved| original.restore_with(&saved, &lenient)).is_ok() {
        copy.restore(&original.save().unwrap()).unwrap();
        assert_eq!(run(&mut original, 4), run(&mut copy, 4));
    }

    if let Ok(text) = str::from_utf8(contents) {
        let name = if text.starts_with('{') { "file.json" } else { "file.toml" };
        let _ = Definitions::<Keep>::from_text(name, text);
        let _ = Level::<Keep, BoxedAction<Keep>>::from_text(name, text);
    }
});
