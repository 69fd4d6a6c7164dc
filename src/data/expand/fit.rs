//! Whether a value that only an agent will have can fit where it is used.

use std::collections::{BTreeMap, BTreeSet};

use super::Expander;
use super::lookup::{Declared, Found, Inline, Origin, Place, Shape, formula};
use super::sort::{Sort, step_to, unwrapped};
use crate::data::names::MADE;
use crate::data::node::{Node, Spot, Value};
use crate::data::types::{Head, Step, Type};
use crate::data::values::syntax::{self, Syntax};
use crate::names::nearest;

/// States that pass a part of a parameter round in a circle would make a path grow for ever.
const LONGEST_PATH: usize = 8;

#[derive(Clone)]
pub(super) enum Want {
    Type(Type),
    Sort(Sort),
}

impl Want {
    fn sort(&self) -> Sort {
        match self {
            Self::Type(of) => Sort::of_head(unwrapped(of).1),
            Self::Sort(sort) => *sort,
        }
    }

    /// Enough to tell most wants apart.
    fn outline(&self) -> String {
        let Self::Type(of) = self else { return format!("{:?}", self.sort()) };
        let (of, head) = unwrapped(of);
        format!(
            "{head:?} {:?}",
            matches!(head, Head::List | Head::Map).then(|| unwrapped(&of.at(Step::Inside)).1)
        )
    }
}

/// A state is not copied for each caller, so what its callers give is checked against its uses at the end.
#[derive(Default)]
pub(super) struct StateArguments<'a> {
    /// By state and parameter, as are the uses.
    pub(super) given: BTreeMap<(&'a str, &'a str), Vec<(&'a Node, Place<'a>)>>,
    unchecked: Vec<((&'a str, &'a str), Vec<String>, Want)>,
    seen: BTreeSet<((&'a str, &'a str), Vec<String>, String)>,
}

