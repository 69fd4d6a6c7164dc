//! A recording, in forms that people and their tools can read.

mod feed;
mod frames;
pub(crate) mod html;
mod log;
mod mermaid;
mod table;
mod timeline;
mod trace_events;

pub(crate) use feed::Feed;
pub use log::LogTail;
use timeline::Timelines;

use crate::Recorder;

/// Reading what has been recorded so far. These need the `inspect` feature, which is on by default.
///
/// What they write is for people and viewers, and its details may change in any release.
impl Recorder {
    /// The inspector: one HTML file that needs no server or network.
    pub fn to_html(&self) -> String {
        html::page(Some(&Feed::whole(self)))
    }

    /// Each track as text, with a line for each thing that happened.
    pub fn to_log(&self) -> String {
        self.tail_log().read()
    }

    /// A reader that gives the text of [`to_log`](Self::to_log) a piece at a time, as it grows.
    pub fn tail_log(&self) -> LogTail {
        LogTail::new(self.clone())
    }

    /// The Trace Event JSON that Perfetto opens, in game time.
    pub fn to_trace_events(&self) -> String {
        trace_events::write(&Timelines::of(self))
    }

    /// A Mermaid graph of the changes of state, each with its cause and how often it was seen.
    pub fn to_mermaid(&self) -> String {
        mermaid::write(&Timelines::of(self))
    }
}
