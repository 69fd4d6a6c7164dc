//! From a type to the schema of its spellings. It mirrors `read/deserializer.rs`.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value as Json, json};

use super::choices::{Choices, Contents};
use super::json::{allow, any, exactly, list, map, one_name, reference, table, text, widen};
use crate::behaviour::EVENT_NAME;
use crate::data::read::is_name;
use crate::data::script::{STATE_NAME, TASK_NAME};
use crate::data::types::{Head, Step, Type};
use crate::save::Kind;

/// Beyond this many containers with no name between them, any value is accepted. Only a
/// `#[serde(transparent)]` type that holds itself gets so far.
const MAX_UNNAMED_DEPTH: u8 = 12;
/// How many places within two types must be alike for them to share a definition.
const OUTLINE_LENGTH: usize = 256;
/// Validators hold numbers as floats, so a bound beyond this is left out.
const LARGEST_BOUND: u128 = 1 << f64::MANTISSA_DIGITS;

/// What a value's surroundings add to the spellings of its type.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    /// JSON can write `null`.
    pub(super) is_optional: bool,
    /// A binding or an expression can stand for it.
    pub(super) is_bindable: bool,
    /// A lone value can stand for the first field.
    pub(super) is_parameters: bool,
    unnamed_depth: u8,
}

impl Place {
    pub(super) const OPTIONAL: Self =
        Self { is_optional: true, is_bindable: false, is_parameters: false, unnamed_depth: 0 };

    fn deeper(self) -> Self {
        Self { unnamed_depth: self.unnamed_depth + 1, ..self }
    }

    /// The place of a field or an item.
    fn part(self) -> Self {
        Self { is_optional: false, is_parameters: false, ..self.deeper() }
    }
}

/// What tells one definition from another.
#[derive(PartialEq)]
enum Identity {
    /// Names alone would confuse `Range<f32>` with `Range<Duration>`.
    Outline(Vec<Head>),
    Record(Kind),
    Parameters(Kind, &'static str),
}

pub(super) struct Writer {
    choices: Vec<Choices>,
    /// The game's event and its names. A level has no such game, and so no bindings either.
    events: Option<(Type, &'static [&'static str])>,
    known: Vec<(Identity, Place, String)>,
    definitions: BTreeMap<String, Json>,
    /// Definitions are written from a queue, so that a type can hold itself and the stack stays short.
    unwritten: VecDeque<(String, Unwritten, Place)>,
}

enum Unwritten {
    Type(Type),
    Record(Kind),
}

