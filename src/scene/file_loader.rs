//! A loader that reads files on a background thread.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::task::Poll;
use std::{fmt, fs, io, thread};

use super::Loader;

type Contents = Result<Vec<u8>, String>;

/// A [`Loader`] whose assets are the files under one folder, read whole on a background thread.
///
/// An asset's name is its relative path, which cannot lead out of the folder with `..`.
pub struct FileLoader {
    requests: Sender<String>,
    /// In a mutex only so that the loader is `Sync`.
    replies: Mutex<Receiver<(String, Contents)>>,
    /// `None` while it is being read.
    files: HashMap<String, Option<Contents>>,
}

impl FileLoader {
    /// Starts the thread, which ends when this is dropped.
    pub fn new(folder: impl Into<PathBuf>) -> io::Result<Self> {
        let folder = folder.into();
        let (requests, wanted) = channel::<String>();
        let (reply, replies) = channel();
        thread::Builder::new().name("npc-mind assets".into()).spawn(move || {
            wanted.into_iter().try_for_each(|asset| {
                let contents = read(&folder, &asset);
                reply.send((asset, contents))
            })
        })?;
        Ok(Self { requests, replies: Mutex::new(replies), files: HashMap::new() })
    }

    /// The bytes of an asset that has loaded.
    pub fn get(&self, asset: &str) -> Option<&[u8]> {
        self.files.get(asset)?.as_ref()?.as_deref().ok()
    }

    /// Takes the bytes of an asset that has loaded. It is read again if it is asked for again.
    pub fn take(&mut self, asset: &str) -> Option<Vec<u8>> {
        self.get(asset)?;
        self.files.remove(asset)??.ok()
    }
}

fn read(folder: &Path, asset: &str) -> Contents {
    // A save can name any asset, and saves come from anywhere.
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(asset).components().all(stays_inside) {
        return Err(format!("its path leads out of {}", folder.display()));
    }
    let path = folder.join(asset);
    fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))
}

impl Loader for FileLoader {
    fn load(&mut self, asset: &str) -> Poll<Result<(), Box<dyn Error + Send + Sync>>> {
        let replies = self.replies.get_mut().unwrap_or_else(PoisonError::into_inner).try_iter();
        self.files.extend(replies.map(|(asset, contents)| (asset, Some(contents))));
        match self.files.get(asset) {
            Some(None) => Poll::Pending,
            Some(Some(Ok(_))) => Poll::Ready(Ok(())),
            Some(Some(Err(cause))) => {
                // Forgotten, so that it can be tried again.
                let failure = Poll::Ready(Err(cause.as_str().into()));
                self.files.remove(asset);
                failure
            }
            None if self.requests.send(asset.to_owned()).is_err() => {
                Poll::Ready(Err("the loader's thread has ended".into()))
            }
            None => {
                self.files.insert(asset.to_owned(), None);
                Poll::Pending
            }
        }
    }
}

impl fmt::Debug for FileLoader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileLoader").field("files", &self.files.len()).finish_non_exhaustive()
    }
}
