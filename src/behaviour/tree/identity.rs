//! Telling which step of today's tree a step of an earlier one has become.
//!
//! A save cannot hold the old tree, so it holds a [`Mark`] for each running step. A step is known by
//! its label, or else by its content. Steps that are alike, called *twins* here, are told apart by
//! *landmarks*: the tasks and labels near them that occur only once. Where that leaves any doubt,
//! the step counts as gone.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

use super::compiler::MOST_LEVELS;
use crate::behaviour::engine::{Kind, ROOT, Role, StepId, Steps};
use crate::names::RESERVED_PREFIX;
use crate::save::record::{DynRecord, value_hashes};
use crate::save::{self, CatalogOf, SharedText, codec};

/// A hash of a label, or of a step's content.
pub(crate) type Key = [u8; 4];

fn key_of(hash: u64) -> Key {
    (hash as u32).to_le_bytes()
}

fn short(hash: u64) -> [u8; 2] {
    (hash as u16).to_le_bytes()
}

fn hash_of(kind: Kind) -> u64 {
    xxh64(kind.name().as_bytes(), 0)
}

fn fold(hash: u64, part: u64) -> u64 {
    xxh64(&part.to_le_bytes(), hash)
}

/// What a step holds of the game's types.
pub(crate) struct Records<'a> {
    pub(crate) own: Option<&'a dyn DynRecord>,
    pub(crate) asked_by_parent: Option<&'a dyn DynRecord>,
    /// See `Composed::former_hashes`.
    pub(crate) former_hashes: Vec<u64>,
}

/// What is known of each step of one tree.
#[derive(Default)]
pub(crate) struct Identities {
    steps: Vec<Identity>,
    /// In order. A step is here under its content, its label, and its content under former names.
    by_key: HashMap<Key, Vec<StepId>>,
    /// In order.
    landmarks: Vec<StepId>,
    /// Changes with any edit.
    pub(crate) fingerprint: u64,
}

#[derive(Default)]
struct Identity {
    parent: StepId,
    end: StepId,
    role: Role,
    /// It is `None` for a task.
    signature: Option<Signature>,
    content: Key,
    label: Option<Key>,
    mark: OnceLock<SharedText>,
    ban_name: OnceLock<Arc<str>>,
}

/// What a node is, apart from its children. Both are hashes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Signature {
    pub(super) kind: [u8; 2],
    settings: [u8; 2],
}

/// All that a save holds of a step's identity. These types are part of the save format.
#[derive(Serialize, Deserialize)]
pub(super) struct Mark {
    /// How many steps its subtree had, which shows which marks lay within which.
    pub(super) size: u32,
    /// It lay in a held branch.
    pub(super) is_in_branch: bool,
    /// It was a node's own wait for an event, and no step that the user wrote.
    pub(super) is_listener: bool,
    /// Its label's, or else its content's.
    key: Key,
    is_unique: bool,
    /// For a step with a label: its content, if no other step had that.
    content: Option<Key>,
    /// For a twin: the lowest node above it whose content was unique, and how far into that it lay.
    within: Option<(Key, u32)>,
    neighbours: Neighbours,
    /// It is `None` for a task.
    pub(super) own: Option<Level>,
    /// From its parent to the top of its branch.
    pub(super) above: Vec<Level>,
}

/// Where a step lay among its twins, within the lowest node that had a landmark.
#[derive(Serialize, Deserialize)]
struct Neighbours {
    /// The nearest landmark on each side, with how many twins there were from it to the far end of that node.
    before: Option<(Landmark, u32)>,
    after: Option<(Landmark, u32)>,
    /// How many twins there were between those two, and how many of them came before this one.
    count: u32,
    rank: u32,
}

/// A landmark, and how many levels above it some node is.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Landmark {
    key: Key,
    climb: u32,
}

/// How to know a node again, even if what it holds has been edited.
#[derive(Serialize, Deserialize)]
pub(super) struct Level {
    pub(super) signature: Signature,
    label: Option<Key>,
    /// At most two.
    inside: Vec<Landmark>,
    /// None of its siblings had its signature.
    is_only: bool,
}

impl Mark {
    /// The step's number when the mark was made, which starts its text.
    pub(super) fn step_in(text: &str) -> Option<StepId> {
        text.split_once(':')?.0.parse().ok()
    }

    pub(super) fn is_of_kind(text: &str, kind: Kind) -> bool {
        Self::parse(text)
            .and_then(|mark| mark.own)
            .is_some_and(|own| own.signature.kind == short(hash_of(kind)))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let bytes = STANDARD_NO_PAD.decode(text.split_once(':')?.1).ok()?;
        // Finding its step recurses once for each level, and a save can be forged.
        codec::from_plain_bytes(&bytes).filter(|mark: &Self| mark.above.len() <= MOST_LEVELS + 1)
    }
}

