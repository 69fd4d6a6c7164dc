//! JSON Schemas of a game's data files and level files, for editors.
//!
//! No schema here has `oneOf` or `anyOf`, because taplo then rejects a whole tree without naming
//! the typo in it. A value with several spellings lists their `type`s, and each other keyword
//! bears only on the type that it is for.

mod choices;
mod json;
mod writer;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::names::Names;
use super::node::Node;
use super::script::Script;
use super::source::Files;
use super::trees::WrittenTree;
use super::types::{Step, Type};
use super::{DataError, Definitions, Level, Problem, state};
use crate::save::{Kind, Record};
use crate::scene::{Blueprint, BoxedObject, SceneGame};
use crate::trigger::Trigger;
use crate::{Game, Mind};
use choices::{Choices, Contents, catalog_of};
use json::{any, list, map, one_name, reference, table, text};
use writer::{Place, Writer};

impl<G: Game> Definitions<G> {
    /// A JSON Schema (draft 7) of this game's data files, with its own tasks, events and memory.
    /// With it an editor completes names and underlines mistakes. The same code and names always
    /// give the same text, so it can be committed.
    ///
    /// It lists the trees and states that are loaded, so write it again when one is added. That of
    /// `Definitions::default()` knows of none, and so lets any name stand for a task or a state.
    ///
    /// It fails only if the game's registrations are at fault.
    pub fn schema(&self) -> Result<String, DataError> {
        let mut writer =
            Writer::new(self.choices()?, Some((Type::of::<G::Event>(), G::event_names())));
        let states = writer.name_of(Kind::State, Place::default());
        let state = state_schema::<G>(&mut writer, states);
        let mut tree = writer.spell_out(&Type::of::<WrittenTree<G>>(), Place::default());
        add_declarations(&mut tree);
        let archetype = table([
            ("extends", text()),
            ("state", writer.record(Kind::State, Place::default())),
            ("memory", writer.schema(&Type::of::<G::Memory>(), Place::default())),
        ]);
        let sections =
            [("archetypes", map(archetype)), ("states", map(state)), ("trees", map(tree))];
        Ok(document("An npc-mind data file", sections, writer.finish()))
    }

    /// What can be named, of each kind.
    fn choices(&self) -> Result<Vec<Choices>, DataError> {
        let catalog = crate::mind::catalog::<G>().map_err(Problem::new)?;
        let runs_files = Names::of::<G>().map_err(Problem::new)?.has(Kind::State, state::NAME);
        let [mut tasks, mut states, conditions, scorers, sources] =
            [Kind::Task, Kind::State, Kind::Condition, Kind::Scorer, Kind::Source]
                .map(|kind| Choices::registered(kind, catalog));

        if runs_files {
            // These exist only in files, so no Rust type tells their keys.
            for (name, keys) in [
                ("Set", &["name", "to", "task"][..]),
                ("ForEach", &["item", "in", "task"]),
                ("WaitForMatch", &["event", "fields"]),
            ] {
                tasks.offer_ready_made(name, Contents::OnlyInFiles(keys));
            }
        }
        let files = Files::parse(&self.sources)?;
        for (choices, section, names) in [
            (&mut tasks, "trees", &self.names.trees),
            (&mut states, "states", &self.names.data_states),
        ] {
            choices.is_open = runs_files && self.sources.is_empty();
            let written = files.gather(section, &mut Vec::new());
            for (name, current) in names {
                let Some((_, definition)) = written.get(&*current.key()) else { continue };
                let contents = Contents::Declared(parameters_of(definition));
                choices.define(name, current.text() == Some(name), contents);
            }
        }
        Ok(vec![tasks, states, conditions, scorers, sources])
    }
}

fn parameters_of(definition: &Node) -> Vec<String> {
    let needs = definition.get("needs").and_then(Node::items).unwrap_or_default();
    let params = definition.get("params").and_then(Node::entries).unwrap_or_default();
    let names = needs.iter().chain(params.iter().map(|(key, _)| key));
    names.filter_map(Node::text).map(str::to_owned).collect()
}

fn state_schema<G: Game>(writer: &mut Writer, state_name: Json) -> Json {
    let script = Type::of::<Script<G>>();
    let tasks = list(writer.record(Kind::Task, Place::default()));
    // A subsystem asks only for a string, so its type cannot tell which are right.
    let subsystems = Vec::from_iter(Mind::<G>::subsystems());
    let names = || subsystems.iter().map(|it| it.name());

    let rule = script.at(Step::Named("rules")).at(Step::Inside);
    let mut rule = writer.spell_out(&rule, Place::default());
    rule["properties"]["idle"] = one_name(names(), Place::OPTIONAL);

    let mut state = writer.spell_out(&script, Place::default());
    add_declarations(&mut state);
    let keys = &mut state["properties"];
    keys["rules"] = list(rule);
    keys["tasks"] = table(names().map(|name| (name, tasks.clone())));
    keys["standing"] = list(one_name(names(), Place::default()));
    keys["extends"] = state_name;
    keys["on_leave"] = tasks;
    state
}

/// The keys that declare parameters and variables, which are taken out before a definition is read.
fn add_declarations(definition: &mut Json) {
    let keys = &mut definition["properties"];
    keys["needs"] = list(text());
    keys["params"] = map(any());
    keys["variables"] = map(any());
}

impl<G: SceneGame, A: DeserializeOwned> Level<G, A> {
    /// A JSON Schema (draft 7) of this game's level files, with its own objects and actions. See
    /// [`Definitions::schema`].
    pub fn schema() -> Result<String, DataError> {
        let objects = Some((Kind::Object, BoxedObject::<G>::CATALOG));
        let mut choices = Vec::new();
        for (kind, catalog) in objects.into_iter().chain(catalog_of::<A>()) {
            choices.push(Choices::registered(kind, catalog().map_err(Problem::new)?));
        }
        let mut writer = Writer::new(choices, None);
        let mut placed = writer.spell_out(&Type::of::<Blueprint<G>>(), Place::default());
        placed["properties"]["extends"] = text();
        placed["properties"]["children"] = list(reference("placed"));
        let trigger = writer.spell_out(&Type::of::<Trigger<A>>(), Place::default());

        let mut definitions = writer.finish();
        definitions.insert("placed".to_owned(), placed);
        let sections = [
            ("archetypes", map(reference("placed"))),
            ("objects", list(reference("placed"))),
            ("triggers", list(trigger)),
        ];
        Ok(document("An npc-mind level file", sections, definitions))
    }
}

fn document(
    title: &str,
    sections: [(&str, Json); 3],
    definitions: BTreeMap<String, Json>,
) -> String {
    let mut schema = table(sections.into_iter().chain([("$schema", text())]));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(title);
    schema["definitions"] = json!(definitions);
    json::drop_unused_definitions(&mut schema);
    // Any crate in the game can turn on serde_json's `preserve_order`, and that must not show.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}
