//! The secret in the debugger's address.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::sync::Mutex;

use crate::trace::lock;

/// It is kept in a file beside the program, so that an open page can reach the game again after a restart. Where that
/// cannot be written, each run has its own.
pub(super) fn token() -> io::Result<String> {
    static TOKEN: Mutex<Option<String>> = Mutex::new(None);
    let mut token = lock(&TOKEN);
    if let Some(token) = &*token {
        return Ok(token.clone());
    }
    let path = std::env::current_exe().map(|program| program.with_extension("debugger-token"));
    let kept = path.as_ref().ok().and_then(|path| fs::read_to_string(path).ok());
    if let Some(kept) =
        kept.filter(|it| it.len() == 32 && it.bytes().all(|it| it.is_ascii_hexdigit()))
    {
        return Ok(token.insert(kept).clone());
    }
    let new = format!("{:016x}{:016x}", random()?, random()?);
    let mut file = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    let written = path.and_then(|path| {
        file.write(true).create(true).truncate(true).open(path)?.write_all(new.as_bytes())
    });
    if let Err(error) = written {
        log::warn!(
            "the debugger's address will change at the next start, because its token cannot be kept: {error}"
        );
    }
    Ok(token.insert(new).clone())
}

pub(super) fn random() -> io::Result<u64> {
    getrandom::u64().map_err(|error| io::Error::other(error.to_string()))
}

/// It takes as long wherever they differ.
pub(super) fn matches(given: &str, token: &str) -> bool {
    given.len() == token.len()
        && given.bytes().zip(token.bytes()).fold(0, |differs, (a, b)| differs | (a ^ b)) == 0
}
