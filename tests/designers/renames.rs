//! A task that is renamed in Rust while a data file has it running.

use std::time::Duration;

use npc_mind::data::{DataState, Definitions};
use npc_mind::prelude::*;
use npc_mind::register_data;
use serde::{Deserialize, Serialize};

/// The game as it was shipped, or as it has been patched.
struct Brawl<const IS_PATCHED: bool>;
register_data!(Brawl<false>, |(_, definitions)| definitions);
register_data!(Brawl<true>, |(_, definitions)| definitions);

impl<const IS_PATCHED: bool> Game for Brawl<IS_PATCHED> {
    type Owner<'a> = (Vec<String>, Definitions<Self>);
    type Memory = Fists;
    type Event = ();
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Fists {
    foe: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Blow {
    at: u32,
}
register_task!(Brawl<false>, Blow, name = "Punch");
register_task!(Brawl<true>, Blow, name = "Jab", formerly = ["Punch"]);

impl<const IS_PATCHED: bool> Task<Brawl<IS_PATCHED>> for Blow {
    fn perform(&mut self, cx: &mut TaskContext<Brawl<IS_PATCHED>>) -> Status {
        if cx.elapsed().as_millis() < 900 { Status::Running } else { Status::Done }
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Brawl<IS_PATCHED>>, outcome: Outcome) {
        cx.owner.0.push(format!("{} {outcome:?} at {:?}", self.at, cx.now()));
    }
}

fn play<const IS_PATCHED: bool>(
    mind: &mut Mind<Brawl<IS_PATCHED>>,
    file: &str,
    thinks: u32,
) -> Vec<String> {
    let mut owner = (Vec::new(), Definitions::from_text("brawl.toml", file).unwrap());
    (0..thinks).for_each(|_| mind.think(&mut owner, Duration::from_millis(100)));
    owner.0
}

#[test]
fn it_goes_on_as_if_nothing_had_changed() {
    let (list, tree) = (
        "states.S.tasks.action = [@]",
        "states.S.tasks.action = ['T']\ntrees.T.task.Sequence = [@]",
    );
    for blow in ["{ Punch = 1 }", "{ Punch = '$memory.foe' }"] {
        let steps = [
            blow.to_owned(),
            format!("{{ Punch = 7 }}, {blow}, {blow}"),
            format!("{{ Sequence = [{blow}, {{ Punch = 7 }}] }}"),
            format!("{{ Label = {{ name = 'blow', task = {blow} }} }}"),
        ];
        for old in steps.iter().flat_map(|steps| [list, tree].map(|it| it.replace('@', steps))) {
            for thinks in [6, 14] {
                let mut shipped = Mind::<Brawl<false>>::new(DataState::named("S"), 1);
                play(&mut shipped, &old, thinks);
                let (saved, expected) = (shipped.save().unwrap(), play(&mut shipped, &old, 40));
                for new in [old.clone(), old.replace("Punch", "Jab")] {
                    let mut patched = Mind::<Brawl<true>>::restore(&saved).unwrap();
                    assert_eq!(
                        play(&mut patched, &new, 40),
                        expected,
                        "after {thinks} thinks of {new}"
                    );
                }
            }
        }
    }
}