impl Identities {
    pub(crate) fn new<'a>(steps: &Steps, records_of: &dyn Fn(StepId) -> Records<'a>) -> Self {
        let mut this = Self::default();
        // For each step, a hash of all in it, and a hash of that with its labels. Children come first.
        let mut hashes = vec![(0, 0); steps.0.len()];
        for (id, step) in (0..steps.len()).zip(&steps.0).rev() {
            let records = records_of(id);
            let mut under_each_name = records.own.map(value_hashes).unwrap_or_default();
            under_each_name.extend(records.former_hashes);
            let under_each_name = if step.role == Role::Listener {
                // So that no wait which the user wrote is ever taken for it.
                Vec::from_iter(under_each_name.iter().map(|&hash| fold(hash, 1)))
            } else {
                under_each_name
            };
            let own = under_each_name.first().copied().unwrap_or(0);
            let kind = steps.kind(id).map(hash_of);
            let settings =
                step.node.as_ref().map_or(own, |node| fold(own, save::value_hash(&node.params)));
            let (mut whole, mut labelled) =
                (fold(kind.unwrap_or(0), settings), step.unsaved.map_or(0, |it| it.whole));
            for child in steps.children(id) {
                let asked = records_of(child).asked_by_parent.map(value_hashes).unwrap_or_default();
                let edge = (
                    steps[child].role as u8,
                    steps[child].weight,
                    steps[child].case,
                    asked.first(),
                );
                whole = fold(fold(whole, save::value_hash(&edge)), hashes[child as usize].0);
                labelled = fold(labelled, hashes[child as usize].1);
            }
            let label = step
                .label
                .as_ref()
                .map(|label| xxh64(label.as_bytes(), 1))
                .or(step.unsaved.map(|it| it.known_as));
            hashes[id as usize] = (whole, fold(fold(labelled, whole), label.unwrap_or(0)));

            // A game's composite is the same step whatever its held branches have become.
            let content = key_of(if kind.is_some() { whole } else { own });
            let former =
                under_each_name.iter().skip(1).filter(|_| kind.is_none()).map(|&hash| key_of(hash));
            for key in former.chain([content]).chain(label.map(key_of)) {
                this.by_key.entry(key).or_default().push(id);
            }

            this.steps.push(Identity {
                parent: step.parent,
                end: step.end,
                role: step.role,
                signature: kind
                    .map(|kind| Signature { kind: short(kind), settings: short(settings) }),
                content,
                label: label.map(key_of),
                ..Identity::default()
            });
        }
        this.steps.reverse();
        this.by_key.values_mut().for_each(|ids| ids.reverse());
        this.fingerprint = hashes[0].1;
        this.with_landmarks()
    }

    fn with_landmarks(mut self) -> Self {
        let is_landmark = |&id: &StepId| {
            let step = self.step(id);
            let outlives_edits =
                step.label.is_some() || step.signature.is_none() || step.end == id + 1;
            outlives_edits && self.only(self.key(id)) == Some(id)
        };
        self.landmarks = (0..self.steps.len() as StepId).filter(is_landmark).collect();
        self
    }

    fn step(&self, id: StepId) -> &Identity {
        &self.steps[id as usize]
    }

    pub(crate) fn key(&self, id: StepId) -> Key {
        self.step(id).label.unwrap_or(self.step(id).content)
    }

    /// The key that a task has now, which had `key` under a former name.
    #[cfg(feature = "data")]
    pub(super) fn key_today(&self, key: Key) -> Key {
        let steps = self.twins(key, ROOT, StepId::MAX).iter().map(|&id| self.step(id));
        let is_current = steps.clone().any(|step| step.content == key || step.label == Some(key));
        steps.clone().next().filter(|_| !is_current).map_or(key, |step| step.content)
    }

    pub(super) fn signature(&self, id: StepId) -> Option<Signature> {
        self.step(id).signature
    }

    /// The steps with this key, from `first` up to `end`.
    fn twins(&self, key: Key, first: StepId, end: StepId) -> &[StepId] {
        between(self.by_key.get(&key).map_or(&[], Vec::as_slice), first, end)
    }

    fn only(&self, key: Key) -> Option<StepId> {
        if let [only] = *self.twins(key, ROOT, StepId::MAX) { Some(only) } else { None }
    }

    fn path_up(&self, id: StepId) -> impl Iterator<Item = StepId> + Clone {
        std::iter::successors(Some(id), |&id| (id != ROOT).then(|| self.step(id).parent))
    }

    /// The children of `parent` that are nodes with this signature.
    fn children_like(&self, parent: StepId, signature: Signature) -> impl Iterator<Item = StepId> {
        let within = move |child| Some(child).filter(|&child| child < self.step(parent).end);
        let children =
            std::iter::successors(within(parent + 1), move |&child| within(self.step(child).end));
        children.filter(move |&child| self.step(child).signature == Some(signature))
    }

    /// What the mind keeps a ban on this option under.
    pub(crate) fn ban_name(&self, id: StepId) -> &Arc<str> {
        let name =
            || format!("{RESERVED_PREFIX}ban {:08x}", u32::from_le_bytes(self.key(id))).into();
        self.step(id).ban_name.get_or_init(name)
    }
}

