//! The pieces that schemas are made of.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};

use super::writer::Place;

/// A string that is a binding or an expression.
pub(super) const COMPUTED: &str = "^[$=]";
const DEFINITIONS: &str = "#/definitions/";

/// It says what is the default anyway, because tombi warns of every key in a table that does not.
pub(super) fn any() -> Json {
    json!({ "additionalProperties": true })
}

pub(super) fn text() -> Json {
    json!({ "type": ["string"] })
}

pub(super) fn list(items: Json) -> Json {
    json!({ "type": ["array"], "items": items })
}

pub(super) fn map(values: Json) -> Json {
    json!({ "type": ["object"], "additionalProperties": values })
}

/// No key is `required`: an archetype may inherit any of them.
pub(super) fn table<'a>(keys: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    let keys = Map::from_iter(keys.into_iter().map(|(key, it)| (key.to_owned(), it)));
    json!({ "type": ["object"], "properties": keys, "additionalProperties": false })
}

pub(super) fn reference(name: &str) -> Json {
    json!({ "$ref": format!("{DEFINITIONS}{name}") })
}

/// A string that is one of `names`.
pub(super) fn one_name<'a>(names: impl IntoIterator<Item = &'a str>, place: Place) -> Json {
    let names = Vec::from_iter(names);
    if place.is_bindable || place.is_parameters || names.is_empty() {
        // An `enum` would rule out the other spellings.
        let pattern = exactly(names.iter().copied());
        return widen(json!({ "type": ["string"], "pattern": pattern, "examples": names }), place);
    }
    let names = names.into_iter().map(Json::from).chain(place.is_optional.then_some(Json::Null));
    widen(json!({ "type": ["string"], "enum": Vec::from_iter(names) }), place)
}

/// A pattern that matches each of `names`, and nothing else.
pub(super) fn exactly<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let escape = |letter| match letter {
        '\\' | '^' | '$' | '.' | '|' | '?' | '*' | '+' | '(' | ')' | '[' | ']' | '{' | '}' => {
            format!("\\{letter}")
        }
        _ => letter.to_string(),
    };
    let names = names.into_iter().map(|name| name.chars().map(escape).collect::<String>());
    format!("^({})$", Vec::from_iter(names).join("|"))
}

/// Adds a type, and says whether it is new. A schema that lists no types allows them all already.
pub(super) fn allow(schema: &mut Json, kind: &str) -> bool {
    let types = schema.get_mut("type").and_then(Json::as_array_mut);
    let lacking = types.filter(|types| !types.iter().any(|it| it == kind));
    lacking.map(|types| types.push(kind.into())).is_some()
}

/// Adds the spellings that any type has at this place.
pub(super) fn widen(mut schema: Json, place: Place) -> Json {
    if place.is_optional {
        allow(&mut schema, "null");
    }
    if place.is_bindable {
        if allow(&mut schema, "string") {
            schema["pattern"] = COMPUTED.into();
        } else if let Some(Json::String(pattern)) = schema.get_mut("pattern")
            && !pattern.ends_with(COMPUTED)
        {
            *pattern = format!("{pattern}|{COMPUTED}");
        }
    }
    schema
}

/// A schema that has been written and then replaced by hand leaves some behind.
pub(super) fn drop_unused_definitions(document: &mut Json) {
    let (mut used, mut unvisited) = (BTreeSet::new(), vec![&document["properties"]]);
    while let Some(schema) = unvisited.pop() {
        match schema {
            Json::Object(keys) => unvisited.extend(keys.values()),
            Json::Array(items) => unvisited.extend(items),
            Json::String(text) => {
                let name = text.strip_prefix(DEFINITIONS).filter(|&it| used.insert(it.to_owned()));
                unvisited.extend(name.map(|name| &document["definitions"][name]));
            }
            _ => {}
        }
    }
    if let Json::Object(definitions) = &mut document["definitions"] {
        definitions.retain(|name, _| used.contains(name));
    }
}
