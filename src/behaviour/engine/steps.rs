//! The structure of a plan, which is the same in every game.

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::shortcut::{Guard, Route};
use super::{Fate, Kind};
use crate::behaviour::nodes::{Ending, Rule};

/// A step's position in [`Steps`].
pub(crate) type StepId = u32;

pub(crate) const ROOT: StepId = 0;

/// A tree in one list. Each step is followed by all that lies beneath it, so a subtree is a range.
#[derive(Clone, Default)]
pub(crate) struct Steps(pub(crate) Vec<Step>);

/// A node, or a task that a node runs.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// It is `None` for a task.
    pub(crate) node: Option<Node>,
    /// The registered name of the task or the composite.
    pub(crate) name: &'static str,
    pub(crate) label: Option<Arc<str>>,
    /// The root is its own parent.
    pub(crate) parent: StepId,
    /// The first step after its subtree.
    pub(crate) end: StepId,
    pub(crate) role: Role,
    /// Its share of a `RandomChoice`.
    pub(crate) weight: f32,
    /// The value for which a `Switch` runs it.
    pub(crate) case: i32,
    /// Whether a `Priority` has a condition for it.
    pub(crate) is_guarded: bool,
    pub(crate) fate: Fate,
    /// The name and time of a cooldown that would make it fail as it starts.
    pub(crate) cooldown: Option<(Arc<str>, Duration)>,
    pub(crate) unsaved: Option<Unsaved>,
    /// Whether it holds a wait for an event.
    pub(crate) listens: bool,
    /// For a task that a turn may go straight to, what must hold for that: see `shortcut.rs`.
    pub(crate) guards: Option<Box<[Guard]>>,
    /// For a task: what starts when it is done, if that is known beforehand.
    pub(crate) route: Option<Box<Route>>,
}

/// Hashes of the part of a step's task that is not saved.
#[derive(Clone, Copy)]
pub(crate) struct Unsaved {
    /// Only the tree's fingerprint takes it in.
    pub(crate) whole: u64,
    /// It serves as the label of a step that has none, to tell that from others of its type.
    pub(crate) known_as: u64,
}

/// What a step is to its parent. A node's children come in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    #[default]
    Main,
    /// An `otherwise`, a recovery or a clean-up. A node has at most one.
    Extra,
    /// A wait that runs beside the others, so that its node learns of an event.
    Listener,
    /// The child of a game's own composite, or an entry in a data state's list. Its holder runs it
    /// through a `Tree` of its own.
    Held,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) params: Params,
}

/// The settings of every kind of node. Each kind reads only its own.
///
/// A node's identity in a save is a hash of these, so their names are part of the save format.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Params {
    pub(crate) reactive: bool,
    pub(crate) shuffled: bool,
    /// A label, or what the mind keeps a cooldown or a place under.
    #[serde(serialize_with = "write_name")]
    pub(crate) name: Option<Arc<str>>,
    /// A timeout, a cooldown or a commitment.
    pub(crate) time: Duration,
    pub(crate) times: Option<u32>,
    pub(crate) up_to: Option<u32>,
    pub(crate) rule: Rule,
    pub(crate) outcome: Ending,
    pub(crate) inertia: f32,
    pub(crate) ban: Option<Duration>,
    pub(crate) interval: Option<Duration>,
}

fn write_name<S: Serializer>(name: &Option<Arc<str>>, to: S) -> Result<S::Ok, S::Error> {
    name.as_deref().serialize(to)
}

impl Params {
    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}

impl std::ops::Index<StepId> for Steps {
    type Output = Step;

    #[inline]
    fn index(&self, id: StepId) -> &Step {
        &self.0[id as usize]
    }
}

impl std::ops::IndexMut<StepId> for Steps {
    fn index_mut(&mut self, id: StepId) -> &mut Step {
        &mut self.0[id as usize]
    }
}

impl Steps {
    /// One node, with no children yet.
    pub(crate) fn of(kind: Kind, params: Params) -> Self {
        let node = Some(Node { kind, params });
        let mut steps = Self(Vec::with_capacity(2));
        steps.0.push(Step { node, name: kind.name(), end: 1, ..Step::default() });
        steps
    }

    pub(crate) fn len(&self) -> StepId {
        self.0.len() as StepId
    }

