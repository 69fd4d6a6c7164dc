//! The compiler knows no game here, or only half of a type. Each hint must still be valid code.

use npc_mind::behaviour::{BoxedCondition, BoxedScorer};
use npc_mind::scene::Blueprint;
use npc_mind::trigger::BoxedAction;
use npc_mind::{BoxedState, BoxedTask, Game, Registry};

struct Low;

struct Carry<T>(Option<T>);

mod inside {
    pub struct Door;
}

mod outside {
    pub struct Door;
}

fn generic<G: Game>(registry: &mut Registry<G>) {
    registry.add_task::<Low>();
    needs_data::<G>();
}

fn needs_data<G: npc_mind::data::DataGame>() {}

fn main() {
    BoxedTask::new(Carry(None));
    BoxedState::new(Low);
    BoxedCondition::new(Low);
    BoxedScorer::new(Low);
    Blueprint::new(inside::Door);
    BoxedAction::new(outside::Door);
}
