//! Recording a schedule: the frames in which each job runs, its arguments and its failures.

use std::collections::BTreeMap;

use super::function::Queue;
use super::jobs::{Entry, JobKey};
use super::{Failure, Schedule};
use crate::save::Options;
use crate::save::show::Shown;
use crate::time::Nanos;
use crate::trace::{Ending, MarkKind, Part, Recorder, Span, SpanId, Style, Text, TrackWriter};

pub(super) struct Recording {
    pub(super) track: TrackWriter,
    /// A span lasts for as long as its job runs in every frame.
    spans: BTreeMap<JobKey, SpanId>,
}

/// Recording.
impl Schedule {
    /// Records this schedule from now on, on the track `name`: the frames in which each job runs,
    /// the arguments of one-time jobs, and each failure. Record its systems apart.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>) {
        self.stop_recording();
        let track = recorder.open(Part::Schedule, &name.into(), self.now);
        self.recording = Some(Recording { track, spans: BTreeMap::new() });
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        self.recording = None;
    }

    pub(super) fn record_frame(&mut self, failures: &[Failure]) {
        let Some(Recording { track, spans }) = &mut self.recording else { return };
        let mut before = std::mem::take(spans);
        for job in self.jobs.values().filter(|job| job.last_frame == self.frames) {
            let begin = || {
                let name = Text::from(job.name.clone());
                track.begin(Span { lane: name.clone(), depth: 0, name, detail: "".into() })
            };
            match before.remove(&job.key).unwrap_or_else(begin) {
                span if failures.iter().any(|it| it.job == job.name) => {
                    track.end(span, Ending::Failed)
                }
                span => _ = spans.insert(job.key, span),
            }
        }
        before.into_values().for_each(|span| track.end(span, Ending::Done));
    }
}

impl Recording {
    pub(super) fn failures(&self, failures: &[Failure]) {
        for failure in failures {
            self.track.mark(MarkKind::Failure, failure.job.clone(), failure.to_string());
        }
    }

    /// After a restore, a key may be another job's.
    pub(super) fn restored(&mut self, now: Nanos) {
        let spans = std::mem::take(&mut self.spans);
        spans.into_values().for_each(|span| self.track.end(span, Ending::Running));
        self.track.set_own_clock(now);
    }

    #[cold]
    pub(super) fn runs(&self, job: &Entry, queue: &Queue) {
        let runs = Shown::of_save((job.args.save)(queue, &Options::new().never_verify()));
        let runs = self.track.texts().text_of_save(runs, Style::Whole);
        let name = Text::from(job.name.clone());
        let detail = Text::join([name.clone(), " runs with ".into(), runs]);
        self.track.mark(MarkKind::Event(None), name, detail);
    }
}