impl<'a> Expander<'a> {
    pub(super) fn trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = (std::mem::take(&mut self.holes), self.is_trial, self.is_strict);
        (self.is_trial, self.is_strict) = (true, true);
        let result = work(self);
        (self.holes, self.is_trial, self.is_strict) = before;
        result
    }

    pub(super) fn sort_of(&mut self, found: &Found<'a>, spot: Option<Spot>) -> Sort {
        let (declared, path) = match found {
            Found::Written(node, _) => return Sort::of_literal(node),
            Found::Live(_, Shape::Of(of)) => return Sort::of_head(unwrapped(of).1),
            Found::Live(_, Shape::Just(sort)) => return *sort,
            Found::Live(_, Shape::Within(declared, path)) => (declared, path),
        };
        let sort = self.trial(|this| {
            let first = this.sources(declared, path, 1, spot).pop()?;
            this.deeper(spot, |this| this.sort_of(&first, spot))
        });
        sort.unwrap_or(Sort::Any)
    }

    /// At most `most` of the values that are at `path` within a name.
    fn sources(
        &mut self,
        declared: &Declared<'a>,
        path: &[String],
        most: usize,
        spot: Option<Spot>,
    ) -> Vec<Found<'a>> {
        match &declared.origin {
            Origin::Argument(node, place) | Origin::Example(node, place) if path.is_empty() => {
                Vec::from_iter(
                    declared
                        .whole
                        .get_or_init(|| self.follow(node, path, place, Inline::Fixed, spot))
                        .clone(),
                )
            }
            Origin::Unknown | Origin::Callers(_) | Origin::Target(_) => Vec::new(),

            Origin::Example(node, _) if !path.is_empty() && is_empty(node) => Vec::new(),
            Origin::Argument(node, place) | Origin::Example(node, place) => {
                Vec::from_iter(self.follow(node, path, place, Inline::Fixed, spot))
            }
            Origin::Items(list, place) => {
                match self.follow(list, &[], place, Inline::Fixed, spot) {
                    Some(Found::Written(list, place)) => {
                        let items = list.items().unwrap_or_default().iter().take(most);
                        items
                            .filter_map(|it| self.follow(it, path, &place, Inline::Fixed, spot))
                            .collect()
                    }
                    Some(live)
                        if matches!(self.sort_of(&live, spot), Sort::List | Sort::Any)
                            && formula(list).is_none() =>
                    {
                        Vec::from_iter(self.follow(
                            list,
                            &[&["0".to_owned()], path].concat(),
                            place,
                            Inline::Fixed,
                            spot,
                        ))
                    }
                    _ => Vec::new(),
                }
            }
        }
    }

    /// Reports at `spot` if `found` cannot be what is wanted. A literal is at fault where it is written.
    pub(super) fn demand(&mut self, found: &Found<'a>, want: &Want, spot: Option<Spot>) {
        self.trial(|this| this.deeper(spot, |this| match (found, want) {
            (Found::Written(node, place), Want::Type(of)) => {
                if this.value(node, of, place, false).canonical().contains(MADE) {
                    this.fault(node.spot, "an agent holds this value, so it cannot have an expression in it, or call a tree that has parameters; make it a tree of its own");
                }
            }
            (Found::Written(node, _), &Want::Sort(sort)) => this.check_literal(node, sort),
            (Found::Live(_, Shape::Within(declared, path)), _) => match &declared.origin {
                &Origin::Callers(state) => this.note_use((state, declared.declaration.name), path, want),
                origin => {
                    for source in this.sources(declared, path, usize::MAX, spot) {
                        match (origin, &source, found) {
                            (Origin::Example(..), Found::Written(node, _), Found::Live(text, _)) => {
                                this.demand(&Found::Live(text.clone(), Shape::Just(Sort::of_literal(node))), want, spot);
                            }
                            // The tree may be right for its other callers.
(Origin::Argument(given, _), ..) => this.demand(&source, want, given.spot),
_ => this.demand(&source, want, spot),
                        }
                    }
                }
            },
            (Found::Live(text, Shape::Of(ours)), Want::Type(theirs)) => {
                if let Some((ours, theirs)) = mismatch(ours, theirs, LONGEST_PATH) {
                    this.fault(spot, format!("expected {theirs}, but `{}` is {ours}", as_written(text)));
                }
            }
            (Found::Live(text, _), _) => {
                let (ours, theirs) = (this.sort_of(found, spot), want.sort());
                if !ours.fits(theirs) {
                    this.fault(spot, format!("expected {theirs}, but `{}` is {ours}", as_written(text)));
                }
            }
        }));
    }

    pub(super) fn check_literal(&mut self, node: &Node, wanted: Sort) {
        let ours = if node.text().is_some() && wanted != Sort::Time {
            Sort::Text
        } else {
            Sort::of_literal(node)
        };
        match (wanted, node.text()) {
            (Sort::Choice(known @ [_, ..]), Some(name)) if !known.contains(&name) => {
                self.fault(
                    node.spot,
                    format!(
                        "`{name}` is not one of the choices{}",
                        nearest(name, known.iter().copied())
                    ),
                );
            }
            _ if ours.fits(wanted) => {}
            (_, text) => self.fault(
                node.spot,
                format!("expected {wanted}, found {ours}{}", text.map_or("", hint_for_text)),
            ),
        }
    }

    /// The same for a place in one of the game's types. The parts of `node` are checked by themselves.
    pub(super) fn check_literal_for(&mut self, node: &Node, head: Head) {
        self.check_literal(node, Sort::of_head(head));
        match (head, &node.value) {
            (Head::Integer { min, max }, Value::Integer(_) | Value::Float(_)) => {
                let whole = node.key().parse::<i128>().ok();
                if !whole.is_some_and(|it| it >= min && (it < 0 || it.unsigned_abs() <= max)) {
                    self.fault(node.spot, format!("expected a whole number from {min} to {max}"));
                }
            }
            (Head::Tuple(len), Value::List(items)) if items.len() != len => {
                self.fault(node.spot, format!("expected a list of {len}"))
            }
            (Head::Struct(_, known) | Head::Enum(_, known), Value::Table(entries)) => {
                for (key, _) in
                    entries.iter().filter(|(key, _)| step_to(head, &key.key()).is_none())
                {
                    let name = key.key();
                    self.fault(
                        key.spot,
                        format!(
                            "there is no key `{name}`{}",
                            nearest(&name, known.iter().copied())
                        ),
                    );
                }
            }
            _ => {}
        }
    }

    fn note_use(&mut self, parameter: (&'a str, &'a str), path: &[String], want: &Want) {
        let uses = &mut self.state_arguments;
        if path.len() <= LONGEST_PATH
            && uses.seen.insert((parameter, path.to_vec(), want.outline()))
        {
            uses.unchecked.push((parameter, path.to_vec(), want.clone()));
        }
    }

    /// An argument that is a parameter of its own state adds a use of that, so this goes on until there is no new one.
    pub(super) fn check_state_arguments(&mut self) {
        while let Some((parameter, path, want)) =
            self.state_arguments.unchecked.pop().filter(|_| !self.is_stopped())
        {
            for (node, place) in
                self.state_arguments.given.get(&parameter).cloned().unwrap_or_default()
            {
                (self.work.in_call, self.use_of) = (0, Some(parameter));
                if let Some(found) =
                    self.trial(|this| this.follow(node, &path, &place, Inline::Fixed, node.spot))
                {
                    self.demand(&found, &want, node.spot);
                }
            }
        }
    }
}