impl Writer {
    pub(super) fn new(
        choices: Vec<Choices>,
        events: Option<(Type, &'static [&'static str])>,
    ) -> Self {
        Self {
            choices,
            events,
            known: Vec::new(),
            definitions: BTreeMap::new(),
            unwritten: VecDeque::new(),
        }
    }

    /// The definitions that its schemas refer to.
    pub(super) fn finish(mut self) -> BTreeMap<String, Json> {
        while let Some((name, unwritten, place)) = self.unwritten.pop_front() {
            let schema = match unwritten {
                Unwritten::Type(it) => self.spell_out(&it, place),
                Unwritten::Record(kind) => self.spell_out_record(kind, place),
            };
            self.definitions.insert(name, schema);
        }
        self.definitions
    }

    /// The schema of a type, which is a reference if the type has a name.
    pub(super) fn schema(&mut self, of: &Type, place: Place) -> Json {
        match of.head() {
            Head::Option if place.unnamed_depth <= MAX_UNNAMED_DEPTH => {
                self.schema(&of.at(Step::Inside), Place { is_optional: true, ..place.deeper() })
            }
            Head::Record(kind) if !kind.is_nameless() => self.record(kind, place),
            Head::Struct(name, _) | Head::Enum(name, _) | Head::Newtype(name)
                if !name.is_empty() =>
            {
                self.define(
                    name,
                    Identity::Outline(outline(of)),
                    Unwritten::Type(of.clone()),
                    place,
                )
            }
            _ => self.spell_out(of, place),
        }
    }

    pub(super) fn record(&mut self, kind: Kind, place: Place) -> Json {
        let place = Place { is_optional: place.is_optional, ..Place::default() };
        self.define(kind.name(), Identity::Record(kind), Unwritten::Record(kind), place)
    }

    fn define(&mut self, title: &str, identity: Identity, what: Unwritten, place: Place) -> Json {
        let place = Place { unnamed_depth: 0, ..place };
        if let Some((.., name)) = self.known.iter().find(|it| it.1 == place && it.0 == identity) {
            return reference(name);
        }
        // It becomes part of a URI. The dot keeps it apart from the definitions that are written by hand.
        let title = title.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "_");
        let optional = if place.is_optional { ".optional" } else { "" };
        let mut number = 1;
        let name = loop {
            let name = format!("{title}{optional}.{number}");
            if !self.definitions.contains_key(&name) {
                break name;
            }
            number += 1;
        };
        self.definitions.insert(name.clone(), any());
        self.known.push((identity, place, name.clone()));
        self.unwritten.push_back((name.clone(), what, place));
        reference(&name)
    }

    /// The schema of a type, which is never a reference itself, and so can be added to.
    pub(super) fn spell_out(&mut self, of: &Type, place: Place) -> Json {
        if place.unnamed_depth > MAX_UNNAMED_DEPTH {
            return any();
        }
        let inside = of.at(Step::Inside);
        let schema = match of.head() {
            Head::Any => any(),
            Head::Unit => json!({ "type": ["object", "null"], "additionalProperties": false }),
            Head::Bool => json!({ "type": ["boolean"] }),
            Head::Integer { min, max } => integer(min, max),
            Head::Float => json!({ "type": ["number"] }),
            Head::Text => text(),
            Head::Duration => json!({
                "type": ["string"],
                "pattern": "[^0-9., ]",
                "description": "A duration with its unit, such as \"1.5s\", \"200ms\" or \"forever\"",
            }),
            Head::Option => {
                return self.spell_out(&inside, Place { is_optional: true, ..place.deeper() });
            }
            Head::Newtype(EVENT_NAME) => return self.event_name(place),
            Head::Newtype(TASK_NAME) => return self.name_of(Kind::Task, place),
            Head::Newtype(STATE_NAME) => return self.name_of(Kind::State, place),
            Head::Newtype(_) => return self.spell_out(&inside, place.deeper()),
            Head::List => list(self.schema(&inside, place.part())),
            Head::Map => map(self.schema(&inside, place.part())),
            Head::Tuple(length) => {
                let items = (0..length).map(|at| self.schema(&of.at(Step::Item(at)), place.part()));
                // Draft 7 does not allow an empty list of schemas.
                let items = if length == 0 { any() } else { items.collect() };
                json!({ "type": ["array"], "items": items, "minItems": length, "maxItems": length })
            }
            Head::Struct("Bark", fields @ ["line", ..]) => {
                self.fields(of, fields, Place { is_parameters: true, ..place })
            }
            Head::Struct(_, fields) => self.fields(of, fields, place),
            Head::Enum(_, variants) => self.variants(of, variants, place),
            Head::Record(Kind::Event) if let Some((event, _)) = self.events.clone() => {
                return self.spell_out(&event, place.deeper());
            }
            Head::Record(kind) if kind.is_nameless() => any(),
            Head::Record(kind) => self.spell_out_record(kind, place),
        };
        widen(schema, place)
    }

    fn fields(&mut self, of: &Type, fields: &'static [&'static str], place: Place) -> Json {
        let settable = fields.iter().copied().filter(|field| !field.starts_with('_'));
        let schema =
            table(settable.map(|it| (it, self.schema(&of.at(Step::Named(it)), place.part()))));
        match fields.first().filter(|first| place.is_parameters && !first.starts_with('_')) {
            Some(first) => {
                let lone = self.spell_out(&of.at(Step::Named(first)), place.part());
                with_lone_value(schema, lone)
            }
            None => schema,
        }
    }

    fn variants(&mut self, of: &Type, variants: &'static [&'static str], place: Place) -> Json {
        let (names, contents) = (variants.iter().copied(), |name| of.at(Step::Named(name)));
        if names.clone().all(|name| contents(name).head() == Head::Unit) {
            return one_name(names, place);
        }
        let mut schema =
            one_key(names.clone().map(|it| (it, self.schema(&contents(it), place.part()))));
        schema["pattern"] = exactly(names).into();
        schema["examples"] = variants.into();
        schema
    }

    fn choices(&self, kind: Kind) -> Choices {
        let known = self.choices.iter().find(|it| it.kind == kind);
        known.cloned().unwrap_or_else(|| Choices::unknown(kind))
    }

    fn spell_out_record(&mut self, kind: Kind, place: Place) -> Json {
        let choices = self.choices(kind);
        let offered = choices.offered.iter();
        let mut schema = one_key(offered.map(|(name, it)| (&**name, self.contents(kind, it))));
        for (name, contents) in &choices.tolerated {
            // Not as `patternProperties`: beside those, tombi no longer names an unknown key.
            schema["properties"][name] = unsuggested(self.contents(kind, contents));
        }
        schema["additionalProperties"] = choices.is_open.into();
        schema["examples"] = choices.offered.keys().cloned().collect();

        let is_bindable = self.is_bindable(kind);
        let is_expression = is_bindable && matches!(kind, Kind::Condition | Kind::Scorer);
        if !choices.is_open && !is_expression {
            schema["pattern"] = exactly(choices.names()).into();
        }
        widen(schema, Place { is_bindable, ..place })
    }

    fn is_bindable(&self, kind: Kind) -> bool {
        self.events.is_some()
            && matches!(
                kind,
                Kind::Task | Kind::State | Kind::Condition | Kind::Scorer | Kind::Source
            )
    }

    fn contents(&mut self, kind: Kind, contents: &Contents) -> Json {
        let place = Place { is_bindable: self.is_bindable(kind), ..Place::default() };
        match contents {
            Contents::Registered(info) => {
                let title =
                    format!("{}.{}", kind.name(), crate::save::show::plain_name(info.key.name));
                let (identity, of) =
                    (Identity::Parameters(kind, info.key.name), Type::registered(info));
                self.define(
                    &title,
                    identity,
                    Unwritten::Type(of),
                    Place { is_parameters: true, ..place },
                )
            }
            Contents::Declared(parameters) => {
                let mut schema = table(parameters.iter().map(|name| (&**name, any())));
                // It may inherit more, or have gained one since the schema was written.
                schema["additionalProperties"] = true.into();
                if !parameters.is_empty() {
                    // A lone value stands for the first.
                    schema["type"] = ["object", "string", "number", "boolean", "array"].into();
                }
                schema
            }
            Contents::OnlyInFiles(keys) => table(keys.iter().map(|&key| {
                let schema = match key {
                    "name" | "item" => text(),
                    "task" => self.record(Kind::Task, Place::OPTIONAL),
                    "event" => self.event_name(place),

                    _ => any(),
                };
                (key, schema)
            })),
        }
    }

    fn event_name(&self, place: Place) -> Json {
        match &self.events {
            Some((_, names)) => one_name(names.iter().copied(), place),
            None => widen(text(), place),
        }
    }

    /// A name of this kind, with no parameters.
    pub(super) fn name_of(&self, kind: Kind, place: Place) -> Json {
        let choices = self.choices(kind);
        let mut schema = text();
        schema["examples"] = choices.offered.keys().cloned().collect();
        if !choices.is_open {
            schema["pattern"] = exactly(choices.names()).into();
        }
        widen(schema, place)
    }
}

