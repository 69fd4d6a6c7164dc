//! Utility choice, scorers and curves.

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::save::Options;
use npc_mind::save::Restored;

use crate::common::{assert_mentions, ms};
use crate::stage::*;

fn needs() -> Utility<Stage> {
    Utility::new().option(Dial(0), act("eat", 99)).option(Dial(1), act("nap", 99))
}

fn story(utility: Utility<Stage>, dials: &[[f32; 2]]) -> String {
    let mut actor = Actor::doing(utility);
    let thinks = dials.iter().map(|dials| {
        actor.body.dials[..2].copy_from_slice(dials);
        actor.think()
    });
    thinks.collect::<Vec<_>>().join("|")
}

#[test]
fn close_scores_do_not_flicker_and_a_clear_lead_takes_over() {
    let dials = [[0.5, 0.5], [0.5, 0.55], [0.55, 0.5], [0.5, 0.7], [0.75, 0.7]];
    assert_eq!(story(needs(), &dials), "+eat eat|eat|eat|!eat +nap nap|nap");
    let restless = story(needs().with_inertia(f32::NAN), &dials[..3]);
    assert_eq!(restless, "+eat eat|!eat +nap nap|!nap +eat eat");
}

#[test]
fn a_commitment_holds_for_its_time_from_each_choice() {
    let dials = [[1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 0.0]];
    let expected = "+eat eat|eat|!eat +nap nap|nap|!nap +eat eat";
    assert_eq!(story(needs().with_commitment(ms(20)), &dials), expected);
}

#[test]
fn a_score_of_zero_or_nan_rules_a_task_out_whatever_the_inertia() {
    let dials = [[f32::NAN, 0.01], [0.01, 0.0], [-1.0, f32::NAN]];
    assert_eq!(story(needs().with_inertia(5.0), &dials), "+nap nap|!nap +eat eat|!eat Failed");
}

#[test]
fn curves_give_their_documented_values() {
    let (from, to) = (10.0, 20.0);
    for (curve, expected) in [
        (Curve::Linear { from, to }, [0.0, 0.25, 0.5, 1.0]),
        (Curve::Linear { from: to, to: from }, [1.0, 0.75, 0.5, 0.0]),
        (Curve::Linear { from: 15.0, to: 15.0 }, [0.0, 0.0, 1.0, 1.0]),
        (Curve::Power { from, to, exponent: 2 }, [0.0, 0.0625, 0.25, 1.0]),
        (Curve::Smooth { from, to }, [0.0, 0.15625, 0.5, 1.0]),
        (Curve::Step { at: 15.0 }, [0.0, 0.0, 1.0, 1.0]),
        (Curve::Points(vec![(20.0, 0.0), (10.0, 0.5), (15.0, 1.0)]), [0.5, 0.75, 1.0, 0.0]),
        (Curve::Points(vec![]), [0.0; 4]),
        (Curve::Linear { from: f32::NAN, to }, [0.0; 4]),
    ] {
        assert_eq!([0.0, 12.5, 15.0, f32::INFINITY].map(|it| curve.at(it)), expected, "{curve:?}");
        assert_eq!(curve.at(f32::NAN), 0.0);
    }
}

#[test]
fn scores_combine_by_each_rule() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Tell(BoxedScorer<Stage>);
    register_task!(Stage, Tell);
    impl Task<Stage> for Tell {
        fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
            let score = self.0.score(&cx.facts());
            cx.owner.log.push(score.to_string());
            Status::Running
        }
    }
    let score = |scorer| Actor::doing(Tell(BoxedScorer::new(scorer))).with_dials([5.0; 3]).think();
    let rules = [Combine::product, Combine::sum, Combine::mean, Combine::max, Combine::min];
    let half = || Curved::new(Dial(0), Curve::Linear { from: 0.0, to: 10.0 });
    let scores = rules.map(|rule| score(rule().with(half()).with(Constant::new(0.25))));
    assert_eq!(scores, ["0.125", "0.75", "0.375", "0.5", "0.25"]);
    assert_eq!(rules.map(|rule| score(rule())), ["0"; 5]);
    assert_eq!(score(Combine::sum().with(half()).with(Constant::new(f32::NAN))), "0.5");
}

#[test]
fn a_condition_that_a_patch_removed_is_an_error_or_if_dropped_never_holds() {
    let actor = Actor::doing(Check::new(Dial(0)));
    let mut bytes = actor.mind.save().unwrap();
    let name = bytes.windows(4).position(|window| window == b"Dial").unwrap();
    bytes[name + 3] = b'x';
    let bytes = crate::forge::seal(&bytes[20..bytes.len() - 8]);
    assert_mentions(Mind::<Stage>::restore(&bytes).unwrap_err(), &["condition `Diax`", "`Dial`"]);

    let Restored { value: mind, changes, .. } =
        Options::new().drop_unknown().restore(&bytes).unwrap();
    assert_eq!(
        (Actor::new(mind).with_dials([1.0; 3]).think(), changes.len()),
        ("Failed".into(), 1)
    );
}
