//! A long run under churn, for `--soak`. Two games get the same treatment, but one is also saved
//! and restored into a new castle at random frames. Their digests must never part.

use std::io::Write;
use std::time::Duration;

use npc_mind::prelude::RngExt;
use npc_mind::scene::Blueprint;
use npc_mind::trigger::{BoxedAction, Trigger, When};
use npc_mind::{Generator, Scene, save};

use crate::actions::Swing;
use crate::cli::Arguments;
use crate::guard::Castle;
use crate::jobs::{CastleTriggers, Guards};
use crate::objects::Resident;
use crate::simulation::Simulation;
use crate::{Fallible, GUARDS, Kinds, empty_castle, start};

/// Each happens once in this many frames, on average.
const CHURN: u32 = 10;
const RELOAD: u32 = 500;
const RESTORE: u32 = 300;
const REPORTS: u64 = 10;

pub fn run(mut arguments: Arguments, out: &mut impl Write) -> Fallible {
    let frames = arguments.flags.frames.ok_or("--soak needs --frames")?;
    if arguments.archetypes.is_some() {
        return Err("--soak edits the built-in archetypes, so it takes no --archetypes".into());
    }
    let folder = tempfile::tempdir()?;
    let file = arguments.archetypes.insert(folder.path().join("guards.toml")).clone();
    std::fs::write(&file, GUARDS)?;

    let mut games = [start(&arguments)?, start(&arguments)?];
    let (mut rng, size) =
        (Generator::new(arguments.flags.seed.unwrap_or(1)), games[0].guards().len());
    let (mut reloads, mut restores) = (0, 0);
    for frame in 1..=frames {
        if rng.random_ratio(1, CHURN) {
            let seed = rng.random();
            games.iter_mut().try_for_each(|game| churn(game, size, &mut Generator::new(seed)))?;
        }
        if rng.random_ratio(1, RELOAD) {
            let step = format!("step = \"{}ms\"", rng.random_range(200..400));
            let edited =
                GUARDS.replace("step = \"300ms\"", &step).replace("step = \"250ms\"", &step);
            std::fs::write(&file, edited)?;
            games.iter_mut().try_for_each(|game| game.reload().map(drop))?;
            reloads += 1;
        }
        if rng.random_ratio(1, RESTORE) {
            let bytes = save::to_bytes(&games[1].schedule().save()?)?;
            games[1] = empty_castle(&arguments)?;
            games[1].restore(&save::from_bytes(&bytes)?)?;
            restores += 1;
        }
        games.iter_mut().try_for_each(|game| game.step().map(drop))?;

        if frame % frames.div_ceil(REPORTS) == 0 || frame == frames {
            let digest = games[0].schedule().digest()?;
            if digest != games[1].schedule().digest()? {
                return Err(format!("the restored run has drifted by frame {frame}").into());
            }
            let (guards, memory) = (
                games[0].guards().len(),
                crate::memory::resident().map_or(String::new(), |it| format!("in {it} kB")),
            );
            writeln!(
                out,
                "frame {frame}: {guards} guards, {reloads} reloads, {restores} restores, digest {digest:016x} {memory}"
            )?;
            out.flush()?;
        }
    }
    Ok(())
}

/// Replaces guards, and adds an object and a trigger that will go by themselves.
fn churn(game: &mut Simulation, size: usize, rng: &mut Generator) -> Fallible {
    let rounds = &game.world().level.rounds;
    let round =
        rounds.get(rng.random_range(0..rounds.len().max(1))).ok_or("the level has no NPC")?.clone();
    let kinds: Kinds = game.system_mut::<Kinds>().clone();
    let (mind, body) =
        game.world().recruit(&kinds, &round.archetype, &round.name, &round.places)?;

    let guards = game.system_mut::<Guards>();
    let (first, excess) =
        (rng.random_range(0..guards.len().max(1)), guards.len().saturating_sub(size));
    for id in Vec::from_iter(guards.iter().skip(first).take(excess + 1).map(|(id, ..)| id)) {
        guards.despawn(id)?;
    }
    guards.spawn(mind, body);

    let time = Duration::from_secs(rng.random_range(1..20));
    let resident = Blueprint::new(Resident::new(round.archetype, round.places));
    game.system_mut::<Scene<Castle>>().spawn(resident.with_lifetime(time))?;
    let swing = BoxedAction::new(Swing("gate".to_owned()));
    game.system_mut::<CastleTriggers>().add(Trigger::new(When::after(time), swing))?;
    Ok(())
}