fn between(ids: &[StepId], first: StepId, end: StepId) -> &[StepId] {
    let ids = &ids[ids.partition_point(|&id| id < first)..];
    &ids[..ids.partition_point(|&id| id < end)]
}

/// Making marks.
impl Identities {
    pub(crate) fn mark(&self, id: StepId) -> &SharedText {
        self.step(id).mark.get_or_init(|| {
            let bytes = codec::plain_bytes(&self.make_mark(id));
            SharedText::new(&format!("{id}:{}", STANDARD_NO_PAD.encode(bytes)))
        })
    }

    fn make_mark(&self, id: StepId) -> Mark {
        let (step, key) = (self.step(id), self.key(id));
        let is_unique = self.only(key).is_some();
        let unique_above = self
            .path_up(id)
            .find(|&it| self.signature(it).is_some() && self.only(self.step(it).content).is_some());
        let in_branch =
            self.path_up(id).take_while(|&it| it != ROOT && self.step(it).role != Role::Held);
        Mark {
            size: step.end - id,
            is_in_branch: self.path_up(id).any(|it| self.step(it).role == Role::Held),
            is_listener: step.role == Role::Listener,
            key,
            is_unique,
            content: step.label.and(self.only(step.content)).map(|_| step.content),
            within: unique_above.filter(|_| !is_unique).map(|it| (self.step(it).content, id - it)),
            neighbours: self.neighbours(id),
            own: self.level(id, None),
            above: in_branch
                .filter_map(|child| self.level(self.step(child).parent, Some(child)))
                .collect(),
        }
    }

    /// The nearest landmark on each side of `child`, within `node`.
    fn landmarks_round(&self, child: StepId, node: StepId) -> [Option<StepId>; 2] {
        let before = between(&self.landmarks, node, child).last();
        [
            before.copied(),
            between(&self.landmarks, self.step(child).end, self.step(node).end).first().copied(),
        ]
    }

    fn landmark(&self, id: StepId, node: StepId) -> Landmark {
        Landmark {
            key: self.key(id),
            climb: self.path_up(id).take_while(|&it| it != node).count() as u32,
        }
    }

    fn neighbours(&self, id: StepId) -> Neighbours {
        let scope = self
            .path_up(id)
            .find(|&node| self.landmarks_round(id, node) != [None; 2])
            .unwrap_or(ROOT);
        let ([before, after], scope_end) = (self.landmarks_round(id, scope), self.step(scope).end);
        let count = |first, end| self.twins(self.key(id), first, end).len() as u32;
        Neighbours {
            before: before.map(|it| (self.landmark(it, scope), count(it, scope_end))),
            after: after.map(|it| (self.landmark(it, scope), count(scope, it))),
            count: count(before.unwrap_or(scope), after.unwrap_or(scope_end)),
            rank: count(before.unwrap_or(scope), id),
        }
    }

    /// For a `node` that is above the marked step, `child` is the one that leads there. That may be
    /// what a patch removes, so the landmarks are taken from beside it.
    fn level(&self, node: StepId, child: Option<StepId>) -> Option<Level> {
        let (step, signature) = (self.step(node), self.signature(node)?);
        let inside = match child {
            Some(child) => self.landmarks_round(child, node),
            None => {
                let all = between(&self.landmarks, node + 1, step.end);
                [all.first().copied(), all.last().copied()]
            }
        };
        Some(Level {
            signature,
            label: step.label.filter(|&label| self.only(label).is_some()),
            inside: inside
                .into_iter()
                .flatten()
                .filter(|&it| it != node)
                .map(|it| self.landmark(it, node))
                .collect(),
            is_only: node == ROOT || self.children_like(step.parent, signature).nth(1).is_none(),
        })
    }
}

/// Following marks.
impl Identities {
    /// What the step with this mark has become.
    pub(crate) fn find_marked(&self, text: &SharedText) -> Option<StepId> {
        let same = Mark::step_in(text)
            .filter(|&id| (id as usize) < self.steps.len() && self.mark(id) == text);
        same.or_else(|| self.find(&Mark::parse(text)?))
    }

