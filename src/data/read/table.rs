//! Reading a struct, so that one fault in its table hides no other.

use serde::de::Visitor;

use super::{Failure, Fault, Next, Reader};
use crate::data::node::Node;

type Fields = &'static [&'static str];

/// The check of a rule asks only which keys it has, so it can run on stand-ins. The check of any
/// other type might find fault with a made-up value.
const RULE: &str = "WrittenRule";

impl Reader<'_> {
    pub(super) fn table<'de, V: Visitor<'de>>(
        &self,
        name: &str,
        fields: Fields,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let lacking = self.reading.lacking.borrow().get(&(self.spot, fields)).cloned();
        let lacking = lacking.unwrap_or_default();
        let mut entries = self.fields(fields);
        entries.stand_in_for(&lacking, self);
        if name == RULE {
            entries.stand_in_for(&self.failed_fields(fields), self);
        }
        match visitor.visit_map(entries) {
            Err(Fault::Missing(field)) if self.reading.failure.borrow().is_none() => {
                Err(self.lacks(field, fields))
            }
            // What is made of stand-ins goes no further.
            _ if !lacking.is_empty() => Err(Fault::Reported),
            Ok(rule) if name == RULE && self.unknown_keys(fields).next().is_none() => {
                self.reading.whole_rules.borrow_mut().extend(self.spot);
                Ok(rule)
            }
            result => result,
        }
    }

    /// Reports a missing key, and asks for another attempt if that could find one more.
    fn lacks(&self, field: &'static str, fields: Fields) -> Fault {
        let absent = || fields.iter().copied().filter(|it| !it.starts_with('_') && !self.has(it));
        let is_misspelt = self.unknown_keys(fields).filter_map(Node::text).any(|key| {
            let likeness = |known: &str| strsim::jaro_winkler(&key.to_lowercase(), known);
            absent().all(|other| likeness(other) <= likeness(field))
        });
        if !(is_misspelt || self.has(field) || self.reading.may_lack_keys.get()) {
            self.reading.report(self.spot, Fault::Missing(field));
        }

        let mut lacking = self.reading.lacking.borrow_mut();
        let lacking = lacking.entry((self.spot, fields)).or_default();
        let is_new = !lacking.contains(&field);
        lacking.push(field);
        if is_new && absent().any(|other| !lacking.contains(&other)) {
            self.reading.failure.replace(Some(Failure { next: Next::Again, cause: None }));
        }
        Fault::Reported
    }

    fn written(&self) -> impl Iterator<Item = &(Node, Node)> {
        self.layers.iter().filter_map(|layer| layer.entries()).flatten()
    }

    /// Whether the file gives this key, even with a value that has failed.
    fn has(&self, field: &str) -> bool {
        self.written().any(|(key, _)| key.text() == Some(field))
    }

    fn unknown_keys(&self, fields: Fields) -> impl Iterator<Item = &Node> {
        let keys = self.written().map(|(key, _)| key);
        keys.filter(move |key| !self.reading.keeps(key) && !fields.contains(&&*key.key()))
    }

    fn failed_fields(&self, fields: Fields) -> Vec<&'static str> {
        let has_failed =
            |field: &&str| self.top().get(field).is_some_and(|it| !self.reading.keeps(it));
        fields.iter().copied().filter(has_failed).collect()
    }
}
