//! A task from a second crate, in a static library that C links and in a plugin.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Cargo puts the libraries of this package's dependencies beside this test.
fn built(library: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(library)
}

/// Hands the program a save that holds the task.
fn load_in(program: &mut Command) -> Output {
    let piped = program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let save = linking_base::save_running(linking_tasks::Count(40)).unwrap();
    child.stdin.take().unwrap().write_all(&save).unwrap();
    child.wait_with_output().unwrap()
}

fn c_program(name: &str, before: &[&str], library: &str, after: &[&str]) -> Command {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut cc = Command::new("cc");
    cc.arg("main.c").args(before).arg(built(library)).args(after);
    cc.args(["-Wl,--gc-sections", "-lpthread", "-ldl", "-lm", "-o"]).arg(&program);
    assert!(cc.status().unwrap().success());
    Command::new(program)
}

#[track_caller]
fn assert_restores(program: &mut Command) {
    let output = load_in(program);
    assert_eq!(output.stdout, b"42\n", "{}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn assert_is_told(program: &mut Command, cure: &str) {
    let message = String::from_utf8(load_in(program).stderr).unwrap();
    assert!(message.contains("`Count`") && message.contains(cure), "{message}");
}

#[test]
fn a_c_program_that_links_only_what_it_calls_is_told_the_cure() {
    assert_is_told(&mut c_program("partial", &[], "liblinking_library.a", &[]), "--whole-archive");
}

#[test]
fn a_c_program_that_links_the_whole_archive_restores_the_task() {
    let (before, after) = (["-Wl,--whole-archive"], ["-Wl,--no-whole-archive"]);
    assert_restores(&mut c_program("whole", &before, "liblinking_library.a", &after));
}

#[test]
fn a_c_program_that_links_a_cdylib_restores_the_task() {
    assert_restores(&mut c_program("dynamic", &[], "liblinking_library.so", &[]));
}

#[test]
fn a_host_whose_plugin_has_its_own_registry_is_told_the_cure() {
    let mut host = Command::new(env!("CARGO_BIN_EXE_host"));
    assert_is_told(host.arg(built("liblinking_library.so")), "`dylib`");
}

#[test]
fn a_host_that_shares_a_dylib_with_its_plugin_restores_the_plugins_task() {
    let mut host = Command::new(env!("CARGO_BIN_EXE_sharing_host"));
    assert_restores(host.arg(built("liblinking_plugin.so")));
}
