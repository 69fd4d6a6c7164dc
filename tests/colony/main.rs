//! The colony example, played through its own modules. `patch.sh` tests it across a patch.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/colony/game.rs"]
mod game;
#[expect(dead_code, reason = "the castle uses the rest")]
#[path = "../../examples/shared/grid.rs"]
mod grid;
#[path = "../../examples/shared/memory.rs"]
mod memory;
#[path = "../../examples/colony/verbs.rs"]
mod verbs;
#[path = "../../examples/colony/world.rs"]
mod world;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use common::assert_mentions;
use game::{FILE, Game};
use npc_mind::data::Definitions;
use npc_mind::{Address, Recorder, save};
use verbs::{Colony, News};

static DEFINITIONS: LazyLock<Definitions<Colony>> = LazyLock::new(|| {
    Definitions::from_text("colony.toml", FILE).unwrap_or_else(|error| panic!("{error}"))
});

fn colony(seed: u64, colonists: usize) -> Game {
    Game::new(seed, colonists, &DEFINITIONS).unwrap()
}

fn play(game: &mut Game, frames: u64) -> String {
    (0..frames).flat_map(|_| game.step(&DEFINITIONS).unwrap()).map(|line| line + "\n").collect()
}

/// It looks only at bodies and the world, which know nothing of reservations. It gives the most raiders that swing
/// at one colonist.
fn assert_no_double_booking(game: &Game) -> usize {
    let mut users = BTreeMap::<_, usize>::new();
    for (.., body) in game.crowd.iter() {
        body.using.into_iter().for_each(|id| *users.entry((body.is_raider, id)).or_default() += 1);
    }
    for (&(is_raider, id), &count) in &users {
        assert!(
            count <= if is_raider { 2 } else { 1 },
            "frame {}: {count} are at {id}",
            game.frame
        );
    }
    assert!(game.sites.iter().all(|site| site.wasted_trips == 0), "frame {}", game.frame);
    users
        .iter()
        .filter(|((is_raider, _), _)| *is_raider)
        .map(|(_, &count)| count)
        .max()
        .unwrap_or(0)
}

#[test]
fn the_whole_story_comes_about_with_no_double_booking_and_no_warning() {
    let (mut game, mut story, mut most_at_once) = (colony(1, 40), String::new(), 0);
    let mut states = std::collections::BTreeSet::new();
    let warnings = common::warnings_of(|| {
        for _ in 0..5000 {
            story += &play(&mut game, 1);
            most_at_once = most_at_once.max(assert_no_double_booking(&game));
            states.extend(game.crowd.iter().filter_map(|(_, mind, _)| mind.state_name()));
        }
    });
    assert_eq!((warnings, most_at_once), (Vec::new(), 2));
    // Two are parents, and one who has fallen is gone within the frame.
    let expected =
        DEFINITIONS.state_names().filter(|it| !["Raid", "Combat", "Fallen"].contains(it));
    assert_eq!(Vec::from_iter(states), Vec::from_iter(expected));
    assert_mentions(
        &story,
        &[
            "lights the stove",
            "cooks ten meals",
            "Then bar your door.",
            "Long may it last.",
            "falls",
        ],
    );
    assert!(story.matches("I lead now").count() > 2, "no leader was replaced in two raids");
}

#[test]
fn it_ends_alike_on_any_threads_and_with_a_restore_before_every_frame() {
    let mut start = colony(2, 70);
    play(&mut start, 1480);
    let saved = save::to_bytes(&start).unwrap();
    let ending = |threads, restores| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut game: Game = save::from_bytes(&saved).unwrap();
        for _ in 0..150 {
            if restores {
                game = save::from_bytes(&save::to_bytes(&game).unwrap()).unwrap();
            }
            pool.install(|| play(&mut game, 1));
        }
        save::digest(&game).unwrap()
    };
    assert_mentions(play(&mut start, 150), &["is hit"]);
    assert_eq!(
        [ending(1, false), ending(4, false), ending(2, true)],
        [save::digest(&start).unwrap(); 3]
    );
}

/// Plays until `find` gives a colonist.
fn play_until(game: &mut Game, find: impl Fn(&Game) -> Option<Address>) -> Address {
    (0..1100)
        .find_map(|_| (play(game, 1), find(game)).1)
        .expect("it comes about before the first raid")
}

/// Has a colonist believe that it has seen a raider.
fn startle(game: &mut Game, who: Address) {
    let sight =
        npc_mind::behaviour::Detection::new(u64::from(u32::MAX), grid::Cell::default(), 1.0);
    game.crowd.mind_mut(who).unwrap().notice(sight);
}

