//! The names that a tree or a state declares.

use crate::data::error::Faults;
use crate::data::node::Node;
use crate::data::values::syntax::is_name;

const MOST_NAMES: usize = 64;
const SOURCES: [&str; 4] = ["memory", "event", "owner", "result"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Parameter,
    Variable,
    /// That of a `ForEach`, or a target.
    Item,
}

#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) name: &'a str,
    pub(super) key: &'a Node,
    pub(super) role: Role,
    /// A parameter's default, or what a variable starts as.
    pub(super) value: Option<&'a Node>,
}

#[derive(Clone)]
pub(super) struct Signature<'a> {
    pub(super) name: &'a str,
    pub(super) definition: &'a Node,
    /// Its `needs`, then its `params`, then its `variables`.
    pub(super) declarations: Vec<Declaration<'a>>,
}

/// `key` as the name of a parameter, a variable or an item.
pub(super) fn check_name(key: &Node) -> Result<&str, String> {
    match key.text() {
        None => Err("expected a name in quotes".to_owned()),
        Some(name) if let Some(bare) = name.strip_prefix('$') => {
            Err(format!("a name is declared with no `$`, as `{bare}`"))
        }
        Some(name) if SOURCES.contains(&name) => {
            Err(format!("`${name}` has a meaning already, so choose another name"))
        }
        Some(name) if !is_name(name) => Err(format!(
            "`{name}` cannot be a name: use letters, digits and `_`, start with a letter, and avoid `and`, `or`, `not`, `true`, `false` and `none`"
        )),
        Some(name) => Ok(name),
    }
}

impl<'a> Signature<'a> {
    pub(super) fn entry(
        (key, definition): &'a (Node, Node),
        faults: &mut Faults,
    ) -> (&'a str, Self) {
        let mut written = Vec::new();
        if let Some(needs) = definition.get("needs") {
            match needs.items() {
                Some(names) => written.extend(names.iter().map(|key| (key, Role::Parameter, None))),
                None => faults.push((
                    needs.spot,
                    "expected a list of names, such as `[\"target\"]`".to_owned(),
                )),
            }
        }
        for (section, role) in [("params", Role::Parameter), ("variables", Role::Variable)] {
            let Some(table) = definition.get(section) else { continue };
            match table.entries() {
                Some(entries) => {
                    written.extend(entries.iter().map(|(key, value)| (key, role, Some(value))))
                }
                None => faults.push((
                    table.spot,
                    "expected a table from names to values, such as `{ count = 0 }`".to_owned(),
                )),
            }
        }
        if let Some((key, ..)) = written.get(MOST_NAMES) {
            faults.push((
                key.spot,
                format!("a tree or a state has at most {MOST_NAMES} parameters and variables"),
            ));
        }

        let mut declarations: Vec<Declaration> = Vec::new();
        for (key, role, value) in written.into_iter().take(MOST_NAMES) {
            match check_name(key) {
                Ok(name) if declarations.iter().any(|it| it.name == name) => {
                    faults.push((key.spot, format!("`{name}` is declared twice")))
                }
                Ok(name) => declarations.push(Declaration { name, key, role, value }),
                Err(cause) => faults.push((key.spot, cause)),
            }
        }
        let name = key.text().unwrap_or_default();
        (name, Self { name, definition, declarations })
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = &Declaration<'a>> {
        self.declarations.iter().filter(|it| it.role == Role::Parameter)
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = &'a str> {
        self.parameters().filter(|it| it.value.is_none()).map(|it| it.name)
    }
}
