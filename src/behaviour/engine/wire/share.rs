//! Letting agents that shared a composite share it again after a restore.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use crate::behaviour::engine::ROOT;

use super::write::{Written, hash_of_definition};

type AnyPlan = dyn Any + Send + Sync;

/// The plan that an earlier restore has made of the same definition, or else `plan` itself.
///
/// Each agent's save holds a copy of a tree that they all shared. Children are shared first, and then
/// write only their serial numbers, so this costs no more for a deep tree.
pub(super) fn share(composite: &dyn Written, plan: Arc<AnyPlan>) -> Arc<AnyPlan> {
    type Plans = HashMap<(TypeId, u8, u128), Weak<AnyPlan>>;
    static PLANS: LazyLock<Mutex<Plans>> = LazyLock::new(Mutex::default);

    let Some(hash) = hash_of_definition(composite) else { return plan };
    let key = ((*plan).type_id(), composite.steps().node(ROOT).kind as u8, hash);
    let mut plans = PLANS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(shared) = plans.get(&key).and_then(Weak::upgrade) {
        drop(plans);
        return shared;
    }
    if plans.len() == plans.capacity() {
        plans.retain(|_, plan| plan.strong_count() > 0);
        // Room for as many again, so that the next sweep is paid for by as many new plans.
        let live = plans.len();
        plans.reserve(live);
    }
    plans.insert(key, Arc::downgrade(&plan));
    plan
}
