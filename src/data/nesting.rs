//! The `parent` and `first` of data states: what they name, and whether they agree.

use std::collections::BTreeMap;

use super::error::Faults;
use super::node::Node;
use super::script::{Occasion, Script};
use crate::kept_name::KeptName;
use crate::mind::MAX_DEPTH;
use crate::{BoxedState, Game};

/// Gives each state its parent, and finds what is wrong among data states. What a state in Rust says of its own
/// parent is known only when an agent enters it.
pub(super) fn link<G: Game>(
    states: &mut [(Script<G>, &Node)],
    reading: impl Fn(&Node) -> Option<BoxedState<G>>,
    faults: &mut Faults,
) {
    for (script, node) in states.iter_mut() {
        KeptName::define(&script.name);
        script.shown = KeptName::new(&script.name).shown();
        let (Some(parent), Some(written)) = (&script.parent, node.get("parent")) else { continue };
        KeptName::define(&parent.0);
        script.inside = KeptName::new(&parent.0).shown().map(|name| (name, reading(written)));
    }

    let parents =
        BTreeMap::from_iter(states.iter().map(|(script, _)| {
            (script.name.as_str(), script.parent.as_ref().map(|it| it.0.as_str()))
        }));
    for (script, node) in states.iter() {
        let (name, spot) = (script.name.as_str(), |key| node.get(key).and_then(|it| it.spot));
        let line = Vec::from_iter(
            std::iter::successors(Some(name), |name| *parents.get(name)?).take(MAX_DEPTH + 1),
        );
        if let Some(length) = line[1..].iter().position(|&ancestor| ancestor == name) {
            faults.push((
                spot("parent"),
                format!("this state would be within itself: {}", line[..length + 2].join(" -> ")),
            ));
        } else if line.len() > MAX_DEPTH && !line[..MAX_DEPTH].contains(&line[MAX_DEPTH]) {
            faults.push((spot("parent"), format!("states nest at most {MAX_DEPTH} deep")));
        }

        let is_stranger =
            |child: &str| parents.get(child).is_some_and(|&parent| parent != Some(name));
        let fault = |child: &str| {
            format!("`{child}` is no child of `{name}` until it has `parent = \"{name}\"`")
        };
        if let Some(first) =
            script.first.as_ref().map(BoxedState::name).filter(|it| is_stranger(it))
        {
            faults.push((spot("first"), fault(first)));
        }
        let written = node.get("rules").and_then(Node::items).unwrap_or_default();
        for (rule, node) in script.rules.iter().zip(written) {
            if let Occasion::ChildEnded(child) = &rule.occasion
                && is_stranger(child)
            {
                faults.push((node.get("child_ended").and_then(|it| it.spot), fault(child)));
            }
        }
    }
}
