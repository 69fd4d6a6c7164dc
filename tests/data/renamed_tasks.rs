//! The former names of tasks and actions, in definitions and in levels.

use npc_mind::data::Level;
use npc_mind::prelude::*;
use npc_mind::scene::Object;
use npc_mind::trigger::{Action, ActionContext, BoxedAction};
use npc_mind::{register_action, register_object};
use serde::{Deserialize, Serialize};

use crate::props::Props;
use crate::stage::Stage;
use crate::{in_state, load};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ring {
    pitch: u8,
    times: u8,
}
register_task!(Stage, Ring, formerly = ["Toll", "Wait"]);
register_action!(Props, Ring, formerly = ["Toll"]);

impl Task<Stage> for Ring {
    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        cx.owner.log.push(format!("ring{}", self.pitch));
        Status::Done
    }
}

impl Action<Props> for Ring {
    fn fire(&self, _: &mut ActionContext<Props>) {}
}

#[derive(Clone, Serialize, Deserialize)]
struct Rope(BoxedAction<Props>);
register_object!(Props, Rope);
impl Object<Props> for Rope {}

impl Default for Rope {
    fn default() -> Self {
        Self(BoxedAction::new(Ring { pitch: 1, times: 9 }))
    }
}

#[test]
fn tasks_and_finished_rules_take_former_names_that_nothing_else_has() {
    let mut actor = in_state(
        "states.A.tasks.action = [{ Wait = '0s' }, { Toll = { pitch = 1, times = 1 } }]
        states.A.rules = [{ finished = 'Toll', end = true }]",
    );
    assert_eq!((actor.thinks(2), actor.mind.state_name()), ("|ring1".into(), None));
}

#[test]
fn a_task_or_an_action_in_a_field_merges_under_old_and_new_names() {
    let merged = Ring { pitch: 1, times: 2 };
    let definitions = load(
        "archetypes.a.memory.habit.Toll = { pitch = 1, times = 1 }
        archetypes.b = { extends = 'a', memory.habit.Ring.times = 2 }",
    );
    assert_eq!(definitions.memory("b").unwrap().habit.unwrap().get(), Some(&merged));

    let text = "archetypes.a.object.Rope.Toll = { pitch = 1, times = 1 }
        archetypes.b = { extends = 'a', object.Rope.Ring.times = 2 }";
    for text in [text, "archetypes.b.object.Rope.Toll.times = 2"] {
        let mut rope = Level::<Props>::from_text("a.toml", text).unwrap().blueprint("b").unwrap();
        let saved = serde_json::to_value(&rope.get_mut::<Rope>().unwrap().0).unwrap();
        assert_eq!(saved, serde_json::json!({ "Ring@1": merged }));
    }
}
