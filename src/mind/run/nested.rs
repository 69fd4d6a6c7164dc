//! Nested states: the way from the active ones to another, and calling each state of the active path.

use std::ops::ControlFlow::Continue;
use std::ops::Range;

use smallvec::SmallVec;

use super::state_runner::StateRunner;
use super::think::Flow;
use crate::kept_name::KeptName;
use crate::mind::erased::ErasedState;
use crate::mind::store::backlog::Backlog;
use crate::mind::store::family::{Active, MAX_DEPTH, is_stand_in};
use crate::mind::store::order::BoxedChange;
use crate::mind::store::stack::Stack;
use crate::mind::store::waiting::{AskedChange, Manner};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{BoxedState, Game, Mind, MindEvent, Nesting, Source, StateContext};
use crate::time::Moment;

type StateHook<'a, G> = dyn Fn(&mut dyn ErasedState<G>, &mut StateContext<G>) + 'a;

/// What a change of state leaves and enters.
pub(super) struct Way<G: Game> {
    /// How many states in the stack stay.
    pub(super) kept: usize,
    /// Whether the last of those is the parent of the first state to enter.
    pub(super) is_within: bool,
    /// The ancestors to enter before the state that was asked for, innermost first.
    pub(super) parents: SmallVec<[BoxedState<G>; 2]>,
    /// That state's own.
    pub(super) nesting: Nesting<G>,
}

impl<G: Game> Mind<G> {
    /// Makes the top state and its parents the active path, each with the sleep that it had left.
    pub(in crate::mind) fn activate_path(&mut self) {
        activate_path(&mut self.backlog, &mut self.stack, self.clock);
    }
}

