//! Joining handles to their stores, across the parts of one save.
//!
//! serde gives a value no way to reach the others in its save, so they meet in a thread-local for
//! the length of a save or a restore.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::handle::{Home, Token};

thread_local! {
    static LINKS: RefCell<Option<Links>> = const { RefCell::new(None) };
}

const OUTSIDE: &str = "handles and their stores load only as part of a schedule's save: keep \
                       them in saved systems, or save the handle's `id()` instead";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Whatever is loaded meanwhile is only the trial of a part that has been saved.
    Save,
    Restore,
    /// Systems may be dropped, which leaves the handles to their stores with none.
    RestoreAndDrop,
}

struct Links {
    mode: Mode,
    stores: BTreeMap<String, Link>,
    trials: Vec<Arc<Home>>,
}

struct Link {
    home: Arc<Home>,
    is_present: bool,
    /// These keep each entity's count above zero until all its handles have loaded.
    tokens: BTreeMap<u64, Arc<Token>>,
    living: BTreeSet<u64>,
}

impl Link {
    fn new(home: Arc<Home>) -> Self {
        Self { home, is_present: false, tokens: BTreeMap::new(), living: BTreeSet::new() }
    }

    fn token(&mut self, id: u64) -> Arc<Token> {
        let new = || Arc::new(Token { id, home: Arc::clone(&self.home) });
        Arc::clone(self.tokens.entry(id).or_insert_with(new))
    }
}

/// Runs a whole save or restore, and then checks that each handle in it has its entity.
pub(super) fn scope<T>(mode: Mode, work: impl FnOnce() -> T) -> (T, Result<(), String>) {
    /// Puts back the scope of an enclosing save, after a panic too.
    struct Outer(Option<Links>);

    impl Drop for Outer {
        fn drop(&mut self) {
            LINKS.set(self.0.take());
        }
    }

    let links = Links { mode, stores: BTreeMap::new(), trials: Vec::new() };
    let _outer = Outer(LINKS.replace(Some(links)));
    let result = work();
    let stores = LINKS.take().map(|links| links.stores).unwrap_or_default();
    let mut kept = stores.iter().filter(|(_, it)| it.is_present || mode != Mode::RestoreAndDrop);
    (result, kept.try_for_each(|(name, link)| check(name, link)))
}

fn check(name: &str, link: &Link) -> Result<(), String> {
    if !link.is_present {
        return Err(format!("a handle is to the store `{name}`, which no saved system holds"));
    }
    match link.tokens.keys().find(|id| !link.living.contains(id)) {
        Some(id) => Err(format!("a handle is to #{id}, which the store `{name}` lacks")),
        None => Ok(()),
    }
}

/// Notes that a store, or a handle to it, is being saved.
pub(super) fn note_saved(home: &Arc<Home>, is_store: bool) -> Result<(), String> {
    LINKS.with_borrow_mut(|links| {
        let Some(links) = links.as_mut().filter(|links| links.mode == Mode::Save) else {
            return Ok(());
        };
        if links.trials.iter().any(|trial| Arc::ptr_eq(trial, home)) {
            return Ok(());
        }
        let link = links.stores.entry(home.name.clone());
        let link = link.or_insert_with(|| Link::new(Arc::clone(home)));
        link.is_present |= is_store;
        if Arc::ptr_eq(&link.home, home) { Ok(()) } else { Err(twice(&home.name)) }
    })
}

fn twice(name: &str) -> String {
    format!("two stores of entities are named `{name}`; give each a name of its own")
}

/// The token for a handle that is being loaded.
pub(super) fn token(store: &str, id: u64) -> Result<Arc<Token>, String> {
    with_link(store, |link, _| Ok(link.token(id)))
}

/// The home for a store that is being loaded, and a token for each of its entities.
pub(super) fn store(name: &str, entities: &[u64]) -> Result<(Arc<Home>, Vec<Arc<Token>>), String> {
    with_link(name, |link, is_trial| {
        if link.home.has_store() && !is_trial {
            return Err(twice(name));
        }
        link.home.set_has_store(true);
        (link.is_present, link.living) = (true, entities.iter().copied().collect());
        Ok((Arc::clone(&link.home), entities.iter().map(|&id| link.token(id)).collect()))
    })
}

fn with_link<T>(
    name: &str,
    visit: impl FnOnce(&mut Link, bool) -> Result<T, String>,
) -> Result<T, String> {
    LINKS.with_borrow_mut(|links| match links.as_mut().ok_or(OUTSIDE)? {
        Links { mode: Mode::Save, trials, .. } => {
            let known = trials.iter().find(|trial| trial.name == name && trial.has_store());
            let home = known.cloned().unwrap_or_else(|| Home::new(name.to_owned(), true));
            trials.extend(known.is_none().then(|| Arc::clone(&home)));
            visit(&mut Link::new(home), true)
        }
        Links { stores, .. } => {
            let new = || Link::new(Home::new(name.to_owned(), false));
            visit(stores.entry(name.to_owned()).or_insert_with(new), false)
        }
    })
}