    pub(super) fn find(&self, mark: &Mark) -> Option<StepId> {
        let in_unchanged_node = || {
            let id = mark.within.and_then(|(key, offset)| self.only(key)?.checked_add(offset))?;
            self.twins(mark.key, id, id.saturating_add(1)).first().copied()
        };
        (self.only(mark.key).filter(|_| mark.is_unique))
            .or_else(in_unchanged_node)
            .or_else(|| self.find_among_twins(mark.key, &mark.neighbours))
            .or_else(|| self.find_by_content(mark))
            .or_else(|| self.find_level(mark.own.as_ref()?, &mark.above))
    }

    /// For a step that had a label: the one that has its content today.
    pub(super) fn find_by_content(&self, mark: &Mark) -> Option<StepId> {
        self.only(mark.content?)
    }

    /// Today's step for a landmark, and the node that is as far above it as some node was.
    fn follow(&self, landmark: Landmark) -> Option<(StepId, StepId)> {
        let id = self.only(landmark.key)?;
        Some((id, self.path_up(id).nth(landmark.climb as usize).unwrap_or(ROOT)))
    }

    fn find_among_twins(&self, key: Key, old: &Neighbours) -> Option<StepId> {
        // The twin of this rank, if there are as many as there were.
        let pick = |first, end, count: u32, rank: u32| {
            let twins = self.twins(key, first, end);
            twins.get(rank as usize).copied().filter(|_| twins.len() == count as usize)
        };
        if old.before.is_none() && old.after.is_none() {
            return pick(ROOT, StepId::MAX, old.count, old.rank);
        }
        let [before, after] =
            [old.before, old.after].map(|side| Some((self.follow(side?.0)?, side?.1)));
        let by_before =
            before.and_then(|((id, scope), count)| pick(id, self.step(scope).end, count, old.rank));
        let by_after = after.and_then(|((id, scope), count)| {
            pick(scope, id, count, count.checked_sub(old.count)?.checked_add(old.rank)?)
        });
        let agreed =
            by_before.or(by_after).filter(|_| by_before.zip(by_after).is_none_or(|(a, b)| a == b));
        match before.zip(after) {
            Some((((first, _), _), ((end, _), _))) if first < end => {
                pick(first, end, old.count, old.rank)
                    .or(agreed.filter(|id| (first..end).contains(id)))
            }
            _ => agreed,
        }
    }

    fn find_level(&self, level: &Level, above: &[Level]) -> Option<StepId> {
        let is_of_kind = |&id: &StepId| {
            self.signature(id).is_some_and(|signature| signature.kind == level.signature.kind)
        };
        let by_landmarks = || {
            let mut nodes =
                level.inside.iter().filter_map(|&it| Some(self.follow(it)?.1)).filter(is_of_kind);
            nodes.next().filter(|&first| nodes.all(|other| other == first))
        };
        let by_parent = || {
            let Some((parent, above)) = above.split_first() else {
                return Some(ROOT).filter(is_of_kind);
            };
            let mut alike = self.children_like(self.find_level(parent, above)?, level.signature);
            alike.next().filter(|_| level.is_only && alike.next().is_none())
        };
        level.label.and_then(|label| self.only(label)).or_else(by_landmarks).or_else(by_parent)
    }

    /// Today's step for each node of this kind that was above the marked one, nearest first.
    pub(super) fn find_above(&self, mark: &Mark, kind: Kind) -> impl Iterator<Item = StepId> {
        let levels = (0..mark.above.len())
            .filter(move |&at| mark.above[at].signature.kind == short(hash_of(kind)));
        levels.filter_map(|at| self.find_level(&mark.above[at], &mark.above[at + 1..]))
    }

    /// The nearest node above the marked step that today's tree still has.
    pub(super) fn find_enclosing(&self, mark: &Mark) -> Option<StepId> {
        (0..mark.above.len()).find_map(|at| self.find_level(&mark.above[at], &mark.above[at + 1..]))
    }
}

/// Where the item at `position` of a list with the keys `old` is in one with the keys `new`.
#[cfg(feature = "data")]
pub(crate) fn find_in_list(old: &[Key], position: usize, new: &[Key]) -> Option<usize> {
    let identities = |keys: &[Key]| {
        let mut list = Identities::default();
        list.steps.push(Identity { end: keys.len() as StepId + 1, ..Identity::default() });
        for (id, &content) in (1..).zip(keys) {
            list.steps.push(Identity { end: id + 1, content, ..Identity::default() });
            list.by_key.entry(content).or_default().push(id);
        }
        list.with_landmarks()
    };
    old.get(position)?;
    Some(identities(new).find(&identities(old).make_mark(position as StepId + 1))? as usize - 1)
}

/// `name`, and each former name of the task that is registered under it.
pub(crate) fn names_of_task(game: CatalogOf, name: &'static str) -> Vec<&'static str> {
    let info = game().ok().and_then(|catalog| catalog.by_name(save::Kind::Task, name));
    [name].into_iter().chain(info.into_iter().flat_map(|info| info.names())).collect()
}
