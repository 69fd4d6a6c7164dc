//! What can be wrong with a request to a schedule, and with a frame.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use thiserror::Error;

use super::Report;

/// Why a [`Schedule`](super::Schedule) refused a request. It is then unchanged.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum ScheduleError {
    /// A job cannot be added, or cannot be used in that way.
    #[error("the job `{job}`: {cause}")]
    #[non_exhaustive]
    BadJob {
        /// Its name.
        job: String,
        /// What is wrong, and the cure.
        cause: String,
    },
    /// The schedule has nothing of that name.
    #[error("there is no {kind} `{name}`{advice}")]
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
    #[error("the schedule already has a {kind} `{name}`")]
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

    pub(super) fn unknown(kind: &'static str, name: &str, advice: String) -> Self {
        Self::UnknownName { kind, name: name.to_owned(), advice }
    }

    pub(super) fn bad_job(job: &str, cause: impl fmt::Display) -> Self {
        Self::BadJob { job: job.to_owned(), cause: cause.to_string() }
    }
}

/// Jobs have failed in a frame. The frame still ran to its end, with every other job.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{}", Vec::from_iter(failures.iter().map(Failure::to_string)).join("\n"))]
#[non_exhaustive]
pub struct FrameError {
    /// At least one, in the serial order of their jobs.
    pub failures: Vec<Failure>,
    /// What the frame did.
    pub report: Report,
}

/// A run of a job that panicked or returned an error. What it had changed by then stays changed.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("the job `{job}` {}: {cause}", if *is_panic { "panicked" } else { "failed" })]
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
        let (cause, is_panic) = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => (result.err()?, false),
            Err(panic) => {
                let text = panic.downcast_ref().map(String::as_str);
                (text.or(panic.downcast_ref().copied()).unwrap_or("no message").to_owned(), true)
            }
        };
        Some(Self { job: job.to_owned(), cause, is_panic })
    }
}
