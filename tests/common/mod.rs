//! Helpers that several test programs share.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::cell::RefCell;
use std::path::Path;
use std::process::Command;
use std::sync::Once;
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// The same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

thread_local! {
    static LOGGED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Capture;

impl log::Log for Capture {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        LOGGED.with_borrow_mut(|logged| logged.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// The warnings and errors that `run` logs.
pub fn warnings_of(run: impl FnOnce()) -> Vec<String> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        log::set_logger(&Capture).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
    });
    LOGGED.take();
    run();
    LOGGED.take()
}

const CHILD_FILE: &str = "NPC_MIND_TEST_FILE";

/// A command that runs the test `name` in a new process, where [`file_from_parent`] is `file`.
pub fn child_process(name: &str, file: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([name, "--exact", "--nocapture"]).env(CHILD_FILE, file);
    command
}

pub fn file_from_parent() -> Option<std::path::PathBuf> {
    std::env::var_os(CHILD_FILE).map(Into::into)
}

/// Runs `command` after the shell commands in `setup`, which can set its limits.
pub fn under_shell(setup: &str, command: &Command) -> std::process::Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh"]).arg(command.get_program());
    let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    shell.args(command.get_args()).envs(variables).output().unwrap()
}