#[test]
fn a_sleeper_takes_a_second_to_get_up() {
    let mut game = colony(1, 10);
    let is_abed = |game: &Game, id| {
        game.sites[0].things.get(&id).is_some_and(|it| it.kind == world::Kind::Bed)
    };
    let sleeper = play_until(&mut game, |game| {
        game.crowd
            .iter()
            .find(|(.., body)| body.using.is_some_and(|id| is_abed(game, id)))
            .map(|it| it.0)
    });
    startle(&mut game, sleeper);
    let frames = (1..100).find(|_| {
        (play(&mut game, 1), game.crowd.mind(sleeper).unwrap().state_name()).1 == Some("Alarm")
    });
    assert!((20..=23).contains(&frames.unwrap()), "{frames:?}");
}

#[test]
fn a_hauler_who_is_interrupted_puts_the_load_down() {
    let mut game = colony(1, 10);
    let hauler = play_until(&mut game, |game| {
        let hauls = |mind: &npc_mind::Mind<Colony>| mind.reserved().any(|it| it.kind() == "crop");
        game.crowd.iter().find(|(_, mind, body)| body.food > 0 && hauls(mind)).map(|it| it.0)
    });
    game.crowd.send(hauler, News::Hit { by: Address::default() });
    assert_mentions(play(&mut game, 2), &["puts down the load"]);
    assert_eq!(game.crowd.mind(hauler).unwrap().reserved().count(), 0);
}

#[test]
fn a_conversation_goes_on_after_an_alarm_and_takes_the_other_branch() {
    let (mut game, recorder) = (colony(1, 2), Recorder::new());
    let both = Vec::from_iter(game.crowd.iter().map(|it| it.0));
    for &id in &both {
        let now = game.sites[0].now;
        let body = game.crowd.body_mut(id).unwrap();
        (body.slept, body.ate, body.talked) = (now, now, Default::default());
        game.crowd.record(id, &recorder, id.to_string()).unwrap();
    }
    let asked =
        (0..400).map(|_| play(&mut game, 1)).find(|told| told.contains("any raiders?")).unwrap();
    let listener = both.iter().find(|&&id| !asked.starts_with(&game.crowd.body(id).unwrap().name));
    startle(&mut game, *listener.unwrap());
    let story = play(&mut game, 400);
    let lines = Vec::from_iter(story.lines().filter_map(|line| line.split('"').nth(1)));
    assert_eq!(
        lines,
        ["Raiders!", "Have you seen any raiders?", "I have, and close by.", "Then bar your door."]
    );
    assert_mentions(recorder.to_log(), &["pauses well 0"]);
}

#[test]
fn the_schemas_of_the_fixtures_cover_the_colony() {
    let report = Definitions::<Colony>::check(["examples/colony/colony.toml"], &[]);
    assert!(report.passes() && report.warnings().is_empty(), "{report}");
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("schemas");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("colony.schema.json"), DEFINITIONS.schema().unwrap()).unwrap();
}

/// `cargo test --release --test colony -- --ignored --nocapture`
#[test]
#[ignore = "takes minutes"]
fn a_soak_keeps_its_memory_flat_and_leaves_nobody_stuck() {
    const PERIOD: u64 = 10_000;
    let (mut game, mut sizes) = (colony(1, 2000), Vec::new());
    for _ in 0..10 {
        for _ in 0..PERIOD {
            play(&mut game, 1);
            assert_no_double_booking(&game);
        }
        let (now, bodies) = (game.sites[0].now, || game.crowd.iter().map(|(.., body)| body));
        let longest = |met: fn(&world::Body) -> _| {
            now - bodies().filter(|it| !it.is_raider).map(met).min().unwrap()
        };
        let waits = [longest(|it| it.slept), longest(|it| it.ate), longest(|it| it.talked)];
        sizes.push((save::to_bytes(&game).unwrap().len() as u64, memory::resident().unwrap_or(0)));
        println!(
            "frame {}: {:?} bytes saved and kB held; longest since sleep, food, talk: {waits:?}",
            game.frame,
            sizes.last().unwrap()
        );
        assert!(
            waits.iter().all(|&wait| wait < game::FRAME * 2 * PERIOD as u32),
            "somebody is stuck"
        );
        assert!(
            bodies().filter(|it| it.is_raider).count() <= 5 * game.sites.len(),
            "a raid has never ended"
        );
    }
    let (early, last) = (sizes[1], sizes[9]);
    assert!(last.0 < early.0 * 11 / 10 && last.1 <= early.1 * 11 / 10, "{sizes:?}");
}
