//! The command line.

use std::path::PathBuf;

use lexopt::prelude::*;

pub const HELP: &str = "\
Guards patrol a castle while a thief sneaks through it.

With no --frames, in a terminal it is a game. Piped, it narrates a short run, saves mid-chase,
restores, and compares both runs.

  --level FILE       play this map (default: fixtures/castle/keep.txt, built in)
  --script FILE      the map's objects and triggers (default: fixtures/castle/keep.toml, for the built-in map)
  --archetypes FILE  take the NPCs from this TOML or JSON (default: fixtures/castle/guards.toml, built in)
  --seed N           seed the guards' generators (default: 1)
  --guards N         share the level's rounds among N NPCs, up to 1,000,000 (default: one each)
  --threads N        run on N threads, up to 256; the digest is the same for any (default: 1)
  --frames N         run N more frames of 50 ms, then print a digest of the whole game
  --save FILE        save the game at the end
  --load FILE        go on from a save
  --trace FILE       record the run as an HTML inspector, or by extension: .json (Perfetto), .mmd, .txt
  --soak             churn the game for --frames, beside a twin that is restored at random frames
  --plan             print the jobs of a frame, and stop
  --schema FOLDER    write the JSON Schemas of the archetypes and the script there, and stop
";

#[derive(Default)]
pub struct Arguments {
    pub level: Option<PathBuf>,
    pub script: Option<PathBuf>,
    pub archetypes: Option<PathBuf>,
    pub seed: Option<u64>,
    pub guards: Option<usize>,
    pub threads: Option<usize>,
    pub frames: Option<u64>,
    pub save: Option<PathBuf>,
    pub load: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    pub schema: Option<PathBuf>,
    pub plan: bool,
    pub soak: bool,
}

impl Arguments {
    /// The arguments, or `None` if they ask for help.
    pub fn parse() -> Result<Option<Self>, String> {
        Self::parse_from(lexopt::Parser::from_env()).map_err(|error| format!("{error}; try --help"))
    }

    fn parse_from(mut parser: lexopt::Parser) -> Result<Option<Self>, lexopt::Error> {
        let mut arguments = Self::default();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("level") => arguments.level = Some(parser.value()?.into()),
                Long("script") => arguments.script = Some(parser.value()?.into()),
                Long("archetypes") => arguments.archetypes = Some(parser.value()?.into()),
                Long("seed") => arguments.seed = Some(number("--seed", &mut parser)?),
                Long("guards") => {
                    arguments.guards = Some(count("--guards", 1_000_000, &mut parser)?)
                }
                Long("threads") => arguments.threads = Some(count("--threads", 256, &mut parser)?),
                Long("frames") => arguments.frames = Some(number("--frames", &mut parser)?),
                Long("save") => arguments.save = Some(parser.value()?.into()),
                Long("load") => arguments.load = Some(parser.value()?.into()),
                Long("trace") => arguments.trace = Some(parser.value()?.into()),
                Long("schema") => arguments.schema = Some(parser.value()?.into()),
                Long("soak") => arguments.soak = true,
                Long("plan") => arguments.plan = true,
                Short('h') | Long("help") => return Ok(None),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(Some(arguments))
    }
}

fn number(flag: &str, parser: &mut lexopt::Parser) -> Result<u64, lexopt::Error> {
    let value = parser.value()?;
    value.parse().map_err(|_| format!("{flag} takes a whole number, not {value:?}").into())
}

fn count(flag: &str, most: u64, parser: &mut lexopt::Parser) -> Result<usize, lexopt::Error> {
    match number(flag, parser)? {
        count if (1..=most).contains(&count) => Ok(count as usize),
        count => Err(format!("{flag} takes a number from 1 to {most}, not {count}").into()),
    }
}
