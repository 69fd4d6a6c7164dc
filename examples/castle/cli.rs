//! The command line.

use std::path::PathBuf;

use crate::flags::{Flags, count};

pub const HELP: &str = "\
Guards patrol a castle while a thief sneaks through it.

With no --frames, in a terminal it is a game. Piped, it narrates a short run, saves mid-chase,
restores, and compares both runs.

  --level FILE       play this map (default: fixtures/castle/keep.txt, built in)
  --script FILE      the map's objects and triggers (default: fixtures/castle/keep.toml, for the built-in map)
  --archetypes FILE  take the NPCs from this TOML or JSON (default: fixtures/castle/guards.toml, built in)
  --guards N         share the level's rounds among N NPCs, up to 1,000,000 (default: one each)
  --soak             churn the game for --frames, beside a twin that is restored at random frames
  --plan             print the jobs of a frame, and stop
  --schema FOLDER    write the JSON Schemas of the archetypes and the script there, and stop
";

#[derive(Default)]
pub struct Arguments {
    pub flags: Flags,
    pub level: Option<PathBuf>,
    pub script: Option<PathBuf>,
    pub archetypes: Option<PathBuf>,
    pub guards: Option<usize>,
    pub schema: Option<PathBuf>,
    pub plan: bool,
    pub soak: bool,
}

impl Arguments {
    /// The arguments, or `None` if they ask for help.
    pub fn parse() -> Result<Option<Self>, String> {
        let mut arguments = Self::default();
        let flags = Flags::parse(|name, parser| {
            match name {
                "level" => arguments.level = Some(parser.value()?.into()),
                "script" => arguments.script = Some(parser.value()?.into()),
                "archetypes" => arguments.archetypes = Some(parser.value()?.into()),
                "guards" => arguments.guards = Some(count("--guards", 1_000_000, parser)?),
                "schema" => arguments.schema = Some(parser.value()?.into()),
                "soak" => arguments.soak = true,
                "plan" => arguments.plan = true,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(flags.map(|flags| Self { flags, ..arguments }))
    }
}
