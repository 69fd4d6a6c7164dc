//! Going back: snapshots of the game, and playing on from one to the frame that is wanted.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use xxhash_rust::xxh64::xxh64;

use super::allowance::Allowance;
use super::inputs::{Input, Inputs};
use super::{Host, HostError};

/// Snapshots are at least so many frames apart, and further if they are slow to take.
const SHORTEST_GAP: u64 = 30;

pub(super) struct History {
    pub(super) budget: usize,
    /// Oldest first.
    snapshots: VecDeque<Snapshot>,
    pub(super) bytes: usize,
    /// Why there are no snapshots.
    pub(super) fault: Option<String>,
    /// The frame at which one was last taken or tried.
    latest: Option<u64>,
    allowance: Allowance<100>,
}

struct Snapshot {
    frame: u64,
    save: Vec<u8>,
    /// The digest that play had reached at this frame, if the host has then changed the game.
    arrival: Option<u64>,
    /// No save holds a forced outcome that waits for its task's turn.
    forces: Vec<Input>,
    /// The `dt` of the frames that follow, each with how many in a row have had it.
    steps: Vec<(Duration, u64)>,
}

impl Snapshot {
    fn size(&self) -> usize {
        self.save.capacity() + size_of_val(&*self.steps) + size_of::<Self>()
    }

    fn load(&self, host: &mut impl Host, inputs: &mut Inputs) -> Result<(), HostError> {
        host.load(&self.save)?;
        inputs.restore(host, &self.forces);
        expect_frame(host, self.frame, "`load` does not undo `save`")
    }

    fn steps(&self) -> impl Iterator<Item = Duration> {
        self.steps.iter().flat_map(|&(dt, count)| (0..count).map(move |_| dt))
    }
}

fn digest(save: &[u8]) -> u64 {
    xxh64(save, 0)
}

