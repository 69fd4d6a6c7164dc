//! Bindings, expressions and variables, as an agent runs them.
//!
//! `expand/` has checked all of this on loading, and has spelt each name so that its meaning is plain with no context.

mod bound;
mod declare;
mod expression;
mod owner;
mod pick;
mod scalar;
mod set;
pub(super) mod syntax;
mod template;
mod wait;

pub(super) use bound::bind_state;
pub(super) use declare::Declarations;
pub(super) use owner::OwnerValue;
pub(super) use scalar::{Function, Operator, Scalar};
pub(super) use template::{from_code, hole, to_datum, to_text};

use super::DataGame;
use crate::Registry;

pub(super) const BOUND: &str = "npc_mind::Bound";
pub(super) const DECLARE: &str = "npc_mind::Declare";
pub(super) const EXPRESSION: &str = "npc_mind::Expression";
pub(super) const FOR_EACH: &str = "npc_mind::ForEach";
pub(super) const SCOPE: &str = "npc_mind::Scope";
pub(super) const SET: &str = "npc_mind::Set";
pub(super) const WAIT_FOR_MATCH: &str = "npc_mind::WaitForMatch";

pub(super) fn register<G: DataGame>(registry: &mut Registry<G>) {
    bound::register(registry);
    registry.add_condition::<expression::Expression<G>>().add_scorer::<expression::Expression<G>>();
    registry
        .add_task::<declare::Declare<G>>()
        .add_task::<set::Set<G>>()
        .add_task::<wait::WaitForMatch<G>>();
}
