//! Colonists sleep, haul, cook and talk, and raiders fall on them.
//!
//! `cargo run --release --example colony -- --help`
//!
//! All of their behaviour is in `colony.toml`. `verbs.rs` has what that file names, `world.rs` what they act on, and
//! `game.rs` the frame.

#[path = "../shared/flags.rs"]
mod flags;
mod game;
#[expect(dead_code, reason = "the castle uses the rest")]
#[path = "../shared/grid.rs"]
mod grid;
#[path = "../shared/live.rs"]
mod live;
mod session;
#[path = "../shared/terminal.rs"]
mod terminal;
mod verbs;
mod view;
mod world;

use std::collections::BTreeSet;
use std::error::Error;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use flags::Flags;
use game::{FRAME, Game};
use npc_mind::data::Definitions;
use npc_mind::{Recorder, save};
use session::Session;

const HELP: &str = "\
Colonists sleep, haul, cook and talk, and raiders fall on them.
With no --frames, in a terminal it shows the first settlement. Piped, it narrates two minutes.

  --colonists N      so many, 40 to a settlement, up to 1,000,000 (default: 24)
  --data FILE        take their behaviour from this file (default: examples/colony/colony.toml, built in)
";

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout());
    match run(&mut out).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("colony: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let (mut colonists, mut data) = (None, None::<PathBuf>);
    let flags = Flags::parse(|name, parser| {
        match name {
            "colonists" => colonists = Some(flags::count("--colonists", 1_000_000, parser)?),
            "data" => data = Some(parser.value()?.into()),
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let Some(flags) = flags else { return Ok(write!(out, "{HELP}{}", flags::HELP)?) };
    flags.start_threads()?;
    let is_watched =
        flags.frames.is_none() && io::stdout().is_terminal() && io::stdin().is_terminal();
    if !is_watched {
        env_logger::builder().filter_level(log::LevelFilter::Warn).init();
    }

    // From its file, so that edits apply as a paused game goes on.
    let own_file =
        PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/colony/colony.toml"));
    let definitions = match data.or((flags.live && own_file.exists()).then_some(own_file)) {
        Some(path) => Definitions::from_file(path)?,
        None => Definitions::from_text("colony.toml", game::FILE)?,
    };
    if flags.load.is_some() && (flags.seed.is_some() || colonists.is_some()) {
        eprintln!("colony: a save holds its own seed and colonists, so those flags do nothing");
    }
    let game: Game = match &flags.load {
        Some(path) => save::from_file(path)?,
        None => Game::new(flags.seed.unwrap_or(1), colonists.unwrap_or(24), &definitions)?,
    };

    let mut session = Session { game, definitions, trace: None };
    let recorder = Recorder::with_capacity(1 << 16);
    recorder.skip_to(session.game.frame, session.game.crowd.now());
    recorder.set_backdrop(session.backdrop());
    session.trace = flags.trace.as_ref().map(|_| (recorder.clone(), BTreeSet::new()));
    let debugger = flags.live.then(|| live::start(session.backdrop(), out)).transpose()?;
    let mut narrate = |session: &mut Session| {
        for line in session.play()? {
            writeln!(out, "{:7.2}s  {line}", session.game.crowd.now().as_secs_f64())?;
        }
        Ok(out.flush()?)
    };
    match debugger {
        _ if is_watched => view::watch(&mut session, debugger)?,
        Some(mut debugger) => {
            live::play_in_time(&mut debugger, &mut session, (flags.frames, FRAME), narrate)?
        }
        None => (0..flags.frames.unwrap_or(2400)).try_for_each(|_| narrate(&mut session))?,
    }

    let game = session.game;
    flags.save.iter().try_for_each(|path| save::to_file(path, &game))?;
    flags.trace.iter().try_for_each(|path| flags::write_trace(&recorder, path))?;
    Ok(writeln!(out, "frame {} digest {:016x}", game.frame, save::digest(&game)?)?)
}
