//! Guards patrol a castle while a thief sneaks through it.
//!
//! `cargo run --release --example castle -- --help`
//!
//! To copy from: `guard.rs` is the `Game`, `states.rs` and `tasks.rs` are the behaviour, and
//! `simulation.rs` is the host that runs them as a crowd and is saved whole.

mod actions;
mod cli;
mod grid;
mod guard;
mod level;
mod objects;
mod simulation;
mod states;
mod tasks;
mod thief;
mod world;

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use npc_mind::data::Definitions;
use npc_mind::{Registry, save};

use cli::Arguments;
use guard::Castle;
use level::Level;
use simulation::{Script, Simulation};

type Kinds = Definitions<Castle>;
type Fallible = Result<(), Box<dyn Error>>;

const DEMONSTRATION_FRAMES: u64 = 900;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    match run(&mut out).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("castle: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(out: &mut impl Write) -> Fallible {
    let Some(arguments) = Arguments::parse()? else { return Ok(write!(out, "{}", cli::HELP)?) };
    Registry::<Castle>::get()?;
    let threads = arguments.threads.unwrap_or(1);
    if threads > 1 && !cfg!(feature = "parallel") {
        return Err("--threads needs the `parallel` feature".into());
    }
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;

    let kinds = &match &arguments.archetypes {
        Some(path) => Definitions::from_file(path)?,
        None => Definitions::from_text(
            "guards.toml",
            include_str!("../../fixtures/castle/guards.toml"),
        )?,
    };
    let mut game = start(&arguments, kinds)?;
    match arguments.frames {
        Some(frames) => (0..frames).try_for_each(|_| narrate_frame(&mut game, kinds, out))?,
        None => demonstrate(&mut game, kinds, out)?,
    }
    if let Some(path) = &arguments.save {
        save::to_file(path, &game)?;
    }
    Ok(writeln!(out, "frame {} digest {:016x}", game.frame(), save::digest(&game)?)?)
}

fn start(arguments: &Arguments, kinds: &Kinds) -> Result<Simulation, Box<dyn Error>> {
    if let Some(path) = &arguments.load {
        let Arguments { level, script, seed, guards, .. } = arguments;
        if level.is_some() || script.is_some() || seed.is_some() || guards.is_some() {
            eprintln!(
                "castle: a save holds its own level, script, seed and guards, so those flags do nothing"
            );
        }
        return Ok(save::from_file(path)?);
    }
    let level = match &arguments.level {
        Some(path) => Level::read(path)?,
        None => include_str!("../../fixtures/castle/keep.txt").parse()?,
    };
    let guards = arguments.guards.unwrap_or(level.rounds.len());
    let mut game = Simulation::new(level, arguments.seed.unwrap_or(1), guards, kinds)?;
    if let Some(path) = &arguments.script {
        game.add_script(&Script::from_file(path)?)?;
    } else if arguments.level.is_none() {
        game.add_script(&Script::from_text(
            "keep.toml",
            include_str!("../../fixtures/castle/keep.toml"),
        )?)?;
    }
    Ok(game)
}

fn narrate_frame(game: &mut Simulation, kinds: &Kinds, out: &mut impl Write) -> io::Result<()> {
    let lines = game.step(kinds);
    let seconds = game.time().as_secs_f64();
    lines.iter().try_for_each(|line| writeln!(out, "{seconds:6.2}s  {line}"))
}

/// Plays a short run, saves in its first chase, and shows that the save ends the same way.
fn demonstrate(game: &mut Simulation, kinds: &Kinds, out: &mut impl Write) -> Fallible {
    writeln!(out, "{game}")?;
    let end = game.frame() + DEMONSTRATION_FRAMES;
    // A run with no chase is saved near its end.
    while !game.is_in_full_chase() && game.frame() < end - 100 {
        narrate_frame(game, kinds, out)?;
    }
    let (bytes, saved_at) = (save::to_bytes(game)?, game.frame());
    let moment = if game.is_in_full_chase() { "mid-chase" } else { "with no chase in sight" };
    writeln!(out, "\nSaved {moment}, at frame {saved_at}, in {} bytes:\n\n{game}", bytes.len())?;

    while game.frame() < end {
        narrate_frame(game, kinds, out)?;
    }
    let mut restored: Simulation = save::from_bytes(&bytes)?;
    while restored.frame() < end {
        restored.step(kinds);
    }

    let (straight, resumed) = (save::digest(game)?, save::digest(&restored)?);
    writeln!(out, "\nThe run that never stopped ends on   {straight:016x}")?;
    writeln!(out, "The run restored at frame {saved_at:<4} ends on {resumed:016x}")?;
    if straight != resumed {
        return Err("the restored run has drifted".into());
    }
    Ok(writeln!(out, "Both runs end alike.")?)
}
