//! What a crowd can refuse.

use std::error::Error;
use std::fmt;

use crate::Address;
use crate::time::Scale;

/// Why a [`Crowd`](super::Crowd) refused a request. The crowd is then unchanged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CrowdError {
    /// The agent has left this crowd, or was never in it.
    NoSuchAgent(Address),
    /// A time scale was negative, over 4,000 or not a number.
    BadTimeScale(f32),
}

impl fmt::Display for CrowdError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchAgent(id) => {
                write!(f, "the crowd has no agent {id}: it has left, or was never in this crowd")
            }
            Self::BadTimeScale(scale) => {
                write!(f, "a time scale is from 0 to {}, not {scale}", Scale::MAX)
            }
        }
    }
}

impl Error for CrowdError {}
