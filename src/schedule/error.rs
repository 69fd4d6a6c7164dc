//! What can be wrong with a request to a schedule, and with a frame.

use std::error::Error;
use std::fmt;

use super::Report;

/// Why a [`Schedule`](super::Schedule) refused a request. It is then unchanged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScheduleError {
    /// A job cannot be added, or cannot be used in that way.
    #[non_exhaustive]
    BadJob {
        /// Its name.
        job: String,
        /// What is wrong, and the cure.
        cause: String,
    },
    /// The schedule has nothing of that name.
    #[non_exhaustive]
    UnknownName {
        /// `"job"`, `"event"` or `"system"`.
        kind: &'static str,
        /// The name that was asked for.
        name: String,
        /// What follows it in the message: the nearest names, or the cure. It is for people, and
        /// its wording may change.
        advice: String,
    },
    /// The schedule already has something of that name.
    #[non_exhaustive]
    DuplicateName {
        /// What it is, such as `"job"` or `"stage"`.
        kind: &'static str,
        /// The name, or a system's type.
        name: String,
    },
}

impl ScheduleError {
    pub(super) fn duplicate(kind: &'static str, name: &str) -> Self {
        Self::DuplicateName { kind, name: name.to_owned() }
    }

    pub(super) fn bad_job(job: &str, cause: impl fmt::Display) -> Self {
        Self::BadJob { job: job.to_owned(), cause: cause.to_string() }
    }
}

impl fmt::Display for ScheduleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadJob { job, cause } => write!(f, "the job `{job}`: {cause}"),
            Self::UnknownName { kind, name, advice } => {
                write!(f, "there is no {kind} `{name}`{advice}")
            }
            Self::DuplicateName { kind, name } => {
                write!(f, "the schedule already has a {kind} `{name}`")
            }
        }
    }
}

impl Error for ScheduleError {}

/// Jobs have failed in a frame. The frame still ran to its end, with every other job.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameError {
    /// At least one, in the serial order of their jobs.
    pub failures: Vec<Failure>,
    /// What the frame did.
    pub report: Report,
}

/// A run of a job that panicked or returned an error. What it had changed by then stays changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The job's name, or `free` and the name of a store for a panic in freeing its entities.
    pub job: String,
    /// The panic's message, or the error's.
    pub cause: String,
    /// Whether it panicked.
    pub is_panic: bool,
}

impl Failure {
    pub(super) fn of_panic(job: &str, work: impl FnOnce()) -> Option<Self> {
        Self::of(job, || {
            work();
            Ok(())
        })
    }

    /// Runs `work`, and says how it failed, if it did.
    #[inline]
    pub(super) fn of(job: &str, work: impl FnOnce() -> Result<(), String>) -> Option<Self> {
        let (cause, is_panic) = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
            Ok(result) => (result.err()?, false),
            Err(panic) => {
                let text = panic.downcast_ref().map(String::as_str);
                (text.or(panic.downcast_ref().copied()).unwrap_or("no message").to_owned(), true)
            }
        };
        Some(Self { job: job.to_owned(), cause, is_panic })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_panic { "panicked" } else { "failed" };
        write!(f, "the job `{}` {verb}: {}", self.job, self.cause)
    }
}

impl Error for Failure {}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.failures.iter().map(Failure::to_string)).join("\n"))
    }
}

impl Error for FrameError {}
