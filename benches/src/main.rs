//! npc-mind beside a hand-written enum and its peers, in one run. See `docs/performance.md`.

mod crowds;
mod files;
mod hosts;
mod live;
mod measure;
#[cfg(feature = "bevy-peers")]
mod on_bevy;
mod one_mind;
mod planners;
mod plot;
mod reservations;
mod saves;
mod scenes;
mod schedules;
mod sentry;
mod siege;
mod table;
mod thinking;
mod trees;
mod workload;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use lexopt::prelude::*;

type Fallible = Result<(), Box<dyn Error>>;

const PARTS: [&str; 13] = [
    "sentry",
    "bevy",
    "trees",
    "files",
    "siege",
    "crowds",
    "reservations",
    "planners",
    "live",
    "saves",
    "one-mind",
    "scenes",
    "schedules",
];

const HELP: &str = "\
Usage: npc-mind-bench [sentry] [bevy] [trees] [files] [siege] [crowds] [reservations] [planners] [live] [saves] [one-mind] [scenes] [schedules] [OPTIONS]

Prints the tables of docs/performance.md: all of them, or the parts named.

  --plot FILE    also draw the sentry's results, as SVG
  --agents N     race this many agents only
  --only NAME    race only the enum and the contenders with NAME in their names, as for a profiler
";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("npc-mind-bench: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Fallible {
    let (mut parts, mut plot_file, mut only) = (Vec::new(), None, String::new());
    let mut sizes = vec![1_000, 10_000, 100_000, 1_000_000];
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Value(part) if PARTS.iter().any(|&known| part == known) => parts.push(part),
            Long("plot") => plot_file = Some(PathBuf::from(parser.value()?)),
            Long("agents") => sizes = vec![parser.value()?.parse::<std::num::NonZeroU64>()?.get()],
            Long("only") => only = parser.value()?.string()?,
            Short('h') | Long("help") => {
                print!("{HELP}");
                return Ok(());
            }
            _ => return Err(argument.unexpected().into()),
        }
    }
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);

    if wants("sentry") {
        let contenders = thinking::select(sentry::CONTENDERS, &only);
        thinking::check_reference(&contenders)?;
        let mut results = thinking::compare("Sentry", &contenders, &sizes)?;
        if let Some(path) = plot_file {
            // The lines of the bare sentries' variants would lie on top of each other.
            results.retain(|(name, _)| !name.starts_with("npc-mind, bare, "));
            plot::draw(&path, &sizes, &results)?;
        }
    }
    #[cfg(feature = "bevy-peers")]
    if wants("bevy") {
        on_bevy::compare()?;
    }
    if wants("trees") {
        let contenders = thinking::select(trees::CONTENDERS, &only);
        thinking::check_reference(&contenders)?;
        thinking::compare("Trees", &contenders, &sizes)?;
    }
    if wants("files") {
        files::compare()?;
    }
    if wants("siege") {
        thinking::compare("Siege", &thinking::select(siege::CONTENDERS, &only), &sizes)?;
    }
    if wants("crowds") {
        crowds::compare()?;
    }
    if wants("reservations") {
        reservations::compare();
    }
    if wants("planners") {
        planners::compare()?;
    }
    if wants("live") {
        live::compare()?;
    }
    if wants("saves") {
        saves::compare(&only)?;
    }
    if wants("one-mind") {
        one_mind::compare()?;
    }
    if wants("scenes") {
        scenes::compare()?;
    }
    if wants("schedules") {
        schedules::compare()?;
    }
    Ok(())
}