    /// The step `id`, and all beneath it.
    #[inline]
    pub(crate) fn subtree(&self, id: StepId) -> Range<StepId> {
        id..self[id].end
    }

    #[inline]
    pub(crate) fn node(&self, id: StepId) -> &Node {
        self[id].node.as_ref().expect("only a node has logic")
    }

    pub(crate) fn params_mut(&mut self, id: StepId) -> &mut Params {
        &mut self[id].node.as_mut().expect("only a node has settings").params
    }

    pub(crate) fn kind(&self, id: StepId) -> Option<Kind> {
        self[id].node.as_ref().map(|node| node.kind)
    }

    /// In every role.
    #[inline]
    pub(crate) fn children(&self, id: StepId) -> impl Iterator<Item = StepId> + Clone {
        let within = move |child| Some(child).filter(|&child| child < self[id].end);
        successors(within(id + 1), move |&child| within(self[child].end))
    }

    #[inline]
    pub(crate) fn in_role(&self, id: StepId, role: Role) -> impl Iterator<Item = StepId> + Clone {
        self.children(id).filter(move |&child| self[child].role == role)
    }

    #[inline]
    pub(crate) fn main_children(&self, id: StepId) -> impl Iterator<Item = StepId> + Clone {
        self.in_role(id, Role::Main)
    }

    pub(crate) fn extra_child(&self, id: StepId) -> Option<StepId> {
        self.in_role(id, Role::Extra).next()
    }

    #[inline]
    pub(crate) fn next_sibling(&self, id: StepId) -> Option<StepId> {
        let (next, end) = (self[id].end, self[self[id].parent].end);
        (next < end && self[next].role == Role::Main).then_some(next)
    }

    /// `id`, its parent, and so on to the root.
    #[inline]
    pub(crate) fn path_up(&self, id: StepId) -> impl Iterator<Item = StepId> + Clone {
        successors(Some(id), |&id| (id != ROOT).then(|| self[id].parent))
    }

    /// The top of the part that runs `id`: the held step that it lies in, or else the root.
    pub(crate) fn branch_of(&self, id: StepId) -> StepId {
        self.path_up(id).find(|&id| self[id].role == Role::Held).unwrap_or(ROOT)
    }

    /// The `before_stopping` of a `WindDown` in `top`, if `id` is that step or is within it.
    pub(crate) fn wind_down_around(&self, top: StepId, id: StepId) -> Option<StepId> {
        self.path_up(id).take_while(|&id| id > top).find(|&id| {
            let node = self[id].parent;
            self.kind(node) == Some(Kind::WindDown) && id != node + 1
        })
    }

    /// The nodes and labels from `top` down to `id`, such as `Repeat > "patrol"`, if there are any.
    pub(crate) fn describe_path(&self, top: StepId, id: StepId) -> Option<String> {
        let name = |id: StepId| match (&self[id].label, self.kind(id)) {
            (Some(label), _) => Some(format!("{label:?}")),
            (None, kind) => kind.map(|kind| kind.short_name().to_owned()),
        };
        let mut names =
            Vec::from_iter(self.path_up(id).take_while(|&id| id >= top).filter_map(name));
        names.reverse();
        (!names.is_empty()).then(|| names.join(" > "))
    }

    /// An option's name, or else its position.
    pub(crate) fn describe_option(&self, id: StepId) -> String {
        match (&self[id].label, self[id].role) {
            (Some(label), _) => format!("{label:?}"),
            (None, Role::Extra) => "its `otherwise`".to_owned(),
            (None, _) => format!(
                "option {}",
                self.children(self[id].parent).take_while(|&it| it < id).count()
            ),
        }
    }

    /// For a plan of one node: where its next child of `role` belongs, and whether that replaces one.
    pub(crate) fn place_for(&self, role: Role) -> (usize, bool) {
        let after = 1 + self.0[1..].partition_point(|step| step.role <= role);
        let replaces = role == Role::Extra && self.0[after - 1].role == Role::Extra;
        (after - usize::from(replaces), replaces)
    }

    /// For a plan of one node, once it has gained a child at `first` or its settings have changed.
    pub(crate) fn renumber_from(&mut self, first: StepId) {
        self[ROOT].end = self.len();
        for id in first..self.len() {
            self[id].end = id + 1;
            self[id].guards = self.find_guards(id, false);
            self[ROOT].listens |= self[id].listens;
        }
    }
}
