//! A safe point: the hooks that changes to the scene have called for.
//!
//! Which hook is due follows from each object's saved state, and that state changes before the
//! hook runs. So none is lost or repeated, across a save or a panic.

use super::boxed::Hook;
use super::node::{Fate, Node, Stage};
use super::round::Round;
use super::update::Turn;
use super::{ObjectId, Report, Scene, SceneGame};
use crate::time::Nanos;

/// Hooks may call for further hooks, for ever.
pub(super) const MAX_ROUNDS: usize = 16;

impl<G: SceneGame> Scene<G> {
    /// A safe point with no update: asks after assets, runs the hooks that are waiting, and despawns
    /// what is to be despawned. No time passes.
    pub fn settle(&mut self, world: &mut G::World<'_>) -> Report {
        let mut report = Report::default();
        if self.is_in_hook {
            log::error!("ignored an update of a scene from inside one of its own hooks");
            return report;
        }
        self.poll_assets(world, &mut report);
        if self.assets.is_restoring() {
            return report;
        }
        std::mem::take(&mut self.stalled).into_iter().for_each(|top| self.unsettle_branch(top));
        for _ in 0..MAX_ROUNDS {
            if self.unsettled.is_empty() {
                return report;
            }
            if Round::start(self).run(world, &mut report).is_break() {
                break;
            }
        }
        if let Some(name) = self.unsettled.first().and_then(|&id| self.name(id)) {
            log::warn!("hooks have led to others {MAX_ROUNDS} times over; those of `{name}` wait");
        }
        report
    }

    pub(super) fn unsettle(&mut self, id: ObjectId) {
        if self
            .node_mut(id)
            .is_some_and(|node| !std::mem::replace(&mut node.life.is_unsettled, true))
        {
            self.unsettled.push(id);
        }
    }

    pub(super) fn unsettle_branch(&mut self, top: ObjectId) {
        Vec::from_iter(self.branch(top)).into_iter().for_each(|id| self.unsettle(id));
    }

    /// Moves a living object on from the stage `from`, if its parent has reached `parent`.
    pub(super) fn advance(&mut self, id: ObjectId, from: Stage, parent: Stage, to: Stage) -> bool {
        let is_ready = self.living(id).is_some_and(|node| {
            node.life.stage == from
                && self.node(node.parent).is_some_and(|it| it.life.stage >= parent)
        });
        if is_ready {
            if to == Stage::Begun {
                self.leave_parent(id);
            }
            let now = self.now;
            self.change(id, |node| {
                (node.life.age, node.life.counted) = (node.age(now), now);
                node.life.stage = to;
                if to == Stage::AllBegun && node.derived.waits_for_children {
                    node.life.last_ran = node.life.age;
                }
            });
        }
        is_ready
    }

    pub(super) fn is_top_of_doomed(&self, id: ObjectId) -> bool {
        let doomed = self.node(id).filter(|node| node.life.fate != Fate::Lives);
        doomed.is_some_and(|node| self.living(node.parent).is_some())
    }

    pub(super) fn living(&self, id: ObjectId) -> Option<&Node<G>> {
        self.node(id).filter(|node| node.life.fate == Fate::Lives)
    }

    /// Tells an object's old parent that it has left, and its new one that it has come.
    pub(super) fn introduce(&mut self, world: &mut G::World<'_>, id: ObjectId) {
        if let Some(node) = self.node(id)
            && let Some(old) = node.life.known_to.filter(|&old| old != node.parent)
        {
            self.change(id, |node| node.life.known_to = None);
            self.call(world, old, Hook::ChildRemoved(id));
        }
        let is_ready = |node: &&Node<G>| node.life.stage >= Stage::Dormant;
        if let Some(node) = self.living(id).filter(is_ready).filter(|it| it.life.known_to.is_none())
            && let Some(parent) = self.node(node.parent).filter(is_ready).map(|parent| parent.id)
        {
            self.change(id, |node| node.life.known_to = Some(parent));
            self.call(world, parent, Hook::ChildAdded(id));
        }
    }

    pub(super) fn tell_of_pause(&mut self, world: &mut G::World<'_>, id: ObjectId) {
        let Some(node) = self.living(id).filter(|node| node.has_begun()) else { return };
        let paused = node.derived.speed.paused;
        if paused != node.life.heard_pause {
            self.change(id, |node| node.life.heard_pause = paused);
            self.call(world, id, if paused { Hook::Pause } else { Hook::Resume });
        }
    }

    pub(super) fn despawn_now(&mut self, world: &mut G::World<'_>, top: ObjectId) {
        let mut branch = Vec::from_iter(self.branch(top));
        for &id in &branch {
            let Some(node) = self.node_mut(id).filter(|node| node.life.fate != Fate::Warned) else {
                continue;
            };
            node.life.fate = Fate::Warned;
            if node.life.stage >= Stage::Initialised {
                self.call(world, id, Hook::BeforeDespawn);
            }
        }
        self.sort(&mut branch, |order, slot| order.postorder(slot));
        for id in branch {
            if let Some(parent) = self.node_mut(id).and_then(|node| node.life.known_to.take()) {
                self.call(world, parent, Hook::ChildRemoved(id));
            }
            let Some(node) = self.unseat(id) else { continue };
            let (age, Some(mut object)) = (node.age(self.now), node.object) else { continue };
            let mut ending = Ok(());
            if node.life.stage >= Stage::Initialised {
                let turn = Turn { id, dt: Nanos::ZERO, age };
                ending = self.call_object(world, &mut object, Hook::AfterDespawn, turn);
            }
            if let Some(place) = self.kept.get_mut(&id) {
                *place = Some(object);
            } else if let Some(pool) = node.pool.filter(|_| ending.is_ok()) {
                self.return_to(&pool, object);
            }
            ending.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }

    pub(super) fn sort(
        &self,
        ids: &mut Vec<ObjectId>,
        label: impl Fn(&super::Order, usize) -> u64,
    ) {
        ids.retain(|&id| self.node(id).is_some());
        ids.sort_unstable_by_key(|id| label(&self.order, id.slot()));
    }
}
