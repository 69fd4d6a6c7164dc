//! Evaluating a binding or an expression.

use std::sync::{Arc, OnceLock};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::pick::{self, Key};
use super::syntax::{self, Name, Syntax};
use super::template::{from_node, part_of};
use super::{EXPRESSION, Function, Operator, OwnerValue, Scalar};
use crate::behaviour::{
    Aside, BoxedCondition, BoxedScorer, Condition, Facts, RegisteredCondition, RegisteredScorer,
    Scorer, as_written,
};
use crate::data::capture::capture_to_hold;
use crate::data::names::Names;
use crate::data::node::{Node, Value};
use crate::data::read::Reading;
use crate::datum::Datum;
use crate::{Game, Registry};

type Path = Box<[Key]>;

pub(super) enum Term<G: Game> {
    Literal(Scalar),
    Memory(Path),
    Event(Path),
    Variable(Box<str>, Path),
    Target(Box<str>, Path),
    Owner(Arc<dyn OwnerValue<G>>, Path),
    Condition(BoxedCondition<G>),
    Scorer(BoxedScorer<G>),
    Binary(Operator, Box<[Term<G>; 2]>),
    Call(Function, Box<[Term<G>]>),
}

/// What a term can read.
pub(super) struct Sources<'a, 'f, 'o, G: Game> {
    pub(super) facts: &'a Facts<'f, 'o, G>,
    /// The fields of the task that a `Set` has run.
    pub(super) result: Option<&'a Datum>,
}

/// A variable is not there, as for a moment after a reload has added it to a state.
pub(super) struct Undeclared(pub(super) Box<str>);

impl<G: Game> Sources<'_, '_, '_, G> {
    fn target(&self, name: &str) -> Option<&dyn erased_serde::Serialize> {
        let (_, target) = self.facts.targets().find(|&(it, _)| it == name)?;
        Some(target.fields().for_other_formats())
    }

    fn variable(&self, name: &str) -> Option<&Datum> {
        self.result
            .filter(|_| name == "result")
            .or_else(|| self.facts.ledger.variables.get(self.facts.scope, name))
    }
}

impl<G: Game> Term<G> {
    /// Every name in `text` starts with its source: `$memory`, `$event`, `$owner`, `$` for a variable,
    /// `target.`, `condition.` or `scorer.`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        Self::new(&syntax::parse(text)?)
    }

    fn new(syntax: &Syntax) -> Result<Self, String> {
        Ok(match syntax {
            Syntax::Literal(scalar) => Self::Literal(*scalar),
            Syntax::Text(text) => Self::Literal(Scalar::text(text)),
            Syntax::Name(name) => Self::named(name)?,
            Syntax::Binary(operator, parts) => {
                Self::Binary(*operator, Box::new([Self::new(&parts[0])?, Self::new(&parts[1])?]))
            }
            Syntax::Call(function, parts) => {
                Self::Call(*function, parts.iter().map(Self::new).collect::<Result<_, _>>()?)
            }
        })
    }

    fn named(Name { path, has_dollar, .. }: &Name) -> Result<Self, String> {
        let unknown = || format!("there is no `{}`, or it needs parameters", path.join("."));
        let (names, registry) = (Names::of::<G>(), Registry::<G>::get());
        let (names, registry) =
            names.and_then(|names| Ok((names, registry?))).map_err(|it| it.to_string())?;
        let written = |name: &String| Node::made(Value::Text(name.clone()));
        Ok(match (has_dollar, &*path[0], &path[1..]) {
            (true, "memory", rest) => Self::Memory(pick::path(rest)),
            (true, "event", rest) => Self::Event(pick::path(rest)),
            (true, "owner", [name, rest @ ..]) => {
                let (_, values) =
                    registry.values().find(|(it, _)| it == name).ok_or_else(unknown)?;
                Self::Owner(values[0].clone(), pick::path(rest))
            }
            (true, name, rest) => Self::Variable(name.into(), pick::path(rest)),
            (false, "target", [name, rest @ ..]) => Self::Target((**name).into(), pick::path(rest)),
            (false, "condition", [name]) => {
                Self::Condition(Reading::new(&names).read(&[&written(name)]).ok_or_else(unknown)?)
            }
            (false, "scorer", [name]) => {
                Self::Scorer(Reading::new(&names).read(&[&written(name)]).ok_or_else(unknown)?)
            }
            _ => return Err(unknown()),
        })
    }

    /// The commonest operands are read with no further call.
    #[inline(always)]
    fn operand(&self, sources: &Sources<G>) -> Scalar {
        match self {
            Self::Literal(scalar) => *scalar,
            Self::Memory(path) => pick::scalar(sources.facts.memory, path),
            _ => self.evaluate(sources),
        }
    }

    pub(super) fn holds(&self, sources: &Sources<G>) -> bool {
        match self {
            Self::Condition(condition) => condition.holds(sources.facts),
            Self::Binary(Operator::And, parts) => {
                parts[0].holds(sources) && parts[1].holds(sources)
            }
            Self::Binary(Operator::Or, parts) => parts[0].holds(sources) || parts[1].holds(sources),
            Self::Binary(operator, parts) => {
                operator.apply(parts[0].operand(sources), parts[1].operand(sources)).is_true()
            }
            Self::Call(Function::Not, parts) => !parts[0].holds(sources),
            _ => self.evaluate(sources).is_true(),
        }
    }

    pub(super) fn evaluate(&self, sources: &Sources<G>) -> Scalar {
        let facts = sources.facts;
        match self {
            Self::Literal(scalar) => *scalar,
            Self::Memory(path) => pick::scalar(facts.memory, path),
            Self::Event(path) => {
                facts.event.map_or(Scalar::Absent, |event| pick::in_event(event, path))
            }
            Self::Variable(name, path) => sources
                .variable(name)
                .and_then(|it| part_of(it, path))
                .map_or(Scalar::Absent, |(part, _)| Scalar::of(part)),
            Self::Target(name, path) => {
                sources.target(name).map_or(Scalar::Absent, |it| pick::scalar(it, path))
            }
            Self::Owner(value, path) => value.scalar(facts.owner, path),
            Self::Scorer(scorer) => Scalar::single(scorer.score(facts)),
            Self::Condition(_) | Self::Binary(Operator::And | Operator::Or, _) => {
                Scalar::Bool(self.holds(sources))
            }
            Self::Binary(operator, parts) => {
                operator.apply(parts[0].evaluate(sources), parts[1].evaluate(sources))
            }
            Self::Call(function, parts) => function.apply(
                parts[0].evaluate(sources),
                parts.get(1).map_or(Scalar::Absent, |it| it.evaluate(sources)),
            ),
        }
    }

    /// For a name, the whole of what it stands for. For anything else, what it comes to.
    pub(super) fn value(&self, sources: &Sources<G>) -> Result<Datum, Undeclared> {
        let facts = sources.facts;
        let copy = |(part, is_from_code): (&Datum, bool)| {
            if is_from_code { Datum::FromCode(Box::new(part.clone())) } else { part.clone() }
        };
        let found = match self {
            Self::Memory(path) => pick::whole(facts.memory, path).map(|node| from_node(&node)),
            Self::Owner(value, path) => value.whole(facts.owner, path).map(|node| from_node(&node)),
            Self::Target(name, path) => sources
                .target(name)
                .and_then(|it| pick::whole(&it, path))
                .map(|node| from_node(&node)),
            Self::Event(path) => facts.event.and_then(|event| {
                let (name, event) = (G::event_name(event), capture_to_hold(event).ok()?);
                part_of(&from_node(event.get(name).unwrap_or(&event)), path).map(copy)
            }),
            Self::Variable(name, path) => {
                part_of(sources.variable(name).ok_or_else(|| Undeclared(name.clone()))?, path)
                    .map(copy)
            }
            _ => Some(self.evaluate(sources).to_datum()),
        };
        Ok(found.unwrap_or_default())
    }
}

