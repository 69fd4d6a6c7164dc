//! The names that `Choose`, `BestTarget` and `Meet` give their targets.

use super::lookup::{Origin, Place, Shape};
use super::signature::{Declaration, Role, check_name};
use super::sort::Sort;
use super::{At, Expander, map_parts};
use crate::Address;
use crate::behaviour::{PARTNER, USUAL_NAME};
use crate::data::node::Node;
use crate::data::read::named;
use crate::data::types::Type;
use crate::kept_name::KeptName;
use crate::save::Kind;

const CHOOSE: &str = "npc_mind::Choose";
const BEST_TARGET: &str = "npc_mind::BestTarget";
const MEET: &str = "npc_mind::Meet";

/// The keys that are read for a candidate or a target. Any other is read before there is one.
const WITH_TARGET: [&str; 3] = ["when", "score", "task"];

impl<'a> Expander<'a> {
    /// The parameters of a registered type, with any target that it has in scope.
    pub(super) fn parameters(
        &mut self,
        registered: &str,
        given: &'a Node,
        of: &Type,
        place: &Place<'a>,
    ) -> Node {
        let target = match (registered, given.get("from")) {
            (CHOOSE | BEST_TARGET, Some(source)) => {
                Some((self.target_name(given), self.listed_by(source)))
            }
            (MEET, _) if given.get("task").is_some() => {
                Some((PARTNER, Shape::Of(Type::of::<Address>())))
            }
            _ => None,
        };
        let Some((name, shape)) = target else { return self.value(given, of, place, true) };
        KeptName::define(name);
        let mut within = place.clone();
        let declaration = Declaration { name, key: given, role: Role::Item, value: None };
        self.declare(declaration, Origin::Target(shape), &mut within);
        let id = self.last_id;
        map_parts(given, |_, key, part| {
            let Some(key) = key.map(Node::key) else { return part.clone() };
            let Some(step) = super::sort::step_to(of.head(), &key) else { return part.clone() };
            if !WITH_TARGET.contains(&&*key) {
                return self.value(part, &of.at(step), place, false);
            }
            self.in_scope.push((name, id));
            let made = self.value(part, &of.at(step), &within, false);
            self.in_scope.pop();
            made
        })
    }

    fn target_name(&mut self, given: &'a Node) -> &'a str {
        let name =
            given.get("as").map(|key| check_name(key).map_err(|cause| self.fault(key.spot, cause)));
        name.and_then(Result::ok).unwrap_or(USUAL_NAME)
    }

    fn listed_by(&self, source: &Node) -> Shape<'a> {
        let name =
            named(source).and_then(|(name, _)| self.names.find(Kind::Source.name(), &name.key()));
        let info = name.and_then(|name| self.game.catalog.by_name(Kind::Target, name));
        info.map_or(Shape::Just(Sort::Any), |info| Shape::Of(Type::registered(info)))
    }

    /// A binding among a source's parameters is filled in with the task or the scorer that holds it.
    pub(super) fn source(&mut self, node: &'a Node, place: &Place<'a>) -> Node {
        let name =
            named(node).and_then(|(name, _)| self.names.find(Kind::Source.name(), &name.key()));
        match name.and_then(|name| self.game.catalog.by_name(Kind::Source, name)) {
            Some(info) if node.text().is_none() => map_parts(node, |_, _, given| {
                self.value(given, &Type::registered(info), place, true)
            }),
            _ => node.clone(),
        }
    }

    /// For an option of a `Utility` that has no `score` and whose task is a `Choose`: the score of its best candidate.
    pub(super) fn score_of_choice(&mut self, option: &'a Node, place: &Place<'a>) -> Option<Node> {
        let (name, given) = named(option.get("task").filter(|_| option.get("score").is_none())?)?;
        self.names.find(Kind::Task.name(), &name.key()).filter(|&it| it == CHOOSE)?;
        let of = Type::registered(self.game.catalog.by_name(Kind::Scorer, BEST_TARGET)?);
        let (outer, at) = (self.holes.len(), At(option.spot));
        let made =
            self.parameters(BEST_TARGET, given, &of, &Place { is_plain: false, ..place.clone() });
        let keys = ["from", "as", "when", "score"].into_iter();
        let made = at.record(
            BEST_TARGET,
            at.table(keys.filter_map(|key| Some((key, made.get(key)?.clone())))),
        );
        if place.is_in_state || self.holes.split_off(outer).is_empty() {
            return Some(made);
        }
        Some(self.bound(BEST_TARGET, &made, at))
    }
}
