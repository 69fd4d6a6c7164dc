//! Saving and restoring one mind.

use std::time::Duration;

use npc_mind::prelude::*;
use npc_mind::save::SaveErrorKind;
use npc_mind::{Generator, SaveError};

use crate::common::{assert_mentions, child_process, file_from_parent};
use crate::rig::*;

fn busy_save() -> Vec<u8> {
    let mut agent =
        agent_after(3, state("S").with(ACTION, endless("A")).with(GESTURE, endless("G")));
    agent.act([Op::Push(state("T").with(ACTION, endless("B")).with(ACTION, endless("C")))]);
    agent.mind.save().unwrap()
}

fn refusal(bytes: &[u8]) -> SaveError {
    Mind::<Rig>::restore(bytes).unwrap_err()
}

#[test]
fn a_sleep_saved_20_s_into_60_has_40_left_in_a_new_process() {
    if let Some(file) = file_from_parent() {
        let mut agent =
            Agent::<false> { mind: npc_mind::save::from_file(file).unwrap(), log: Log::new() };
        assert_eq!([agent.think_for(39_999), agent.think_for(1)], ["", "A.perform"]);
        return println!("woke at {:?}", agent.mind.now());
    }
    let mut agent =
        agent(state("S").with(ACTION, endless("A").on(Hook::Init, TaskOp::Sleep(60_000))));
    agent.think_for(0);
    agent.think_for(20_000);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, agent.mind.save().unwrap()).unwrap();

    let name = "restoring::a_sleep_saved_20_s_into_60_has_40_left_in_a_new_process";
    let output = child_process(name, file.path()).output().unwrap();
    assert_mentions(String::from_utf8_lossy(&output.stdout), &["woke at 60s"]);
}

#[test]
fn a_save_starts_with_its_magic_and_version_and_holds_each_name_once() {
    let bytes = busy_save();
    assert!(bytes.starts_with(b"NPCMIND\0\x01\0\0\0"));
    for name in ["Probe", "Stage", "gesture", "action"] {
        assert_eq!(
            bytes.windows(name.len()).filter(|it| *it == name.as_bytes()).count(),
            1,
            "{name}"
        );
    }
}

#[test]
fn a_save_cut_anywhere_is_an_error() {
    let bytes = busy_save();
    for len in 0..bytes.len() {
        let error = refusal(&bytes[..len]);
        assert_eq!(error.kind(), SaveErrorKind::Damaged);
        assert_mentions(error, &["cut short", &format!("byte {len}")]);
    }
}

#[test]
fn a_save_with_any_bit_flipped_or_bytes_added_is_an_error() {
    let bytes = busy_save();
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        refusal(&damaged);
    }
    assert_eq!(refusal(&[&bytes[..], b"\n"].concat()).kind(), SaveErrorKind::Damaged);
    assert_eq!(refusal(b"{ \"a\": \"file of some other kind\" }").kind(), SaveErrorKind::NotASave);
}

#[test]
fn a_mind_that_could_not_exist_is_refused() {
    let mind = Mind::<Rig>::restore(&busy_save()).unwrap();
    let running = serde_json::json!({ "Running": { "elapsed": 0 } });
    for (pointer, value, cause) in [
        ("/v1/subsystems/0/tasks/1/progress", running.clone(), "not in front"),
        ("/v1/states/0/parked/0/progress", running, "not in front"),
        ("/v1/subsystems/0/owed", u64::MAX.into(), "more time than has passed"),
        ("/v1/subsystems/0/name", "actoin".into(), "no subsystem `actoin` (nearest: `action`"),
        ("/v1/rng", "0".into(), "never zero"),
    ] {
        let mut json = serde_json::to_value(&mind).unwrap();
        *json.pointer_mut(pointer).unwrap() = value;
        assert_mentions(serde_json::from_value::<Mind<Rig>>(json).unwrap_err(), &[cause]);
    }
}

#[test]
fn subsystems_are_saved_by_name() {
    const TAIL: Subsystem = Subsystem::named("tail");
    macro_rules! game {
        ($game:ident, $extra:expr) => {
            struct $game;
            impl Game for $game {
                type Owner<'a> = ();
                type Memory = Option<Subsystem>;
                type Event = ();
                const EXTRA_SUBSYSTEMS: &[Subsystem] = &$extra;
            }
            register_state!($game, Idle);
        };
    }
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Idle;
    impl<G: Game> State<G> for Idle {}
    game!(Shipped, [TAIL]);
    game!(Patched, [GESTURE, TAIL]);
    game!(Docked, []);

    let mut mind = Mind::<Shipped>::new(Idle, 0);
    *mind.memory_mut() = Some(TAIL);
    mind.queue_task(TAIL, npc_mind::behaviour::Wait::new(Duration::MAX));
    let waiting = mind.save().unwrap();
    let listed =
        npc_mind::save::Options::new().strict().restore::<Mind<Patched>>(&waiting).unwrap();
    assert_eq!(listed.fields, []);
    assert_mentions(
        Mind::<Docked>::restore(&waiting).unwrap_err(),
        &["`pending.requests[1].subsystem`"],
    );
    mind.think(&mut (), Duration::ZERO);
    let bytes = mind.save().unwrap();

    let patched = Mind::<Patched>::restore(&bytes).unwrap();
    assert_eq!(
        (patched.task_name(TAIL), patched.task_name(GESTURE)),
        (Some("npc_mind::Wait"), None)
    );
    assert_eq!(*patched.memory(), Some(TAIL));
    assert_mentions(
        Mind::<Docked>::restore(&bytes).unwrap_err(),
        &["no subsystem `tail`", "`subsystems[0].name`"],
    );
}

// A change here breaks every game's replays, whatever causes it.
#[test]
fn the_generator_draws_pinned_values() {
    let mut rng = Generator::new(42);
    let drawn = (rng.random::<u32>(), rng.random::<u64>(), rng.random_range(1..1000));
    assert_eq!(drawn, (2_643_743_425, 7_010_035_954_874_963_008, 330));
    assert_eq!((rng.random_range(0..1000_usize), rng.random::<f32>()), (774, 0.928_842_2));
}
