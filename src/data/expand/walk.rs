//! Going through a value beside the type that will read it.

use super::fit::{Want, hint_for_text};
use super::lookup::{Found, Inline, Place, Shape, formula};
use super::sort::{Sort, step_to, unwrapped};
use super::{At, Expander, map_parts};
use crate::data::names::MADE;
use crate::data::node::{Node, Value};
use crate::data::read::{Reading, is_lone_value, named};
use crate::data::types::{Head, Step, Type};
use crate::data::values::{BOUND, EXPRESSION, hole, syntax};
use crate::kept_name::KeptName;
use crate::mind::Resource;
use crate::save::Kind;

impl<'a> Expander<'a> {
    /// `is_parameters` says that it follows a record's name, where a lone value stands for the first field.
    pub(super) fn value(
        &mut self,
        node: &'a Node,
        of: &Type,
        place: &Place<'a>,
        is_parameters: bool,
    ) -> Node {
        self.deeper(node.spot, |this| this.value_within_limits(node, of, place, is_parameters))
            .unwrap_or_else(|| At(node.spot).node(Value::Null))
    }

    fn value_within_limits(
        &mut self,
        node: &'a Node,
        of: &Type,
        place: &Place<'a>,
        is_parameters: bool,
    ) -> Node {
        let (given, (of, head)) = (of, unwrapped(of));
        match head {
            Head::Any if node.entries().is_some() && is_resource(given) => {
                return map_parts(node, |_, _, id| {
                    self.value(id, &Type::of::<u64>(), place, false)
                });
            }
            Head::Record(Kind::Event) => return self.value(node, &self.game.event, place, false),
            Head::Record(kind @ (Kind::Task | Kind::State | Kind::Condition | Kind::Scorer)) => {
                return self.record(kind, node, place);
            }
            Head::Record(Kind::Source) => return self.source(node, place),
            Head::Struct(name, fields)
                if (is_parameters || name == "Bark") && is_lone_value(node, fields) =>
            {
                let first = self.value(node, &of.at(Step::Named(fields[0])), place, false);
                // What a binding comes to may be a table, which would be taken for all of the fields.
                let is_same = node.text().is_none() || first.text() == node.text();
                return if is_same { first } else { At(node.spot).table([(fields[0], first)]) };
            }
            _ => {}
        }
        let is_variant = matches!((head, node.text()), (Head::Enum(_, variants), Some(text)) if variants.contains(&text));
        match self.stand_in(node, place, is_variant || matches!(head, Head::Text | Head::Any)) {
            Some(Some(Found::Written(written, place))) => {
                return self.value(written, &of, &place, false);
            }
            Some(found) => {
                found
                    .iter()
                    .for_each(|found| self.demand(found, &Want::Type(of.clone()), node.spot));
                return self.hole(found, node);
            }
            None if self.is_strict => self.check_literal_for(node, head),
            None => {}
        }
        let mut made = map_parts(node, |at, key, part| {
            match key
                .map_or_else(|| step_to(head, &at.to_string()), |key| step_to(head, &key.key()))
            {
                Some(step) => self.value(part, &of.at(step), place, false),
                None if head == Head::Any => self.untyped(part, place, false),
                None => part.clone(),
            }
        });
        if let (Head::Struct("Scored", _), Value::Table(entries)) = (head, &mut made.value) {
            let score = self.score_of_choice(node, place);
            entries.extend(score.map(|score| (At(node.spot).text("score"), score)));
        }
        made
    }

