//! Guards patrol a castle while a thief sneaks through it.
//!
//! `cargo run --release --example castle -- --help`
//!
//! To copy from: `guard.rs` is the `Game`, `states.rs` and `tasks.rs` are the behaviour, and
//! `jobs.rs` is the frame that runs them as a crowd.

mod actions;
mod cli;
#[path = "../shared/flags.rs"]
mod flags;
#[path = "../shared/grid.rs"]
mod grid;
mod guard;
mod jobs;
mod level;
#[path = "../shared/live.rs"]
mod live;
#[path = "../shared/memory.rs"]
mod memory;
mod objects;
mod play;
mod simulation;
mod soak;
mod states;
mod tasks;
#[path = "../shared/terminal.rs"]
mod terminal;
mod thief;
mod trace;
mod world;

use std::error::Error;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use npc_mind::data::Definitions;
use npc_mind::{Crowd, Registry, save};

use cli::Arguments;
use guard::Castle;
use level::Level;
use simulation::{Script, Simulation, garrison};
use trace::Trace;

type Kinds = Definitions<Castle>;
type Fallible = Result<(), Box<dyn Error>>;

const DEMONSTRATION_FRAMES: u64 = 900;
const MAP: &str = include_str!("../../fixtures/castle/keep.txt");
const SCRIPT: &str = include_str!("../../fixtures/castle/keep.toml");
const GUARDS: &str = include_str!("../../fixtures/castle/guards.toml");
const GUARDS_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/castle/guards.toml");

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout());
    match run(&mut out).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("castle: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(out: &mut impl Write) -> Fallible {
    let Some(mut arguments) = Arguments::parse()? else {
        return Ok(write!(out, "{}{}", cli::HELP, flags::HELP)?);
    };
    Registry::<Castle>::get()?;
    arguments.flags.start_threads()?;
    if let Some(folder) = &arguments.schema {
        return write_schemas(folder, &kinds(&arguments)?);
    }
    if arguments.soak {
        return soak::run(arguments, out);
    }
    let is_played =
        arguments.flags.frames.is_none() && io::stdout().is_terminal() && io::stdin().is_terminal();
    // A log would write over the screen of a game that is played.
    if !is_played {
        env_logger::builder().filter_level(log::LevelFilter::Warn).init();
    }
    if (is_played || arguments.flags.live) && Path::new(GUARDS_FILE).exists() {
        // From its file, so that edits apply in play.
        arguments.archetypes.get_or_insert(GUARDS_FILE.into());
    }
    let mut game = start(&arguments)?;
    game.trace = arguments.flags.trace.as_ref().map(|_| Trace::new(&game));
    let backdrop = || game.world().level.grid.backdrop();
    let mut debugger = arguments.flags.live.then(|| live::start(backdrop(), out)).transpose()?;
    match arguments.flags.frames {
        _ if arguments.plan => return Ok(write!(out, "{}", game.schedule().plan())?),
        _ if is_played => play::play(&mut game, debugger)?,
        frames if let Some(debugger) = &mut debugger => {
            live::play_in_time(debugger, &mut game, (frames, jobs::FRAME), |game| {
                narrate_frame(game, out).and_then(|()| Ok(out.flush()?))
            })?;
        }
        Some(frames) => (0..frames).try_for_each(|_| narrate_frame(&mut game, out))?,
        None => demonstrate(&mut game, empty_castle(&arguments)?, out)?,
    }
    if let Some(path) = &arguments.flags.save {
        save::to_file(path, &game.schedule().save()?)?;
    }
    arguments
        .flags
        .trace
        .iter()
        .zip(&game.trace)
        .try_for_each(|(path, trace)| trace.write(path))?;
    Ok(writeln!(out, "frame {} digest {:016x}", game.frame(), game.schedule().digest()?)?)
}

fn kinds(arguments: &Arguments) -> Result<Kinds, Box<dyn Error>> {
    Ok(match &arguments.archetypes {
        Some(path) => Definitions::from_file(path)?,
        None => Definitions::from_text("guards.toml", GUARDS)?,
    })
}

/// With these an editor completes the castle's own names.
fn write_schemas(folder: &Path, kinds: &Kinds) -> Fallible {
    for (name, schema) in [("guards", kinds.schema()?), ("keep", Script::schema()?)] {
        let path = folder.join(format!("{name}.schema.json"));
        std::fs::write(&path, schema).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(())
}

/// A game to restore a save into.
fn empty_castle(arguments: &Arguments) -> Result<Simulation, Box<dyn Error>> {
    Simulation::new(MAP.parse()?, None, Crowd::new(), kinds(arguments)?)
}

fn start(arguments: &Arguments) -> Result<Simulation, Box<dyn Error>> {
    let Arguments { level, script, flags: flags::Flags { seed, .. }, guards, .. } = arguments;
    if let Some(path) = &arguments.flags.load {
        if level.is_some() || script.is_some() || seed.is_some() || guards.is_some() {
            eprintln!(
                "castle: a save holds its own level, script, seed and guards, so those flags do nothing"
            );
        }
        let mut game = empty_castle(arguments)?;
        let restored = game.restore(&save::from_file(path)?);
        restored.map_err(|error| format!("{}: {error}", path.display()))?;
        return Ok(game);
    }
    let kinds = kinds(arguments)?;
    let map = if let Some(path) = level { Level::read(path)? } else { MAP.parse()? };
    let script = match (script, level) {
        (Some(path), _) => Some(Script::from_file(path)?),
        (None, None) => Some(Script::from_text("keep.toml", SCRIPT)?),
        (None, Some(_)) => None,
    };
    let guards = garrison(&map, seed.unwrap_or(1), guards.unwrap_or(map.rounds.len()), &kinds)?;
    Simulation::new(map, script.as_ref(), guards, kinds)
}

fn narrate_frame(game: &mut Simulation, out: &mut impl Write) -> Fallible {
    let lines = game.step()?;
    let seconds = game.time().as_secs_f64();
    Ok(lines.iter().try_for_each(|line| writeln!(out, "{seconds:6.2}s  {line}"))?)
}

/// Plays a short run, saves in its first chase, and shows that the save ends the same way.
fn demonstrate(game: &mut Simulation, mut restored: Simulation, out: &mut impl Write) -> Fallible {
    writeln!(out, "{game}")?;
    let end = game.frame() + DEMONSTRATION_FRAMES;
    // A run with no chase is saved near its end.
    while !game.is_in_full_chase() && game.frame() < end - 100 {
        narrate_frame(game, out)?;
    }
    let (bytes, saved_at) = (save::to_bytes(&game.schedule().save()?)?, game.frame());
    let moment = if game.is_in_full_chase() { "mid-chase" } else { "with no chase in sight" };
    writeln!(out, "\nSaved {moment}, at frame {saved_at}, in {} bytes:\n\n{game}", bytes.len())?;

    while game.frame() < end {
        narrate_frame(game, out)?;
    }
    restored.restore(&save::from_bytes(&bytes)?)?;
    while restored.frame() < end {
        restored.step()?;
    }

    let (straight, resumed) = (game.schedule().digest()?, restored.schedule().digest()?);
    writeln!(out, "\nThe run that never stopped ends on   {straight:016x}")?;
    writeln!(out, "The run restored at frame {saved_at:<4} ends on {resumed:016x}")?;
    if straight != resumed {
        return Err("the restored run has drifted".into());
    }
    Ok(writeln!(out, "Both runs end alike.")?)
}