fn integer(min: i128, max: u128) -> Json {
    let mut schema = json!({ "type": ["integer"] });
    if min.unsigned_abs() <= LARGEST_BOUND {
        schema["minimum"] = json!(min as i64);
    }
    if max <= LARGEST_BOUND {
        schema["maximum"] = json!(max as u64);
    }
    schema
}

/// Only VS Code heeds this. taplo has `x-taplo.hidden`, but tombi refuses a key that has that.
fn unsuggested(mut schema: Json) -> Json {
    schema["doNotSuggest"] = true.into();
    schema
}

/// `"Name"`, or `{ Name = contents }`.
fn one_key<'a>(keys: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    let mut schema = table(keys);
    allow(&mut schema, "string");
    schema["minProperties"] = 1.into();
    schema["maxProperties"] = 1.into();
    schema
}

/// Lets the value of the first field stand for the whole table of parameters.
fn with_lone_value(mut fields: Json, lone: Json) -> Json {
    /// The keys that `is_name` accepts, as near as a portable pattern can say it.
    const NAME: &str = "^[^a-z_]|::";
    let Json::Object(mut lone) = lone else { return fields };

    match lone.remove("type") {
        Some(Json::Array(types)) => {
            types.iter().filter_map(Json::as_str).for_each(|it| _ = allow(&mut fields, it))
        }
        _ => {
            for kind in ["string", "number", "boolean", "array", "null"] {
                allow(&mut fields, kind);
            }
            fields["patternProperties"][NAME] = any();
            return fields;
        }
    }
    if let Some(Json::Array(names)) = lone.remove("enum") {
        // An `enum` would rule out the table.
        fields["pattern"] = exactly(names.iter().filter_map(Json::as_str)).into();
        fields["examples"] = names.into();
    }
    for (keyword, value) in lone {
        match (keyword.as_str(), value) {
            ("properties", Json::Object(keys)) => {
                for (key, schema) in keys.into_iter().filter(|(key, _)| is_name(key)) {
                    if fields["properties"].get(&key).is_none() {
                        fields["properties"][key] = schema;
                    }
                }
            }
            ("patternProperties", Json::Object(keys)) => {
                keys.into_iter().for_each(|(key, it)| fields["patternProperties"][key] = it);
            }
            ("additionalProperties", Json::Bool(true)) => {
                fields["additionalProperties"] = true.into()
            }
            ("additionalProperties", Json::Object(_)) => fields["patternProperties"][NAME] = any(),
            ("additionalProperties" | "minProperties" | "maxProperties", _) => {}
            // The rest bear on strings, numbers or lists, and never on the table.
            (_, value) => fields[&keyword] = value,
        }
    }
    fields
}

/// The heads of a type and of the places within it, nearest first.
fn outline(of: &Type) -> Vec<Head> {
    let (mut heads, mut places) = (Vec::new(), VecDeque::from([of.clone()]));
    while let Some(place) = places.pop_front().filter(|_| heads.len() < OUTLINE_LENGTH) {
        let head = place.head();
        match head {
            Head::Option | Head::Newtype(_) | Head::List | Head::Map => {
                places.push_back(place.at(Step::Inside))
            }
            Head::Tuple(length) => places.extend((0..length).map(|at| place.at(Step::Item(at)))),
            Head::Struct(_, names) | Head::Enum(_, names) => {
                places.extend(names.iter().map(|name| place.at(Step::Named(name))));
            }
            _ => {}
        }
        heads.push(head);
    }
    heads
}
