//! The parameters and variables of the trees and states that a mind runs.
//!
//! Each running tree or state that has any owns a *scope*. A tree's lies within that of the tree which has called
//! it. The states' scopes lie round all of those, the top state's innermost.

#![cfg_attr(not(feature = "data"), allow(dead_code, reason = "only data files declare any"))]

use serde::{Deserialize, Serialize};

use crate::datum::Datum;

/// It is [`NO_SCOPE`] outside any tree's.
pub(crate) type ScopeId = u32;

pub(crate) const NO_SCOPE: ScopeId = 0;

#[derive(Clone, Default)]
pub(crate) struct Variables {
    /// Oldest first.
    pub(in crate::mind) scopes: Vec<Scope>,
    /// What Rust code has passed to the tree that is starting in this turn. It is not saved.
    pub(crate) arguments: Option<Datum>,
}

/// These names are part of the save format.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scope {
    id: ScopeId,
    pub(crate) parent: ScopeId,
    /// For a state's: its place in the stack.
    level: Option<u8>,
    pub(crate) values: Vec<(String, Datum)>,
}

impl Variables {
    pub(in crate::mind) const EMPTY: Self = Self { scopes: Vec::new(), arguments: None };

    fn add(&mut self, level: Option<u8>) -> ScopeId {
        let id = self.scopes.iter().map(|scope| scope.id).max().unwrap_or(NO_SCOPE).wrapping_add(1);
        self.scopes.push(Scope { id, parent: NO_SCOPE, level, values: Vec::new() });
        id
    }

    /// Puts a tree's scope within `parent`. It opens a new one unless `id` is open.
    pub(crate) fn open(&mut self, id: ScopeId, parent: ScopeId) -> ScopeId {
        let id = if self.position(id).is_some() { id } else { self.add(None) };
        self.scope_mut(id).into_iter().for_each(|scope| scope.parent = parent);
        id
    }

    /// The scope of the state at `level`, which it opens if there is none.
    pub(crate) fn of_state(&mut self, level: u8) -> ScopeId {
        let known = self.scopes.iter().find(|scope| scope.level == Some(level));
        known.map(|scope| scope.id).unwrap_or_else(|| self.add(Some(level)))
    }

    pub(crate) fn close(&mut self, id: ScopeId) {
        self.scopes.retain(|scope| scope.id != id);
    }

    pub(in crate::mind) fn close_state(&mut self, level: u8) {
        self.scopes.retain(|scope| scope.level != Some(level));
    }

    fn position(&self, id: ScopeId) -> Option<usize> {
        self.scopes.iter().position(|scope| scope.id == id)
    }

    pub(crate) fn scope_mut(&mut self, id: ScopeId) -> Option<&mut Scope> {
        self.scopes.iter_mut().find(|scope| scope.id == id)
    }

    /// The positions of a scope and of the value in it that `name` means within `from`.
    fn find(&self, from: ScopeId, name: &str) -> Option<(usize, usize)> {
        let look =
            |at: usize| Some((at, self.scopes[at].values.iter().position(|(it, _)| it == name)?));
        let trees =
            std::iter::successors(self.position(from), |&at| self.position(self.scopes[at].parent));
        let of_states = || {
            let found = (0..self.scopes.len())
                .filter(|&at| self.scopes[at].level.is_some())
                .filter_map(look);
            found.max_by_key(|&(at, _)| self.scopes[at].level)
        };
        // The limit is for a forged save, whose scopes may lie within each other.
        trees.take(self.scopes.len()).find_map(look).or_else(of_states)
    }

    pub(crate) fn get(&self, from: ScopeId, name: &str) -> Option<&Datum> {
        self.find(from, name).map(|(scope, value)| &self.scopes[scope].values[value].1)
    }

    pub(crate) fn get_mut(&mut self, from: ScopeId, name: &str) -> Option<&mut Datum> {
        self.find(from, name).map(|(scope, value)| &mut self.scopes[scope].values[value].1)
    }
}
