//! The tasks that only files can write: `Set`, `ForEach` and `WaitForMatch`.

use super::fit::Want;
use super::lookup::{Found, Inline, Origin, Place, Shape};
use super::signature::{Declaration, Role, check_name};
use super::sort::{Sort, step_to, unwrapped};
use super::{At, Expander};
use crate::data::node::{Node, Value};
use crate::data::read::named;
use crate::data::types::{Head, Type};
use crate::data::values::{DECLARE, FOR_EACH, SET, WAIT_FOR_MATCH, syntax};
use crate::names::nearest;
use crate::save::Kind;

impl<'a> Expander<'a> {
    /// It is `None` unless `registered` is one of them.
    pub(super) fn special(
        &mut self,
        registered: &str,
        node: &'a Node,
        given: &'a Node,
        place: &Place<'a>,
    ) -> Option<Node> {
        let (keys, required): (&[&str], _) = match registered {
            SET => (&["name", "to", "task"], 2),
            FOR_EACH => (&["item", "in", "task"], 3),
            WAIT_FOR_MATCH => (&["event", "fields"], 2),
            _ => return None,
        };
        let unknown = Vec::from_iter(
            given
                .entries()
                .unwrap_or_default()
                .iter()
                .filter(|(key, _)| !keys.contains(&&*key.key())),
        );
        for (key, _) in &unknown {
            self.fault(
                key.spot,
                format!(
                    "there is no key `{}`{}",
                    key.key(),
                    nearest(&key.key(), keys.iter().copied())
                ),
            );
        }
        let missing =
            Vec::from_iter(keys[..required].iter().copied().filter(|key| given.get(key).is_none()));
        if missing.len() > unknown.len() {
            self.fault(given.spot.or(node.spot), format!("it needs `{}`", missing.join("` and `")));
        }
        let (at, place) = (At(node.spot), &place.for_later());
        let made =
            given.get(keys[0]).zip(given.get(keys[1])).and_then(
                |(first, second)| match registered {
                    SET => self.set(first, second, given.get("task"), place, at),
                    FOR_EACH => self.for_each(first, second, given.get("task")?, place, at),
                    _ => Some(self.wait_for_match(first, second, place, at)),
                },
            );
        Some(made.map_or_else(|| at.nothing(), |made| at.record(registered, made)))
    }

    fn set(
        &mut self,
        name: &'a Node,
        to: &'a Node,
        task: Option<&'a Node>,
        place: &Place<'a>,
        at: At,
    ) -> Option<Node> {
        let written = name.text().map(|text| text.strip_prefix('$').unwrap_or(text));
        let path = written.and_then(|text| syntax::binding(&format!("${text}")));
        let is_settable = |path: &Vec<String>| match place.declared(&path[0]) {
            Some(declared) => declared.declaration.role == Role::Variable && path.len() == 1,
            None => !["event", "owner", "result"].contains(&&*path[0]) && path[..] != ["memory"],
        };
        let Some(path) = path.filter(is_settable) else {
            self.fault(name.spot, "`Set` writes the whole of a name that is declared under `variables`, or a field of memory such as `memory.mood`");
            return None;
        };
        // To write a variable is not to read it.
        let was_used = place
            .declared(&path[0])
            .map(|it| it.declaration.key.spot)
            .filter(|it| !self.used.contains(it));
        let target = self.find(&path, place, Inline::Never, name.spot)?;
        was_used.iter().for_each(|it| _ = self.used.remove(it));

        let within = &Place { result: task.map(|task| self.fields_of(task)), ..place.clone() };
        let to = self.template_of(to, |this| match &target {
            Found::Live(_, Shape::Of(of)) => this.strictly(to, of, within),
            _ => {
                let wanted = Want::Sort(this.sort_of(&target, name.spot));
                if let Some(found) =
                    this.trial(|this| this.follow(to, &[], within, Inline::Fixed, to.spot))
                {
                    this.demand(&found, &wanted, to.spot);
                }
                this.untyped(to, within, true)
            }
        });
        let task = task.map(|task| ("task", self.record(Kind::Task, task, place)));
        Some(at.table([("name", at.text(&path.join("."))), ("to", to)].into_iter().chain(task)))
    }

    fn fields_of(&self, task: &Node) -> Shape<'a> {
        let name = named(task)
            .map(|(name, _)| name.key())
            .filter(|name| !self.names.trees.contains_key(&**name));
        let info = name.and_then(|name| {
            self.game.catalog.by_name(Kind::Task, self.names.find("task", &name)?)
        });
        info.map_or(Shape::Just(Sort::Any), |info| Shape::Of(Type::registered(info)))
    }

    fn strictly(&mut self, node: &'a Node, of: &Type, place: &Place<'a>) -> Node {
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        let made = self.value(node, of, place, false);
        self.is_strict = was_strict;
        made
    }

    fn for_each(
        &mut self,
        item: &'a Node,
        list: &'a Node,
        task: &'a Node,
        place: &Place<'a>,
        at: At,
    ) -> Option<Node> {
        let name = check_name(item).map_err(|cause| self.fault(item.spot, cause)).ok()?;
        let found = match list.text().and_then(syntax::binding) {
            Some(path) => self.find(&path, place, Inline::Fixed, list.spot),
            None => self.follow(list, &[], place, Inline::Fixed, list.spot),
        };
        found.iter().for_each(|found| self.demand(found, &Want::Sort(Sort::List), list.spot));
        let template = self.template_of(list, |this| this.untyped(list, place, true));

        let mut within = place.clone();
        let declaration = Declaration { name, key: item, role: Role::Item, value: None };
        self.declare(declaration, Origin::Items(list, place.clone()), &mut within);
        self.in_scope.push((name, self.last_id));
        let task = self.record(Kind::Task, task, &within);
        self.in_scope.pop();
        let next = at.table([("Next", at.table([("item", at.text(name)), ("list", template)]))]);
        Some(at.table([("task", task), ("declare", at.record(DECLARE, next))]))
    }

    fn wait_for_match(
        &mut self,
        event: &'a Node,
        fields: &'a Node,
        place: &Place<'a>,
        at: At,
    ) -> Node {
        let event = match self
            .binding(event, place)
            .and_then(|path| self.find(&path, place, Inline::Fixed, event.spot))
        {
            Some(Found::Written(written, _)) => written,
            _ => event,
        };
        let fields = self.template_of(fields, |this| match this.shape_of_event(event) {
            Shape::Of(of) => this.strictly(fields, &of, place),
            _ => this.untyped(fields, place, true),
        });
        at.table([("event", event.clone()), ("fields", fields)])
    }

    /// What the event of this name holds.
    pub(super) fn shape_of_event(&self, name: &Node) -> Shape<'a> {
        match unwrapped(&self.game.event) {
            (of, head @ Head::Enum(..)) => step_to(head, &name.key())
                .map_or(Shape::Just(Sort::Any), |step| Shape::Of(of.at(step))),
            (of, _) => Shape::Of(of),
        }
    }
}

impl At {
    /// Stands for a task whose fault has been reported.
    pub(super) fn nothing(self) -> Node {
        self.record("npc_mind::Sequence", self.node(Value::List(Vec::new())))
    }
}