fn activate_path<G: Game>(backlog: &mut Backlog<G>, stack: &mut Stack<G>, now: Moment) {
    let (Some(top), Some(extras)) = (stack.frames.len().checked_sub(1), backlog.extras()) else {
        return;
    };
    let base = extras.family.root_of(top);
    if base < top {
        let family = &mut backlog.extras_mut().family;
        family.base = base as u8;
        for frame in &stack.frames[base..] {
            family.path.push(Active { name: frame.state.name(), wake: now + frame.sleep_left });
        }
        stack.wake = family.first_wake();
        backlog.set_nested(true);
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    /// The places in the stack of the active states.
    #[inline]
    pub(super) fn active_levels(&self) -> Range<usize> {
        let height = self.stack.frames.len();
        usize::from(self.cx.backlog.base(height.saturating_sub(1) as u8))..height
    }

    /// It is `None` if the change cannot be made, which it logs.
    #[inline]
    pub(super) fn find_way(&self, asked: &AskedChange<G>) -> Option<Way<G>> {
        let active = self.active_levels();
        let asker =
            usize::from(asked.manner.level).min(active.end.saturating_sub(1)).max(active.start);
        let (state, kept, may_stay) = match &asked.change {
            BoxedChange::Push(state) => (state, active.end, 0),
            BoxedChange::Reset(state) => (state, 0, 0),
            BoxedChange::Switch(state) => {
                let may_stay = asker + usize::from(!asked.manner.reenters) - active.start;
                (state, active.start, may_stay.min(active.len()))
            }
            BoxedChange::End => {
                let is_within = asker > active.start;
                return Some(Way {
                    kept: asker,
                    is_within,
                    parents: SmallVec::new(),
                    nesting: Nesting::new(),
                });
            }
        };
        let mut way = Way {
            kept,
            is_within: false,
            parents: SmallVec::new(),
            nesting: self.nesting_of(state),
        };
        if way.nesting.parent_name.is_some()
            && let Err(fault) = self.find_parents(&mut way, may_stay)
        {
            log::error!(
                "agent {}: dropped `{}`, because {fault}",
                self.cx.address(),
                asked.change.by_name()
            );
            return None;
        }
        Some(way)
    }

    /// Goes up from a state until it meets one of the first `may_stay` active states, or has no parent.
    fn find_parents(&self, way: &mut Way<G>, may_stay: usize) -> Result<(), String> {
        let mut next = (way.nesting.parent_name, way.nesting.parent.take(), way.nesting.source);
        while let (Some(name), parent, source) = next {
            if let Some(depth) = (0..may_stay).find(|depth| self.is_called(way.kept + depth, name))
            {
                (way.kept, way.is_within) = (way.kept + depth + 1, true);
                break;
            }
            // One that is active but does not stay has the fields that its child cannot know.
            let copy = || {
                let level = self.active_levels().find(|&level| self.is_called(level, name))?;
                Some(self.stack.frames[level].state.clone())
            };
            // A file gives only a parent's name, which would lose a data state's arguments.
            let has_arguments = |state: &BoxedState<G>| {
                source == Source::File && self.nesting_of(state).source == Source::File
            };
            let Some(parent) = copy().filter(has_arguments).or(parent).or_else(copy) else {
                return Err(format!("it can be entered only while `{name}` is active"));
            };
            if way.parents.len() + 1 == MAX_DEPTH {
                return Err(format!(
                    "it is over {MAX_DEPTH} states deep. Perhaps `{name}` is within itself"
                ));
            }
            let nesting = self.nesting_of(&parent);
            next = (nesting.parent_name, nesting.parent, nesting.source);
            way.parents.push(parent);
        }
        Ok(())
    }

    /// The child to enter with the top state, whose nesting this is, and that child's own.
    pub(super) fn first_child(&self, nesting: Nesting<G>) -> Option<(BoxedState<G>, Nesting<G>)> {
        let name = self.stack.top_name()?;
        let last_children =
            self.cx.backlog.extras().map_or(&[][..], |extras| &extras.last_children);
        let last =
            last_children.iter().find(|(parent, _)| nesting.has_history && parent.as_str() == name);
        // A patch may have moved or removed the last one.
        if let Some((_, last)) = last {
            let nesting = self.nesting_of(last);
            if nesting.parent_name == Some(name) {
                return Some((last.clone(), nesting));
            }
        }
        let first = nesting.first?;
        let first = if let Some(bind) = nesting.bind { bind(first, &self.cx)? } else { first };
        let nesting = self.nesting_of(&first);
        let fault = if nesting.parent_name != Some(name) {
            "does not name it as its parent"
        } else if self.active_levels().len() == MAX_DEPTH {
            "would be too many states deep"
        } else {
            return Some((first, nesting));
        };
        log::error!(
            "agent {}: `{name}` has no child, because its first, `{}`, {fault}",
            self.cx.address(),
            first.name()
        );
        None
    }

    /// Notes that the state which is about to go on top is a child of the one that is there.
    pub(super) fn add_to_path(&mut self, name: &'static str) {
        let (level, family) = (self.stack.frames.len(), &mut self.cx.backlog.extras_mut().family);
        if family.path.is_empty() {
            family.base = level as u8 - 1;
            family.path.push(Active {
                name: self.stack.frames[level - 1].state.name(),
                wake: self.stack.wake,
            });
        }
        family.path.push(Active { name, wake: Moment::START });
        family.set_child(level, true);
        self.cx.backlog.set_nested(true);
    }

    /// For a state that has just left the stack: undoes [`add_to_path`](Self::add_to_path), if it was a child.
    #[cold]
    pub(super) fn remove_from_path(&mut self) -> bool {
        let (level, family) = (self.stack.frames.len(), &mut self.cx.backlog.extras_mut().family);
        let was_child = family.is_child(level);
        family.set_child(level, false);
        if family.path.pop().is_some() {
            self.stack.wake = family.first_wake();
            if family.path.len() == 1 {
                family.path.clear();
                self.cx.backlog.set_nested(false);
            }
        }
        was_child
    }

    /// Keeps a child that has just left, if the top state has a history.
    pub(super) fn remember_child(&mut self, child: &BoxedState<G>) {
        let Some(parent) = self.stack.frames.last().map(|frame| &frame.state) else {
            return;
        };
        if parent.0.nesting(&self.cx).has_history && !is_stand_in(child) {
            let last_children = &mut self.cx.backlog.extras_mut().last_children;
            match last_children.iter_mut().find(|(name, _)| name.as_str() == parent.name()) {
                Some((_, last)) => *last = child.clone(),
                None => last_children.push((KeptName::new(parent.name()), child.clone())),
            }
        }
    }

    /// Parks the queues of the active path, which then is one no more.
    pub(super) fn park_path(&mut self, subsystems: SubsystemSet) {
        let levels = self.active_levels();
        self.cx.queues.park_nested(subsystems, levels.clone());
        let family = &mut self.cx.backlog.extras_mut().family;
        for level in levels {
            self.stack.frames[level].sleep_left = family.active(level).wake - self.cx.now;
        }
        family.path.clear();
        self.cx.backlog.set_nested(false);
        self.cx.backlog.notify(MindEvent::Rearranged);
    }

    #[inline]
    pub(super) fn activate_path(&mut self) {
        if self.cx.backlog.extras().is_some() {
            activate_path(self.cx.backlog, self.stack, self.cx.now);
            self.cx.backlog.notify(MindEvent::Rearranged);
        }
    }

    /// Takes up what the last hook has changed in the state at `level`.
    pub(super) fn update_path(&mut self, level: usize) {
        let family = &mut self.cx.backlog.extras_mut().family;
        let state = family.active(level);
        *state = Active {
            name: self.stack.frames[level].state.name(),
            wake: self.cx.wake.unwrap_or(state.wake),
        };
        self.stack.wake = family.first_wake();
    }

    /// Calls a hook from the state at `level` outwards, until one changes state or consumes the news.
    pub(super) fn tell_path(
        &mut self,
        level: Option<u8>,
        name: &'static str,
        hook: &StateHook<'_, G>,
    ) {
        let active = self.active_levels();
        let first = level.map_or(active.end, usize::from).clamp(active.start, active.end - 1);
        for level in (active.start..=first).rev() {
            self.with_state(level, |state, cx| {
                cx.wake = Some(Moment::START);
                hook(state.for_hook(cx, name), cx);
            });
            if self.is_cut_short() || self.cx.hook.has_consumed {
                break;
            }
        }
    }

    /// Whether the last hook has asked for something that keeps the next state from its own.
    pub(super) fn is_cut_short(&self) -> bool {
        self.cx.change.is_some() || self.cx.backlog.has_despawned()
    }

    /// Lets each active state think that is awake, innermost first. A parent that stays through its child's
    /// change still does, or a restless child could keep it from ever thinking.
    pub(super) fn let_path_think(&mut self) -> Flow {
        self.cx.step.undisturbed = u8::MAX;
        for level in self.active_levels().rev() {
            let is_active =
                level < self.cx.step.undisturbed.into() && self.cx.waiting_change().is_none();
            if is_active && self.wake_of(level) <= self.cx.now {
                self.with_state(level, |state, cx| {
                    cx.default_think = None;
                    if !state.try_think(cx) {
                        cx.wake = Some(Moment::NEVER);
                    }
                });
                self.after_think()?;
            }
        }
        Continue(())
    }

    fn wake_of(&mut self, level: usize) -> Moment {
        if self.cx.backlog.is_nested() {
            self.cx.backlog.extras_mut().family.active(level).wake
        } else {
            self.stack.wake
        }
    }

    #[inline]
    pub(super) fn after_think(&mut self) -> Flow {
        if self.cx.hook.doubts_parent && !self.is_cut_short() {
            self.check_nesting(Source::File);
        }
        self.apply_changes()
    }

    /// What `state` says, with today's names for it and for its parent.
    #[inline]
    fn nesting_of(&self, state: &BoxedState<G>) -> Nesting<G> {
        let mut nesting = state.0.nesting(&self.cx);
        if let Some(parent) = nesting.parent.as_ref().filter(|_| nesting.source == Source::Rust) {
            nesting.parent_name = Some(self.name_today(parent));
        }
        nesting
    }

    fn name_today(&self, state: &BoxedState<G>) -> &'static str {
        state.0.nesting(&self.cx).name.unwrap_or(state.name())
    }

    fn is_called(&self, level: usize, name: &str) -> bool {
        let state = &self.stack.frames[level].state;
        state.name() == name || self.name_today(state) == name
    }

    /// After a patch: has a stand-in leave, or enters the top state again if some parent is not today's. It
    /// looks at states in Rust, and at those from the source `also`.
    pub(super) fn check_nesting(&mut self, also: Source) {
        let active = self.active_levels();
        for level in active.clone() {
            let state = &self.stack.frames[level].state;
            if is_stand_in(state) {
                return self
                    .with_state(level, |state, cx| state.for_hook(cx, "on_resume").on_resume(cx));
            }
            let today = self.nesting_of(state);
            let is_in_place = match today.parent_name {
                Some(parent) => level > active.start && self.is_called(level - 1, parent),
                None => level == active.start,
            };
            if !is_in_place && [Source::Rust, also].contains(&today.source) {
                return self.enter_again(level, state.name());
            }
        }
    }

    #[cold]
    fn enter_again(&mut self, moved: usize, name: &'static str) {
        const TEXT: &str = "has another parent than it had, so it starts again";
        log::warn!("agent {}: the state `{name}` {TEXT}", self.cx.address());
        self.cx.backlog.notify(MindEvent::Note { who: name, text: &TEXT });
        self.cx.backlog.notify(MindEvent::GameHook("patch"));
        let top = self.stack.frames[self.stack.frames.len() - 1].state.clone();
        let manner = Manner { level: moved as u8, reenters: true, is_forced: false };
        self.cx.change = Some(AskedChange { change: BoxedChange::Switch(top), manner });
    }

    #[cold]
    pub(super) fn see_to_moved_states(&mut self) -> Flow {
        if self.cx.waiting_change().is_some() {
            return Continue(());
        }
        self.cx.backlog.set_moved_states(false);
        self.check_nesting(Source::Rust);
        if self.cx.change.is_some() { self.apply_changes() } else { Continue(()) }
    }
}
