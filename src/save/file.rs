//! Reading a save from disk, and replacing one atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::error::SaveError;
use super::limits::Limits;

pub(super) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, SaveError> {
    let failed = |error| SaveError::io("reading the file failed", error);
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    limits.check_bytes(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe or a device states no size, and may never end.
    let most = (limits.max_bytes as u64).saturating_add(1);
    file.take(most).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

/// Writes a neighbour of `path`, syncs it, and renames it over `path`.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    let path =
        follow_links(path).map_err(|error| SaveError::io("following its link failed", error))?;
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        let error = io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file");
        return Err(SaveError::io("replacing the file failed", error));
    }

    let (temporary, file) = create_neighbour(&path)
        .map_err(|error| SaveError::io("creating a file in its folder failed", error))?;
    if let Some(old) = old {
        // Some file systems have no permissions, and the save matters more.
        let _ = file.set_permissions(old.permissions());
    }
    if let Err(error) = fill(file, bytes).and_then(|()| fs::rename(&temporary, &path)) {
        let _ = fs::remove_file(&temporary);
        return Err(SaveError::io("writing the file failed", error));
    }
    sync_folder(&path).map_err(|error| SaveError::io("syncing its folder failed", error))
}

/// The file that a symbolic link leads to. Unlike for `fs::canonicalize`, it need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    // As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        // A relative target starts from the link's folder, and an absolute one replaces it.
        path.pop();
        path.push(target);
    }
    Err(io::Error::new(io::ErrorKind::InvalidInput, "the links lead round in a circle"))
}

fn create_neighbour(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0_u64;
    loop {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{attempt}.tmp"));
        match File::create_new(&name) {
            // Another writer's, or left by one that was killed.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return created.map(|file| (name.into(), file)),
        }
    }
}

fn fill(mut file: File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)?;
    file.sync_all()
}

/// Makes the rename itself survive a power cut. Only Unix can open a folder to sync it.
fn sync_folder(path: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    match File::open(folder.unwrap_or(Path::new(".")))?.sync_all() {
        // Some network and FUSE file systems cannot sync a folder at all.
        Err(error)
            if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) =>
        {
            Ok(())
        }
        synced => synced,
    }
}
