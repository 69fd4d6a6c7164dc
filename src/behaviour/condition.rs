//! Yes-or-no questions about an agent, and their logic.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Facts;
use super::parts::ready_made;
use super::question::question_kind;
use crate::save::Record;
use crate::{Game, Registry};

/// A yes-or-no question about an agent. Its fields are its parameters.
///
/// ```
/// use npc_mind::behaviour::{Condition, Facts};
/// # use npc_mind::{prelude::*, register_condition};
/// # use serde::{Deserialize, Serialize};
/// # struct Guard { hp: u32 }
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = Guard; type Memory = (); type Event = (); }
///
/// #[derive(Serialize, Deserialize)]
/// struct Hurt { below: u32 }
/// register_condition!(Castle, Hurt);
///
/// impl Condition<Castle> for Hurt {
///     fn holds(&self, facts: &Facts<Castle>) -> bool {
///         facts.owner.hp < self.below
///     }
/// }
/// ```
pub trait Condition<G: Game>: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The answer now.
    fn holds(&self, facts: &Facts<G>) -> bool;
}

question_kind!(
    "condition", Condition::holds -> bool, RegisteredCondition, BoxedCondition,
    add_condition, condition_names,
    unregistered = "add a line like this beside the type, with your own game and type: `register_condition!(MyGame, MyCondition);`",
    stand_in = Any::new()
);

ready_made! {
    /// Holds when its condition does not.
    RegisteredCondition Not {
        condition: BoxedCondition<G>,
    }
}

impl<G: Game> Not<G> {
    /// The opposite of `condition`.
    pub fn new(condition: impl RegisteredCondition<G>) -> Self {
        Self { condition: BoxedCondition::new(condition) }
    }
}

impl<G: Game> Condition<G> for Not<G> {
    fn holds(&self, facts: &Facts<G>) -> bool {
        !self.condition.holds(facts)
    }
}

macro_rules! logic {
    ($(#[$doc:meta])* $name:ident, $join:ident, $fold:ident) => {
        ready_made! {
            $(#[$doc])*
            RegisteredCondition $name {
                conditions: Vec<BoxedCondition<G>>,
            }
        }

        impl<G: Game> $name<G> {
            /// One with no conditions yet.
            pub fn new() -> Self {
                Self { conditions: Vec::new() }
            }

            /// Adds a condition. They are asked in order, until one settles the answer.
            #[must_use]
            pub fn $join(mut self, condition: impl RegisteredCondition<G>) -> Self {
                self.conditions.push(BoxedCondition::new(condition));
                self
            }
        }

        impl<G: Game> Default for $name<G> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<G: Game> Condition<G> for $name<G> {
            fn holds(&self, facts: &Facts<G>) -> bool {
                self.conditions.iter().$fold(|condition| condition.holds(facts))
            }
        }
    };
}

logic! {
    /// Holds when each of its conditions does, and so always if it has none.
    All, and, all
}
logic! {
    /// Holds when one of its conditions does, and so never if it has none.
    Any, or, any
}
