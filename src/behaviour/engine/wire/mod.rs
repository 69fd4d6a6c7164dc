//! The saved form of a composite by itself, which is also its form in data files.
//!
//! Every kind is a struct of some of the same fields, so one table and one visitor serve them all.
//! A derived struct for each kind would put some sixty functions into every game's binary.
//!
//! A field that starts with `_` is progress, which data files cannot set.

#![expect(clippy::vec_box, reason = "a `Loaded` is large, and is read by recursion")]

mod read;
mod share;
mod write;

use serde::{Deserialize, Serialize};

use crate::behaviour::engine::{Kind, State, StepId};
use crate::mind::SavedChild;
use crate::save::{self, AnyRecord};

pub(super) use read::{deserialize, load};
pub(super) use write::serialize;

type Names = &'static [&'static str];
type AnyCondition<'a> = AnyRecord<'a, { save::Kind::Condition as usize }>;
type AnyScorer<'a> = AnyRecord<'a, { save::Kind::Scorer as usize }>;

/// A struct's name and fields.
#[derive(Clone, Copy)]
struct Form {
    name: &'static str,
    fields: Names,
    /// The first so many must be given.
    required: usize,
    /// The first so many are those of 0.1.0. A composite that needs no others writes only these.
    first_form: usize,
}

impl Kind {
    fn form(self) -> Form {
        let (fields, required, first_form): (Names, _, _) = match self {
            Self::Sequence | Self::Fallback => (
                &["tasks", "reactive", "_position", "_running", "shuffled", "place", "_progress"],
                1,
                4,
            ),
            Self::Repeat => (&["task", "times", "_ended", "_running", "up_to", "_progress"], 1, 4),
            Self::Retry => {
                (&["task", "times", "_ended", "_running", "up_to", "recovery", "_progress"], 1, 4)
            }
            Self::Utility => (
                &[
                    "options",
                    "inertia",
                    "commitment",
                    "_chosen",
                    "_chosen_at",
                    "_running",
                    "ban",
                    "otherwise",
                    "rescore_every",
                    "rescore_on",
                    "_progress",
                ],
                1,
                6,
            ),
            Self::Parallel => (&["rule", "tasks", "_running", "_progress"], 2, 3),
            Self::RandomChoice => (&["options", "_running"], 1, 2),
            Self::If => (&["condition", "then", "otherwise", "_running"], 2, 4),
            Self::While => (&["condition", "task", "_running", "_progress"], 2, 3),
            Self::Check => (&["condition"], 1, 1),
            Self::Invert => (&["task"], 1, 1),
            Self::Force => (&["outcome", "task"], 2, 2),
            Self::Timeout => (&["time", "task"], 2, 2),
            Self::Cooldown => (&["name", "time", "task"], 3, 3),
            Self::Priority => (&["options", "otherwise", "_progress"], 1, 0),
            Self::Switch => (&["on", "cases", "otherwise", "reactive", "_progress"], 2, 0),
            Self::RoundRobin => (&["name", "tasks", "_progress"], 2, 0),
            Self::Once | Self::Label => (&["name", "task", "_progress"], 2, 0),
            Self::Finally => (&["task", "clean_up", "_progress"], 2, 0),
            Self::Locked
            | Self::Interruptible
            | Self::RestartIfSuspended
            | Self::FailIfSuspended => (&["task", "_progress"], 1, 0),
            Self::WindDown => (&["task", "before_stopping", "_progress"], 2, 0),
            Self::Scope => (&["name", "task", "declare", "_progress"], 2, 0),
            Self::ForEach => (&["task", "declare", "_progress"], 1, 0),
            Self::ClearCooldown => (&["name"], 1, 0),
        };
        Form { name: self.short_name(), fields, required, first_form }
    }

    /// The form of one of its `options` or `cases`.
    fn option_form(self) -> Form {
        let (name, fields, required, first_form): (_, Names, _, _) = match self {
            Self::RandomChoice => ("Weighted", &["task", "weight"], 1, 2),
            Self::Utility => ("Scored", &["score", "task", "name"], 2, 2),
            Self::Priority => ("Guarded", &["task", "when", "name"], 1, 0),
            _ => ("Case", &["is", "task"], 2, 0),
        };
        Form { name, fields, required, first_form }
    }

    /// Whether, by itself, it runs its one task in place and not a copy. It then saves that once.
    pub(in crate::behaviour::engine) fn keeps_child(self) -> bool {
        matches!(self, Self::Invert | Self::Force | Self::Timeout | Self::Cooldown)
    }
}

/// Any progress at all, for where the fields of 0.1.0 do not reach.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "")]
struct Progress<'a> {
    steps: Vec<(StepId, State)>,
    tasks: Vec<SavedChild<'a>>,
}
