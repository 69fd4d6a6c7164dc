//! Fuzzes the decoder behind its checksum: the input is a save's contents, sealed here.
#![no_main]

#[path = "../../common/forge.rs"]
mod forge;
#[path = "../../common/frozen.rs"]
mod frozen;
#[path = "../../common/frozen_crowd.rs"]
mod frozen_crowd;

use frozen::{Frozen, World};
use frozen_crowd::Throng;
use npc_mind::crowd::Budget;
use npc_mind::save::Restored;
use npc_mind::{Mind, save};

libfuzzer_sys::fuzz_target!(|contents: &[u8]| {
    let bytes = forge::seal(contents);
    let lenient = save::Options::new().drop_unknown().always_verify();
    let _ = save::describe(&bytes);
    let _ = lenient.restore::<serde::de::IgnoredAny>(&bytes);

    if let Ok(Restored { value: mut throng, .. }) = lenient.restore::<Throng>(&bytes) {
        let mut copy: Throng = save::from_bytes(&lenient.save(&throng).unwrap()).unwrap();
        throng.run(4);
        copy.run(4);
        let is_repeatable = !matches!(throng.crowd.budget(), Budget::WallTime(_));
        assert!(!is_repeatable || save::digest(&throng).unwrap() == save::digest(&copy).unwrap());
    }

    let world = lenient.restore::<World>(&bytes).map(|world| world.value.agents);
    let minds = world.into_iter().flatten().map(|(_, mind)| mind);
    for mut mind in minds.chain(lenient.restore::<Mind<Frozen>>(&bytes).map(|mind| mind.value)) {
        // Whatever loads must be a mind that saves, restores exactly, thinks and shuts down.
        let saved = lenient.save(&mind).unwrap();
        let mut copy = Mind::<Frozen>::restore(&saved).unwrap();
        let (mut body, mut other) = Default::default();
        for _ in 0..4 {
            mind.think(&mut body, std::time::Duration::from_millis(50));
            copy.think(&mut other, std::time::Duration::from_millis(50));
        }
        assert_eq!((body.trail, mind.digest().unwrap()), (other.trail, copy.digest().unwrap()));
        mind.shut_down(&mut body);
    }
});
