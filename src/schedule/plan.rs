//! Printing what runs together, and why the rest does not.

use std::fmt::{self, Display};
use std::time::Duration;

use super::Schedule;
use super::jobs::{Borrow, Entry, Timing};
use super::pace::Pace;
use super::systems::Systems;
use crate::names::short_type_name;

/// An earlier job that a job must wait for, and the system that both borrow.
struct Conflict {
    earlier: usize,
    theirs: Borrow,
}

/// A job's place in the plan.
struct Step {
    wave: usize,
    conflicts: Vec<Conflict>,
    /// The stage before which it is sure to be over, and the job that brings that forward.
    end: usize,
    hurried_by: Option<usize>,
}

impl Schedule {
    /// The frame as text, for a frame in which every job is due.
    ///
    /// Each stage lists its jobs in numbered waves, and those of one wave can run together. A job
    /// names the jobs that it waits for, and the system that is the cause.
    pub fn plan(&self) -> impl Display {
        fmt::from_fn(|f| {
            let jobs = self.jobs.values().collect();
            Plan { jobs, stages: &self.stages, systems: &self.systems }.write(f)
        })
    }
}

/// A schedule whose jobs are numbered, in the serial order.
struct Plan<'a> {
    jobs: Vec<&'a Entry>,
    stages: &'a [String],
    systems: &'a Systems,
}

impl Plan<'_> {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.steps();
        for (stage, name) in self.stages.iter().enumerate() {
            writeln!(f, "{name}")?;
            let jobs = (0..self.jobs.len()).filter(|&at| self.jobs[at].key.stage == stage);
            let mut jobs = Vec::from_iter(jobs);
            jobs.sort_by_key(|&at| steps[at].wave);
            jobs.into_iter().try_for_each(|at| self.write_job(f, self.jobs[at], &steps[at]))?;
        }
        Ok(())
    }

    fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for (position, job) in self.jobs.iter().enumerate() {
            let conflicts = self.conflicts(job, &steps);
            let mut awaited = Vec::from_iter(conflicts.iter().map(|it| it.earlier));
            let wave = |&at: &usize| {
                if self.jobs[at].key.stage == job.key.stage { steps[at].wave } else { 1 }
            };
            let wave = awaited.iter().map(wave).max().unwrap_or(0) + 1;
            while let Some(step) = awaited.pop().map(|at| &mut steps[at]) {
                if step.end > job.end {
                    (step.end, step.hurried_by) = (job.end, Some(position));
                    awaited.extend(step.conflicts.iter().map(|it| it.earlier));
                }
            }
            steps.push(Step { wave, conflicts, end: job.end, hurried_by: None });
        }
        steps
    }

    /// For each system, the last job to write it, or for a writer the readers since.
    fn conflicts(&self, job: &Entry, before: &[Step]) -> Vec<Conflict> {
        let mut found = Vec::<Conflict>::new();
        for own in &job.wiring.borrows {
            let running = self.jobs[..before.len()].iter().enumerate().rev();
            let running = running.filter(|&(at, _)| before[at].end > job.key.stage);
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

    fn write_job(&self, f: &mut fmt::Formatter<'_>, job: &Entry, step: &Step) -> fmt::Result {
        let system = |borrow: &Borrow| short_type_name(self.systems.kinds[borrow.system].rust_name);
        let mut facts = Vec::new();
        for (verb, is_write) in [("writes", true), ("reads", false)] {
            let borrows = job.wiring.borrows.iter().filter(|it| it.is_write == is_write);
            let names = Vec::from_iter(borrows.map(system)).join(", ");
            facts.extend((!names.is_empty()).then(|| format!("{verb} {names}")));
        }
        facts.extend(timing(job));
        if job.end > job.key.stage + 1 {
            facts.push(format!(
                "until {}",
                self.stages.get(job.end).map_or("the frame ends", String::as_str)
            ));
        }
        facts.extend(job.is_paused.then(|| "paused".to_owned()));
        let colon = if facts.is_empty() { "" } else { ": " };
        writeln!(f, "  {}. {}{colon}{}", step.wave, job.name, facts.join("; "))?;
        for &Conflict { earlier, theirs } in &step.conflicts {
            let verb = if theirs.is_write { "writes" } else { "reads" };
            writeln!(
                f,
                "       after {}, which {verb} {}",
                self.jobs[earlier].name,
                system(&theirs)
            )?;
        }
        if let Some((waiter, stage)) = step.hurried_by.zip(self.stages.get(step.end)) {
            writeln!(f, "       holds up {stage}, as {} waits for it", self.jobs[waiter].name)?;
        }
        Ok(())
    }
}

fn timing(job: &Entry) -> Option<String> {
    match job.timing {
        Timing::OneTime => Some("when dispatched".to_owned()),
        Timing::Recurring(Pace::Frames(frames), _) => {
            (frames.get() > 1).then(|| format!("every {frames} frames"))
        }
        Timing::Recurring(Pace::Time { period, most_runs }, _) => {
            let most = most_runs.map(|most| format!(", up to {most} times")).unwrap_or_default();
            Some(format!("every {:?}{most}", Duration::from_nanos(period.get())))
        }
    }
}