/// An expression as a condition or a score.
pub(super) struct Expression<G: Game> {
    text: String,
    term: Term<G>,
    /// Each name in it. Only a recording needs them.
    names: OnceLock<Vec<(String, Term<G>)>>,
}

impl<G: Game> Expression<G> {
    #[inline(always)]
    fn sources<'a, 'f, 'o>(&self, facts: &'a Facts<'f, 'o, G>) -> Sources<'a, 'f, 'o, G> {
        let sources = Sources { facts, result: None };
        if let Some(aside) = facts.aside {
            self.tell_values(&sources, aside);
        }
        sources
    }

    #[cold]
    fn tell_values(&self, sources: &Sources<G>, aside: &Aside) {
        let names = self.names.get_or_init(|| {
            let mut names = Vec::new();
            syntax::parse(&self.text).iter().for_each(|syntax| add_names(syntax, &mut names));
            names
        });
        for (name, term) in names {
            aside.add(match term.evaluate(sources) {
                Scalar::Single(number) => format!("{name} = {number:.2}"),
                Scalar::Float(number) => format!("{name} = {number:.2}"),
                Scalar::Time(nanos) => format!("{name} = {:.2}s", nanos as f64 / 1e9),
                Scalar::Many(count) => format!("{name} has {count} parts"),
                _ => format!("{name} = {}", term.value(sources).unwrap_or_default()),
            });
        }
    }
}

fn add_names<G: Game>(syntax: &Syntax, names: &mut Vec<(String, Term<G>)>) {
    match syntax {
        Syntax::Name(name) => {
            let written = as_written(&format!("${}", name.path.join(".")));
            names.extend(Term::named(name).map(|term| (written, term)));
        }
        Syntax::Binary(_, parts) => parts.iter().for_each(|part| add_names(part, names)),
        Syntax::Call(_, parts) => parts.iter().for_each(|part| add_names(part, names)),
        Syntax::Literal(_) | Syntax::Text(_) => {}
    }
}

impl<G: Game> Condition<G> for Expression<G> {
    fn holds(&self, facts: &Facts<G>) -> bool {
        self.term.holds(&self.sources(facts))
    }
}

impl<G: Game> Scorer<G> for Expression<G> {
    fn score(&self, facts: &Facts<G>) -> f32 {
        self.term.evaluate(&self.sources(facts)).number().unwrap_or(0.0) as f32
    }
}

impl<G: Game> RegisteredCondition<G> for Expression<G> {
    const NAME: &'static str = EXPRESSION;
}

impl<G: Game> RegisteredScorer<G> for Expression<G> {
    const NAME: &'static str = EXPRESSION;
}

impl<G: Game> Serialize for Expression<G> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(to)
    }
}

impl<'de, G: Game> Deserialize<'de> for Expression<G> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = String::deserialize(from)?;
        Ok(Self {
            term: Term::parse(&text).map_err(D::Error::custom)?,
            text,
            names: OnceLock::new(),
        })
    }
}
