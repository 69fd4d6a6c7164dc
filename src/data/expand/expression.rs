//! Checking an expression, and spelling each of its names so that it needs no context.

use std::ops::Range;

use super::Expander;
use super::fit::Want;
use super::lookup::{Found, Inline, Place, Shape};
use super::sort::Sort;
use crate::data::duration;
use crate::data::names::INTERNAL;
use crate::data::node::{Node, Spot, Value};
use crate::data::read::Reading;
use crate::data::values::syntax::{self, Name, Syntax};
use crate::data::values::{Function, Operator, Scalar};
use crate::names::nearest;
use crate::save::Kind;
use crate::save::show::plain_name;

struct Checker<'e, 'a> {
    expander: &'e mut Expander<'a>,
    place: &'e Place<'a>,
    spot: Option<Spot>,
    /// Each name's place in the text, and its new spelling.
    spellings: Vec<(Range<usize>, String)>,
}

/// A part of an expression that has been checked.
struct Term<'a> {
    sort: Sort,
    /// For a name: what it means.
    found: Option<Found<'a>>,
}

impl From<Sort> for Term<'_> {
    fn from(sort: Sort) -> Self {
        Self { sort, found: None }
    }
}

impl<'a> Expander<'a> {
    /// The new spelling of a condition or a score, unless it cannot be read.
    pub(super) fn question(
        &mut self,
        text: &str,
        wanted: Sort,
        place: &Place<'a>,
        spot: Option<Spot>,
    ) -> Option<String> {
        let what = if wanted == Sort::Bool { "a condition" } else { "a score" };
        self.check_expression(text, place, spot, |checker, syntax| {
            checker.expect(syntax, wanted, what)
        })
        .map(|(text, ())| text)
    }

    /// An expression that stands for a value.
    pub(super) fn formula(
        &mut self,
        text: &str,
        place: &Place<'a>,
        spot: Option<Spot>,
    ) -> Option<Found<'a>> {
        match self
            .check_expression(text, place, spot, |checker, syntax| checker.term(syntax, None))?
        {
            (_, Term { found: Some(found), .. }) => Some(found),
            (_, Term { sort: Sort::Text, .. }) => {
                self.fault(spot, "an expression cannot make text; write the text with no `=`");
                None
            }
            (text, Term { sort, .. }) => Some(Found::Live(text, Shape::Just(sort))),
        }
    }

    fn check_expression<T>(
        &mut self,
        text: &str,
        place: &Place<'a>,
        spot: Option<Spot>,
        check: impl FnOnce(&mut Checker<'_, 'a>, &Syntax) -> T,
    ) -> Option<(String, T)> {
        let text = text.trim();
        let syntax = syntax::parse(text).map_err(|cause| self.fault(spot, cause)).ok()?;
        let mut checker = Checker { expander: self, place, spot, spellings: Vec::new() };
        let checked = check(&mut checker, &syntax);
        checker.spellings.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut spelt = text.to_owned();
        checker.spellings.into_iter().for_each(|(span, name)| spelt.replace_range(span, &name));
        syntax::parse(&spelt)
            .map_err(|cause| self.fault(spot, format!("with its names spelt out, {cause}")))
            .ok()?;
        Some((spelt, checked))
    }
}