impl History {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            budget,
            snapshots: VecDeque::new(),
            bytes: 0,
            fault: None,
            latest: None,
            allowance: Allowance::default(),
        }
    }

    pub(super) fn earliest(&self) -> Option<u64> {
        self.snapshots.front().map(|snapshot| snapshot.frame)
    }

    pub(super) fn is_due(&self, frame: u64) -> bool {
        self.latest.is_none_or(|latest| frame >= latest + SHORTEST_GAP && self.allowance.is_free())
    }

    /// Keeps the game as it is now. `arrival` is its digest from before a change that the host has just made.
    pub(super) fn take(&mut self, host: &impl Host, inputs: &Inputs, mut arrival: Option<u64>) {
        let (start, frame) = (Instant::now(), host.clock().0);
        if let Some(old) = self.snapshots.pop_back_if(|last| last.frame == frame) {
            self.bytes -= old.size();
            arrival = Some(old.arrival.unwrap_or_else(|| digest(&old.save)));
        }
        let snapshot = self.save(host).and_then(|mut save| {
            save.shrink_to_fit();
            let (forces, budget) = (inputs.waiting(), self.budget);
            let snapshot = Snapshot { frame, save, arrival, forces, steps: Vec::new() };
            match snapshot.size() {
                size if size <= budget => Ok(snapshot),
                size => Err(format!("one save takes {size} bytes, and the budget is {budget}")),
            }
        });
        self.fault = snapshot.as_ref().err().cloned();
        match snapshot {
            Ok(snapshot) => {
                self.bytes += snapshot.size();
                self.snapshots.push_back(snapshot);
                self.keep_to_budget();
            }
            // Nothing could check the frames that follow the last one.
            Err(_) => self.clear(),
        }
        self.latest = Some(frame);
        self.allowance.spend_since(start);
    }

    pub(super) fn digest_now(&self, host: &impl Host) -> Option<u64> {
        self.save(host).ok().map(|save| digest(&save))
    }

    /// Notes that a frame is about to be played.
    pub(super) fn add_step(&mut self, dt: Duration) {
        let Some(Snapshot { steps, .. }) = self.snapshots.back_mut() else { return };
        match steps.last_mut() {
            Some((last, count)) if *last == dt => *count += 1,
            _ => {
                steps.push((dt, 1));
                self.bytes += size_of::<(Duration, u64)>();
                self.keep_to_budget();
            }
        }
    }

    pub(super) fn clear(&mut self) {
        (self.snapshots, self.bytes, self.latest) = (VecDeque::new(), 0, None);
    }

    /// Forgets what has followed `frame`.
    pub(super) fn cut_after(&mut self, frame: u64) {
        self.snapshots.retain(|snapshot| snapshot.frame <= frame);
        if let Some(last) = self.snapshots.back_mut() {
            let mut left = frame - last.frame;
            last.steps.retain_mut(|(_, count)| {
                *count = left.min(*count);
                left -= *count;
                *count > 0
            });
        }
        self.bytes = self.snapshots.iter().map(Snapshot::size).sum();
        self.latest = self.snapshots.back().map(|last| last.frame);
    }

    /// Says why the game cannot go to `frame`, if it cannot. `latest` is the last that has been played.
    pub(super) fn check(&self, frame: u64, latest: u64) -> Result<(), String> {
        match (&self.fault, self.earliest()) {
            (Some(fault), _) => Err(format!("it cannot rewind, because {fault}")),
            (_, Some(earliest)) if (earliest..=latest).contains(&frame) => Ok(()),
            (_, earliest) => Err(format!(
                "it can go only to the frames from {} to {latest}",
                earliest.unwrap_or(latest)
            )),
        }
    }

    /// Puts the game at `frame`, or failing that at the snapshot before it. It gives words for which.
    ///
    /// Digests are known only at snapshots. So it first plays right through to the next one: if that comes out the same,
    /// each frame on the way has.
    pub(super) fn go_to(
        &self,
        host: &mut impl Host,
        inputs: &mut Inputs,
        frame: u64,
    ) -> Result<String, HostError> {
        let position = self
            .snapshots
            .iter()
            .rposition(|it| it.frame <= frame)
            .ok_or("its snapshot has been dropped")?;
        let from = &self.snapshots[position];
        from.load(host, inputs)?;
        if digest(&host.save()?) != digest(&from.save) {
            return Err(format!(
                "frame {} has another digest once it is loaded, so `load` does not undo `save`",
                from.frame
            )
            .into());
        }
        if let Some(next) = self.snapshots.get(position + 1).filter(|_| from.frame < frame) {
            play(host, inputs, from, next.frame)?;
            let is_same =
                digest(&host.save()?) == next.arrival.unwrap_or_else(|| digest(&next.save));
            from.load(host, inputs)?;
            if !is_same {
                return Ok(format!(
                    "rewound to the snapshot at frame {}, because the frames after it now play otherwise. A data file has \
                     changed, or the game has an input that the debugger does not know of",
                    from.frame
                ));
            }
            play(host, inputs, from, frame)?;
        }
        Ok(format!("rewound to frame {frame}, and checked by digest"))
    }

    fn save(&self, host: &impl Host) -> Result<Vec<u8>, String> {
        if self.budget == 0 {
            return Err("its snapshots have a budget of 0".to_owned());
        }
        host.save().map_err(|error| error.to_string())
    }

    fn keep_to_budget(&mut self) {
        while self.bytes > self.budget
            && let Some(oldest) = self.snapshots.pop_front()
        {
            self.bytes -= oldest.size();
        }
    }
}

/// Plays a game that is at the snapshot `from` up to the frame `to`.
fn play(
    host: &mut impl Host,
    inputs: &mut Inputs,
    from: &Snapshot,
    to: u64,
) -> Result<(), HostError> {
    for (frame, dt) in (from.frame..to).zip(from.steps()) {
        inputs.give(host, frame);
        host.step(dt)?;
    }
    expect_frame(host, to, "`step` does not count one frame")
}

fn expect_frame(host: &impl Host, frame: u64, cause: &str) -> Result<(), HostError> {
    match host.clock().0 {
        shown if shown == frame => Ok(()),
        shown => Err(format!("`clock` gives frame {shown} for frame {frame}, so {cause}").into()),
    }
}
