//! Response curves. They use only the four basic operations, which round alike on every platform.

use serde::{Deserialize, Serialize};

/// Maps a measure, such as a distance or hunger, to a score.
///
/// Those with `from` and `to` give 0 at `from` and 1 at `to`, and stay there beyond them. `from`
/// may be the larger, for a falling curve. If the two are equal, the curve is a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described together")]
pub enum Curve {
    /// A straight line.
    Linear { from: f32, to: f32 },
    /// The straight line raised to `exponent`: slow at first, then steep.
    Power { from: f32, to: f32, exponent: u8 },
    /// An S: slow at both ends.
    Smooth { from: f32, to: f32 },
    /// 0 below `at`, and 1 from there on.
    Step { at: f32 },
    /// Straight lines between points of measure and score, in any order. It is level beyond the
    /// ends, and 0 if there are none.
    Points(Vec<(f32, f32)>),
}

impl Curve {
    /// The score for `measure`. Where that would not be a number, it is 0.
    pub fn at(&self, measure: f32) -> f32 {
        let score = match *self {
            _ if measure.is_nan() => 0.0,
            Self::Linear { from, to } => ramp(from, to, measure),
            Self::Power { from, to, exponent } => {
                std::iter::repeat_n(ramp(from, to, measure), exponent.into()).product()
            }
            Self::Smooth { from, to } => {
                let part = ramp(from, to, measure);
                part * part * (3.0 - 2.0 * part)
            }
            Self::Step { at } => ramp(at, at, measure),
            Self::Points(ref points) => between(points, measure),
        };
        if score.is_nan() { 0.0 } else { score }
    }
}

fn ramp(from: f32, to: f32, measure: f32) -> f32 {
    if from == to {
        return f32::from(measure >= to);
    }
    ((measure - from) / (to - from)).clamp(0.0, 1.0)
}

fn between(points: &[(f32, f32)], measure: f32) -> f32 {
    let by_measure = |a: &&(f32, f32), b: &&(f32, f32)| a.0.total_cmp(&b.0);
    let below = points.iter().filter(|point| point.0 <= measure).max_by(by_measure);
    let above = points.iter().filter(|point| point.0 > measure).min_by(by_measure);
    match (below, above) {
        (Some(a), Some(b)) => a.1 + (b.1 - a.1) * ramp(a.0, b.0, measure),
        (Some(end), None) | (None, Some(end)) => end.1,
        (None, None) => 0.0,
    }
}