impl<'a> Checker<'_, 'a> {
    fn fault(&mut self, cause: String) -> Term<'a> {
        self.expander.fault(self.spot, cause);
        Sort::Any.into()
    }

    fn expect(&mut self, syntax: &Syntax, wanted: Sort, what: &str) {
        let term = self.term(syntax, None);
        self.require(&term, wanted, what);
    }

    fn require(&mut self, term: &Term<'a>, wanted: Sort, what: &str) {
        match &term.found {
            Some(found) => self.expander.demand(found, &Want::Sort(wanted), self.spot),
            None if term.sort.fits(wanted) => {}
            None => {
                drop(self.fault(format!("{what} must be {wanted}, and here it is {}", term.sort)))
            }
        }
    }

    /// `rival` is the sort of what it is tested for being equal to.
    fn term(&mut self, syntax: &Syntax, rival: Option<Sort>) -> Term<'a> {
        match syntax {
            Syntax::Literal(Scalar::Bool(_)) => Sort::Bool.into(),
            Syntax::Literal(Scalar::Time(_)) => Sort::Time.into(),
            Syntax::Literal(Scalar::Absent) => Sort::Any.into(),
            Syntax::Literal(_) => Sort::Number.into(),
            Syntax::Text(name) => match rival {
                Some(Sort::Choice(known @ [_, ..])) if !known.contains(&&**name) => {
                    self.no_choice(name, known)
                }
                _ => Sort::Text.into(),
            },
            Syntax::Name(name) => self.name(name, rival),
            Syntax::Binary(operator, parts) => self.binary(*operator, &parts[0], &parts[1]).into(),
            Syntax::Call(function, parts) => self.call(*function, parts).into(),
        }
    }

    fn no_choice(&mut self, name: &str, known: &[&str]) -> Term<'a> {
        self.fault(format!(
            "`{name}` is not one of the choices{}",
            nearest(name, known.iter().copied())
        ))
    }

    fn binary(&mut self, operator: Operator, a: &Syntax, b: &Syntax) -> Sort {
        use Operator::*;
        if matches!(operator, And | Or) {
            [a, b]
                .into_iter()
                .for_each(|it| self.expect(it, Sort::Bool, "each side of `and` and `or`"));
            return Sort::Bool;
        }
        if matches!(operator, Equal | Unequal) {
            // A variant is known for one by what it is compared with.
            let may_be_variant = |it: &Syntax| match it {
                Syntax::Name(name) => {
                    !name.has_dollar
                        && name.path.len() == 1
                        && name.path[0].starts_with(char::is_uppercase)
                }
                other => matches!(other, Syntax::Text(_)),
            };
            let (a, b) = if may_be_variant(a) { (b, a) } else { (a, b) };
            let a = self.term(a, None);
            let b = self.term(b, Some(a.sort));
            if [a.sort, b.sort].iter().any(|it| matches!(it, Sort::List | Sort::Table))
                && a.sort != Sort::Any
                && b.sort != Sort::Any
            {
                self.fault("lists and tables cannot be compared; compare their fields, or their `count(…)`".to_owned());
            } else {
                self.alike(&a, &b);
            }
            return Sort::Bool;
        }
        let (a, b) = (self.amount(a), self.amount(b));
        match (operator, a.sort, b.sort) {
            (Multiply, Sort::Time, Sort::Time) | (Divide, Sort::Number, Sort::Time) => {
                self.fault(
                    "a duration cannot be multiplied by a duration, nor a number divided by one"
                        .to_owned(),
                )
                .sort
            }
            (Divide, Sort::Time, Sort::Time)
            | (Multiply | Divide, Sort::Number, Sort::Number)
            | (Divide, Sort::Number, _) => Sort::Number,
            (Multiply, Sort::Time, _)
            | (Multiply, _, Sort::Time)
            | (Divide, Sort::Time, Sort::Number) => Sort::Time,
            (Multiply | Divide, ..) => Sort::Any,
            (Add | Subtract | Remainder, ..) => self.alike(&a, &b),
            _ => {
                self.alike(&a, &b);
                Sort::Bool
            }
        }
    }

    /// The sort that two terms must share.
    fn alike(&mut self, a: &Term<'a>, b: &Term<'a>) -> Sort {
        let (known, other) = if a.sort == Sort::Any || a.found.is_some() && b.found.is_none() {
            (b, a)
        } else {
            (a, b)
        };
        if matches!(other.found, Some(Found::Written(..))) || other.sort == Sort::Any {
            self.require(other, known.sort, "this");
        } else if !a.sort.fits(b.sort) && !b.sort.fits(a.sort) {
            let hint = if [a.sort, b.sort].contains(&Sort::Time) {
                "; a duration has its unit, as in `2s`, and a number has none"
            } else {
                ""
            };
            return self.fault(format!("this mixes {} with {}{hint}", a.sort, b.sort)).sort;
        }
        if known.sort == Sort::Any { other.sort } else { known.sort }
    }

    /// A number or a duration.
    fn amount(&mut self, syntax: &Syntax) -> Term<'a> {
        let term = self.term(syntax, None);
        if matches!(term.sort, Sort::Any | Sort::Number | Sort::Time) {
            return term;
        }
        match syntax {
            Syntax::Binary(..) if term.sort == Sort::Bool => drop(
                self.fault("comparisons cannot be chained; write `a < b and b < c`".to_owned()),
            ),
            _ => self.require(&term, Sort::Number, "what is compared or calculated with"),
        }
        Sort::Any.into()
    }

    fn call(&mut self, function: Function, parts: &[Syntax]) -> Sort {
        match function {
            Function::Not => {
                self.expect(&parts[0], Sort::Bool, "what follows `not`");
                Sort::Bool
            }
            Function::Negate | Function::Abs => self.amount(&parts[0]).sort,
            Function::Floor => {
                self.expect(&parts[0], Sort::Number, "what `floor` rounds");
                Sort::Number
            }
            Function::Count => {
                let term = self.term(&parts[0], None);
                if !matches!(term.sort, Sort::Table | Sort::Any) {
                    self.require(&term, Sort::List, "what `count` counts");
                }
                Sort::Number
            }
            Function::Min | Function::Max => {
                let (a, b) = (self.amount(&parts[0]), self.amount(&parts[1]));
                self.alike(&a, &b)
            }
        }
    }

    fn name(&mut self, name: &Name, rival: Option<Sort>) -> Term<'a> {
        let (spelling, term) = self.mean(name, rival);
        self.spellings.push((name.span.clone(), spelling.unwrap_or("none".to_owned())));
        term
    }

    fn mean(
        &mut self,
        Name { path, has_dollar, .. }: &Name,
        rival: Option<Sort>,
    ) -> (Option<String>, Term<'a>) {
        let first = &*path[0];
        let is_word = !has_dollar && path.len() == 1;
        let variant = || (Some(format!("'{first}'")), Sort::Text.into());
        if is_word && matches!(rival, Some(Sort::Choice(known)) if known.contains(&first)) {
            return variant();
        }
        let is_declared = self.place.declared(first).is_some();
        if !is_declared && self.expander.game.of_owner.contains_key(first) {
            return self.path(&[&["owner".to_owned()], &path[..]].concat());
        }
        if *has_dollar || is_declared || ["memory", "event", "owner", "result"].contains(&first) {
            return self.path(path);
        }
        for (kind, sort) in [(Kind::Condition, Sort::Bool), (Kind::Scorer, Sort::Number)] {
            if is_word && self.expander.names.find(kind.name(), first).is_some() {
                let reading = Reading::new(self.expander.names);
                (self.expander.game.try_reading)(
                    kind,
                    &Node::made(Value::Text(first.to_owned())),
                    &reading,
                );
                if !reading.into_faults().is_empty() {
                    return (None, self.fault(format!("`{first}` takes parameters, so it cannot be in an expression; put both in an `All` or an `Any`")));
                }
                return (Some(format!("{}.{first}", kind.name())), sort.into());
            }
        }
        match rival {
            Some(Sort::Choice(known @ [_, ..])) if is_word => (None, self.no_choice(first, known)),
            Some(Sort::Any | Sort::Text | Sort::Choice(_))
                if is_word && first.starts_with(char::is_uppercase) =>
            {
                variant()
            }
            _ => (None, self.unknown(first)),
        }
    }

    fn unknown(&mut self, name: &str) -> Term<'a> {
        let game = self.expander.game;
        let hint = if super::sort::descend(game.memory.clone(), "memory", &[name.to_owned()])
            .is_ok_and(|it| it.is_some())
        {
            format!("; write `memory.{name}`")
        } else {
            let questions = [Kind::Condition, Kind::Scorer]
                .into_iter()
                .flat_map(|kind| game.catalog.names(kind));
            let questions = questions.filter(|it| !INTERNAL.contains(it)).map(plain_name);
            let declared = self.place.names.iter().map(|it| it.declaration.name);
            nearest(
                name,
                declared
                    .chain(game.of_owner.keys().copied())
                    .chain(["memory", "event", "none", "true", "false"])
                    .chain(questions.map(|it| it as &str)),
            )
        };
        self.fault(format!("there is no parameter, value, condition or scorer `{name}`{hint}"))
    }

    fn path(&mut self, path: &[String]) -> (Option<String>, Term<'a>) {
        let mut find = |inline| self.expander.find(path, self.place, inline, self.spot);
        let found = match find(Inline::Fixed) {
            Some(Found::Written(node, _)) if spell(node).is_none() => find(Inline::Never),
            found => found,
        };
        let Some(found) = found else { return (None, Sort::Any.into()) };
        let spelling = match &found {
            Found::Written(node, _) => spell(node),
            Found::Live(text, _) => Some(text.clone()),
        };
        (spelling, Term { sort: self.expander.sort_of(&found, self.spot), found: Some(found) })
    }
}

/// A literal as an expression has it, if one can.
fn spell(node: &Node) -> Option<String> {
    match &node.value {
        Value::Null => Some("none".to_owned()),
        Value::Bool(_) | Value::Integer(_) => Some(node.key().into_owned()),
        Value::Float(number) if number.is_finite() => Some(format!("{number:?}")),
        Value::Text(text) if let Ok(time) = duration::parse(text) => {
            Some(format!("{}ns", time.as_nanos()))
        }
        Value::Text(text) if text.len() < 64 && !text.contains(['\'', '(', ')']) => {
            Some(format!("'{text}'"))
        }
        _ => None,
    }
}
