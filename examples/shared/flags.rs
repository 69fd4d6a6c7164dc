//! The flags that the castle and the colony both have.

use std::error::Error;
use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use npc_mind::Recorder;

pub const HELP: &str = "  --seed N           seed the generators (default: 1)
  --threads N        run on N threads, up to 256; the digest is the same for any (default: 1)
  --frames N         run N more frames of 50 ms, then print a digest of the whole game
  --save FILE        save the game at the end
  --load FILE        go on from a save
  --trace FILE       record the run as an HTML inspector, or by extension: .json (Perfetto), .mmd, .txt
  --live             play in real time, and print the address of a debugger to open in a browser
";

#[derive(Default)]
pub struct Flags {
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub frames: Option<u64>,
    pub save: Option<PathBuf>,
    pub load: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    pub live: bool,
}

impl Flags {
    /// Reads the command line. It is `None` if that asks for help. `other` takes the game's own flags, and says
    /// whether it knows one.
    pub fn parse(
        other: impl FnMut(&str, &mut lexopt::Parser) -> Result<bool, lexopt::Error>,
    ) -> Result<Option<Self>, String> {
        Self::parse_from(lexopt::Parser::from_env(), other)
            .map_err(|error| format!("{error}; try --help"))
    }

    fn parse_from(
        mut parser: lexopt::Parser,
        mut other: impl FnMut(&str, &mut lexopt::Parser) -> Result<bool, lexopt::Error>,
    ) -> Result<Option<Self>, lexopt::Error> {
        let mut flags = Self::default();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("seed") => flags.seed = Some(number("--seed", &mut parser)?),
                Long("threads") => flags.threads = Some(count("--threads", 256, &mut parser)?),
                Long("frames") => flags.frames = Some(number("--frames", &mut parser)?),
                Long("save") => flags.save = Some(parser.value()?.into()),
                Long("load") => flags.load = Some(parser.value()?.into()),
                Long("trace") => flags.trace = Some(parser.value()?.into()),
                Long("live") => flags.live = true,
                Short('h') | Long("help") => return Ok(None),
                Long(name) => {
                    let name = name.to_owned();
                    if !other(&name, &mut parser)? {
                        return Err(Long(&name).unexpected());
                    }
                }
                _ => return Err(argument.unexpected()),
            }
        }
        if flags.live && flags.trace.is_some() {
            return Err(
                "an agent has one recorder, so --live and --trace do not go together".into()
            );
        }
        Ok(Some(flags))
    }

    pub fn start_threads(&self) -> Result<(), Box<dyn Error>> {
        let threads = self.threads.unwrap_or(1);
        if threads > 1 && !cfg!(feature = "parallel") {
            return Err("--threads needs the `parallel` feature".into());
        }
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .use_current_thread()
            .build_global()?)
    }
}

fn number(flag: &str, parser: &mut lexopt::Parser) -> Result<u64, lexopt::Error> {
    let value = parser.value()?;
    value.parse().map_err(|_| format!("{flag} takes a whole number, not {value:?}").into())
}

pub fn count(flag: &str, most: u64, parser: &mut lexopt::Parser) -> Result<usize, lexopt::Error> {
    match number(flag, parser)? {
        count if (1..=most).contains(&count) => Ok(count as usize),
        count => Err(format!("{flag} takes a number from 1 to {most}, not {count}").into()),
    }
}

/// Writes a recording in the format that the path's extension names.
pub fn write_trace(recorder: &Recorder, path: &Path) -> Result<(), String> {
    let text = match path.extension().and_then(|it| it.to_str()) {
        Some("json") => recorder.to_trace_events(),
        Some("mmd") => recorder.to_mermaid(),
        Some("txt") => recorder.to_log(),
        _ => recorder.to_html(),
    };
    std::fs::write(path, text).map_err(|error| format!("{}: {error}", path.display()))
}
