//! Printing what runs together, and why the rest does not.

use std::fmt::{self, Display};
use std::time::Duration;

use super::Schedule;
use super::job::Pace;
use super::jobs::{Borrow, Entry};
use crate::names::short_type_name;

/// A job's place in the plan. Steps are numbered in the serial order.
struct Step<'a> {
    job: &'a Entry,
    wave: usize,
    /// The steps that it waits for, each with its borrow of a system that this job borrows too.
    awaits: Vec<(usize, Borrow)>,
    /// The stage before which it is sure to be over, and the job that brings that forward.
    end: usize,
    hurried_by: Option<&'a Entry>,
}

/// The last step to write a system, and those that have read it since.
#[derive(Clone, Default)]
struct Users {
    writer: Option<(usize, Borrow)>,
    readers: Vec<(usize, Borrow)>,
}

impl Schedule {
    /// The frame as text, for a frame in which every job is due.
    ///
    /// Each stage lists its jobs in numbered waves, and those of one wave can run together. A job
    /// names the jobs that it waits for, and the system that is the cause.
    pub fn plan(&self) -> impl Display {
        fmt::from_fn(|f| {
            let steps = self.steps();
            for (stage, name) in self.stages.iter().enumerate() {
                writeln!(f, "{name}")?;
                let mut own = Vec::from_iter(steps.iter().filter(|it| it.job.key.stage == stage));
                own.sort_by_key(|step| step.wave);
                own.into_iter().try_for_each(|step| self.write_step(f, step, &steps))?;
            }
            Ok(())
        })
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let mut steps: Vec<Step<'_>> = Vec::new();
        let mut users = vec![Users::default(); self.systems.len()];
        for job in self.jobs.values() {
            let mut awaits = Vec::new();
            for &borrow in &job.wiring.borrows {
                let Users { writer, readers } = &mut users[borrow.system];
                if borrow.is_write {
                    awaits.extend(writer.filter(|_| readers.is_empty()));
                    awaits.append(readers);
                    *writer = Some((steps.len(), borrow));
                } else {
                    awaits.extend(*writer);
                    readers.push((steps.len(), borrow));
                }
            }
            awaits.retain(|&(at, _)| steps[at].end > job.key.stage);
            awaits.sort_by_key(|&(at, theirs)| (at, !theirs.is_write));
            awaits.dedup_by_key(|&mut (at, _)| at);

            let wave = |it: &Step<'_>| if it.job.key.stage == job.key.stage { it.wave } else { 1 };
            let wave = awaits.iter().map(|&(at, _)| wave(&steps[at])).max().unwrap_or(0) + 1;
            let mut left = awaits.clone();
            while let Some(step) = left.pop().map(|(at, _)| &mut steps[at]) {
                if step.end > job.end {
                    (step.end, step.hurried_by) = (job.end, Some(job));
                    left.extend(&step.awaits);
                }
            }
            steps.push(Step { job, wave, awaits, end: job.end, hurried_by: None });
        }
        steps
    }

    fn write_step(&self, f: &mut fmt::Formatter, step: &Step, steps: &[Step]) -> fmt::Result {
        let job = step.job;
        let system = |borrow: &Borrow| short_type_name(self.systems[borrow.system].rust_name);
        let mut facts = Vec::new();
        for (verb, is_write) in [("writes", true), ("reads", false)] {
            let borrows = job.wiring.borrows.iter().filter(|it| it.is_write == is_write);
            let names = Vec::from_iter(borrows.map(system)).join(", ");
            facts.extend((!names.is_empty()).then(|| format!("{verb} {names}")));
        }
        facts.extend(timing(job));
        if job.end > job.key.stage + 1 {
            let end = self.stages.get(job.end).map_or("the frame ends", String::as_str);
            facts.push(format!("until {end}"));
        }
        facts.extend(job.is_paused.then(|| "paused".to_owned()));
        let colon = if facts.is_empty() { "" } else { ": " };
        writeln!(f, "  {}. {}{colon}{}", step.wave, job.name, facts.join("; "))?;
        for (at, theirs) in &step.awaits {
            let verb = if theirs.is_write { "writes" } else { "reads" };
            writeln!(f, "       after {}, which {verb} {}", steps[*at].job.name, system(theirs))?;
        }
        if let Some((waiter, stage)) = step.hurried_by.zip(self.stages.get(step.end)) {
            writeln!(f, "       holds up {stage}, as {} waits for it", waiter.name)?;
        }
        Ok(())
    }
}

fn timing(job: &Entry) -> Option<String> {
    match job.pace {
        None => Some("when dispatched".to_owned()),
        Some(Pace::Frames(frames)) => (frames.get() > 1).then(|| format!("every {frames} frames")),
        Some(Pace::Time { period, most_runs }) => {
            let most = most_runs.map(|most| format!(", up to {most} times")).unwrap_or_default();
            Some(format!("every {:?}{most}", Duration::from_nanos(period.get())))
        }
    }
}
