//! A task from a second crate, restored in a second process. CI runs this with LTO too.

use std::process::{Command, Output, Stdio};

fn save_then(loader: &str) -> Output {
    let mut saver =
        Command::new(env!("CARGO_BIN_EXE_saver")).stdout(Stdio::piped()).spawn().unwrap();
    let output = Command::new(loader).stdin(saver.stdout.take().unwrap()).output().unwrap();
    assert!(saver.wait().unwrap().success());
    output
}

#[test]
fn the_task_restores_in_a_program_that_never_names_it() {
    assert_eq!(save_then(env!("CARGO_BIN_EXE_loader")).stdout, b"42\n");
}

#[test]
fn a_program_that_never_names_its_crate_is_told_the_cure() {
    let output = save_then(env!("CARGO_BIN_EXE_unlinked_loader"));
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("`Count`") && message.contains("use that_crate as _;"), "{message}");
}
