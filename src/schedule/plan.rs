//! Printing what runs together, and why the rest does not.

use std::fmt::{self, Display};
use std::time::Duration;

use super::Schedule;
use super::jobs::{Borrow, Entry, Timing};
use super::pace::{Pace, Period};
use crate::registry::short_type_name;

/// An earlier job that a job must wait for, and the system that both borrow.
struct Conflict {
    earlier: usize,
    theirs: Borrow,
}

impl Schedule {
    /// The frame as text, for a frame in which every job is due.
    ///
    /// Each stage lists its jobs in numbered waves, and those of one wave can run together. A job
    /// names the jobs that it waits for, and the system that is the cause.
    pub fn plan(&self) -> impl Display {
        fmt::from_fn(|f| {
            let mut waves = Vec::new();
            for (position, job) in self.jobs.iter().enumerate() {
                let earlier = self.conflicts(position).into_iter().map(|it| it.earlier);
                let wave = |at: usize| {
                    if self.jobs[at].key.stage == job.key.stage { waves[at] } else { 1 }
                };
                waves.push(earlier.map(wave).max().unwrap_or(0) + 1);
            }
            for (stage, name) in self.stages().enumerate() {
                writeln!(f, "{name}")?;
                let jobs = (0..self.jobs.len()).filter(|&at| self.jobs[at].key.stage == stage);
                let mut jobs = Vec::from_iter(jobs);
                jobs.sort_by_key(|&at| waves[at]);
                jobs.into_iter().try_for_each(|at| self.write_job(f, at, waves[at]))?;
            }
            Ok(())
        })
    }

    /// For each system, the last job to write it, or for a writer the readers since.
    fn conflicts(&self, position: usize) -> Vec<Conflict> {
        let (job, mut found) = (&self.jobs[position], Vec::<Conflict>::new());
        for own in &job.wiring.borrows {
            let running = self.jobs[..position].iter().enumerate().rev();
            let running = running.filter(|(_, other)| other.end > job.key.stage);
            let users = running.filter_map(|(earlier, other)| {
                let theirs = other.wiring.borrows.iter().find(|it| it.system == own.system);
                Some(Conflict { earlier, theirs: *theirs? })
            });
            let mut users = users.filter(|it| own.is_write || it.theirs.is_write).peekable();
            let readers =
                Vec::from_iter(std::iter::from_fn(|| users.next_if(|it| !it.theirs.is_write)));
            let writer = users.next().filter(|_| readers.is_empty());
            found.extend(readers.into_iter().chain(writer));
        }
        found.sort_by_key(|it| (it.earlier, !it.theirs.is_write));
        found.dedup_by_key(|it| it.earlier);
        found
    }

    fn write_job(&self, f: &mut fmt::Formatter<'_>, position: usize, wave: usize) -> fmt::Result {
        let job = &self.jobs[position];
        let system = |borrow: &Borrow| short_type_name(self.systems.kinds[borrow.system].rust_name);
        let mut facts = Vec::new();
        for (verb, is_write) in [("writes", true), ("reads", false)] {
            let borrows = job.wiring.borrows.iter().filter(|it| it.is_write == is_write);
            let names = Vec::from_iter(borrows.map(system)).join(", ");
            facts.extend((!names.is_empty()).then(|| format!("{verb} {names}")));
        }
        facts.extend(timing(job));
        if job.end > job.key.stage + 1 {
            facts.push(format!("until {}", self.stages[job.end]));
        }
        facts.extend(job.is_paused.then(|| "paused".to_owned()));
        let colon = if facts.is_empty() { "" } else { ": " };
        writeln!(f, "  {wave}. {}{colon}{}", job.name, facts.join("; "))?;
        for Conflict { earlier, theirs } in self.conflicts(position) {
            let verb = if theirs.is_write { "writes" } else { "reads" };
            writeln!(
                f,
                "       after {}, which {verb} {}",
                self.jobs[earlier].name,
                system(&theirs)
            )?;
        }
        Ok(())
    }
}

fn timing(job: &Entry) -> Option<String> {
    let Timing::Recurring(Pace { period, most_runs }, _) = job.timing else {
        return Some("when dispatched".to_owned());
    };
    let catching_up = most_runs.map(|most| format!(", up to {most} times")).unwrap_or_default();
    match period {
        Period::Frames(1) => None,
        Period::Frames(frames) => Some(format!("every {frames} frames")),
        Period::Time(time) => Some(format!("every {:?}{catching_up}", Duration::from(time))),
    }
}