    /// What `node` stands for, if it is a binding or an expression. That is `None` after a fault.
    ///
    /// Where text can stand, only a name that is declared makes it one.
    fn stand_in(
        &mut self,
        node: &'a Node,
        place: &Place<'a>,
        may_be_text: bool,
    ) -> Option<Option<Found<'a>>> {
        let text = node.text().filter(|_| !place.is_plain)?;
        if let Some(path) =
            if may_be_text { self.binding(node, place) } else { syntax::binding(text) }
        {
            return Some(self.find(&path, place, Inline::Fixed, node.spot));
        }
        let may_be_misspelt =
            syntax::binding(text).is_some_and(|path| path.len() > 1 || !place.names.is_empty());
        if may_be_misspelt || !place.names.is_empty() && text.starts_with("memory.") {
            self.warn(node.spot, format!("this is taken as text{}", hint_for_text(text)));
        }
        text.strip_prefix('=')
            .filter(|_| !may_be_text)
            .map(|text| self.formula(text, place, node.spot))
    }

    fn hole(&mut self, found: Option<Found<'a>>, node: &Node) -> Node {
        self.holes.push(node.spot);
        hole(
            if let Some(Found::Live(text, _)) = found { text } else { "none".to_owned() },
            node.spot,
        )
    }

    /// A value whose type is not known. One that `is_held` is an argument or a variable, and can be an expression.
    pub(super) fn untyped(&mut self, node: &'a Node, place: &Place<'a>, is_held: bool) -> Node {
        let made = self.deeper(node.spot, |this| {
            match this.stand_in(node, place, !is_held || formula(node).is_none()) {
                Some(Some(Found::Written(written, place))) => {
                    this.untyped(written, &place, is_held)
                }
                Some(found) => {
                    // This checks its path.
                    found.iter().for_each(|found| _ = this.sort_of(found, node.spot));
                    this.hole(found, node)
                }
                None => map_parts(node, |_, _, part| this.untyped(part, place, is_held)),
            }
        });
        made.unwrap_or_else(|| At(node.spot).node(Value::Null))
    }

    /// The template of what `make` makes. Its holes are no part of the record that it is in.
    pub(super) fn template_of(
        &mut self,
        node: &Node,
        make: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        let outer = std::mem::take(&mut self.holes);
        let made = make(self);
        self.holes = outer;
        self.template(&made, node.spot)
    }

    /// A task, a state, a condition or a scorer.
    pub(super) fn record(&mut self, kind: Kind, node: &'a Node, place: &Place<'a>) -> Node {
        let mut place = Place { is_plain: false, ..place.clone() };
        if kind == Kind::Task && !place.is_in_state {
            (place.event, place.result) = (None, None);
        }
        let registered = named(node).and_then(|(name, parameters)| {
            Some((name, self.names.find(kind.name(), &name.key())?, parameters))
        });
        let Some((name, registered, parameters)) = registered else {
            return self.unregistered(kind, node, &place);
        };
        if let Some(made) = self
            .call(registered, node, name, parameters, &place)
            .or_else(|| self.special(registered, node, parameters, &place))
        {
            return made;
        }
        let Some(info) =
            self.game.catalog.by_name(kind, registered).filter(|_| node.text().is_none())
        else {
            return node.clone();
        };

        let is_part = place.is_in_state;
        place.is_in_state |= kind == Kind::State;
        let (outer, is_strict) = (self.holes.len(), std::mem::take(&mut self.is_strict));
        let made = map_parts(node, |_, _, parameters| {
            self.parameters(registered, parameters, &Type::registered(info), &place)
        });
        self.is_strict = is_strict;
        if self.holes.len() == outer && !is_strict || is_part {
            return made;
        }
        let holes = self.holes.split_off(outer);
        let reading = Reading::new(self.names);
        (self.game.try_reading)(kind, &made, &reading);
        for (spot, cause) in
            reading.into_faults().into_iter().filter(|(spot, _)| !holes.contains(spot))
        {
            self.fault(spot, cause);
        }
        if holes.is_empty() { made } else { self.bound(registered, &made, At(node.spot)) }
    }

    /// A record that is made when it starts.
    pub(super) fn bound(&mut self, name: &str, made: &Node, at: At) -> Node {
        KeptName::define(name);
        at.record(
            BOUND,
            at.table([("name", at.text(name)), ("template", self.template(made, at.0))]),
        )
    }

    /// A record that is a binding or an expression. Anything else is left for the reader, which knows the nearest name.
    fn unregistered(&mut self, kind: Kind, node: &'a Node, place: &Place<'a>) -> Node {
        let (Some(text), at) = (node.text(), At(node.spot)) else { return node.clone() };
        let wanted = match kind {
            Kind::Condition => Some(Sort::Bool),
            Kind::Scorer => Some(Sort::Number),
            _ => None,
        };
        if let Some(path) = syntax::binding(text) {
            // A number or a flag that is given for a question is read as the tree starts, like any other.
            let peek = self.trial(|this| this.find(&path, place, Inline::Always, node.spot));
            let is_record = match &peek {
                Some(Found::Written(written, _)) => {
                    written.text().is_some() || written.entries().is_some()
                }
                Some(Found::Live(_, Shape::Of(of))) => unwrapped(of).1 == Head::Record(kind),
                _ => false,
            };
            if is_record || wanted.is_none() {
                let inline = if matches!(peek, Some(Found::Written(..))) {
                    Inline::Always
                } else {
                    Inline::Fixed
                };
                return match self.find(&path, place, inline, node.spot) {
                    Some(Found::Written(written, place)) => self
                        .deeper(node.spot, |this| this.record(kind, written, &place))
                        .unwrap_or_else(|| node.clone()),
                    found => {
                        found.iter().for_each(|found| {
                            self.demand(found, &Want::Type(self.game.record(kind)), node.spot)
                        });
                        let made = self.hole(found, node);
                        if place.is_in_state {
                            return made;
                        }
                        self.holes.pop();
                        self.bound(BOUND, &made, at)
                    }
                };
            }
        }
        let is_known = |name| {
            ["memory", "event"].contains(&name)
                || place.declared(name).is_some()
                || self.game.of_owner.contains_key(name)
        };
        let is_misspelt = (syntax::is_name(text) || text.contains("::") || text.contains(MADE))
            && !is_known(text);
        let Some(wanted) = wanted.filter(|_| !is_misspelt) else {
            if self.is_strict
                && let Err(cause) = self.names.resolve(kind.name(), text)
            {
                self.fault(node.spot, cause);
            }
            return node.clone();
        };
        let spelt = self.question(
            text.strip_prefix('=').unwrap_or(text),
            wanted,
            &place.for_later(),
            node.spot,
        );
        at.record(EXPRESSION, at.text(spelt.as_deref().unwrap_or("none")))
    }
}

impl Place<'_> {
    /// For what is not filled in with the state that it is in, but read by itself later on.
    pub(super) fn for_later(&self) -> Self {
        let seal = self
            .seal
            .or(self.is_in_state.then_some("this runs after a state in Rust has been entered"));
        Self { seal, is_in_state: false, ..self.clone() }
    }
}

fn is_resource(of: &Type) -> bool {
    let is_it = |of: &Type| of.head() == Head::Newtype(Resource::MARK);
    is_it(of) || of.head() == Head::Option && is_it(&of.at(Step::Inside))
}