/// What a designer may have meant by text that does not fit.
pub(super) fn hint_for_text(text: &str) -> &'static str {
    match syntax::parse(text) {
        Ok(Syntax::Name(name)) if name.has_dollar => {
            "; nothing here has that name, so check its spelling"
        }
        Ok(Syntax::Name(_)) => "; a binding starts with `$`",
        Ok(Syntax::Binary(..) | Syntax::Call(..)) => "; to work it out, start it with `=`",
        _ if text == "none" => "; write `\"= none\"`",
        _ => "",
    }
}

/// Whether it says nothing of what its variable will hold.
fn is_empty(node: &Node) -> bool {
    matches!(node.value, Value::Null)
        || formula(node).is_some_and(|it| it.trim() == "none")
        || node.items().is_some_and(<[_]>::is_empty)
        || node.entries().is_some_and(<[_]>::is_empty)
}

/// What each of two types is, if a value of the first cannot be read as the second.
fn mismatch(ours: &Type, theirs: &Type, depth: usize) -> Option<(String, String)> {
    let ((ours, our_head), (theirs, their_head)) = (unwrapped(ours), unwrapped(theirs));
    let within = |step, what: &str| {
        let (ours, theirs) = mismatch(&ours.at(step), &theirs.at(step), depth.checked_sub(1)?)?;
        Some((format!("{what} {ours}"), format!("{what} {theirs}")))
    };
    let table = |fields: &[&str]| format!("a table of `{}`", fields.join("`, `"));
    match (our_head, their_head) {
        (Head::Float, Head::Integer { .. }) => Some((
            "a number that may have a fraction; round it with `= floor(…)`".to_owned(),
            "a whole number".to_owned(),
        )),
        (Head::List, Head::List) => within(Step::Inside, "a list in which each is"),
        (Head::Struct(_, a), Head::Struct(_, b))
            if !a.iter().any(|it| b.contains(it)) && a != b =>
        {
            Some((table(a), table(b)))
        }
        _ => {
            let (ours, theirs) = (Sort::of_head(our_head), Sort::of_head(their_head));
            (!ours.fits(theirs)).then(|| (ours.to_string(), theirs.to_string()))
        }
    }
}

/// A binding as the file has it, from its spelling for `values/`.
fn as_written(spelt: &str) -> String {
    spelt.strip_prefix("target.").map_or(spelt.to_owned(), |name| format!("${name}"))
}
