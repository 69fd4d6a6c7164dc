//! The live debugger as a plugin. It takes over the schedule that holds the NPCs' step, and runs that when the debugger allows.

mod host;

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{
    App, FixedMain, FixedMainScheduleOrder, Last, MainScheduleOrder, Plugin, PostStartup,
};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, Schedules};
use bevy_time::Time;
use host::{Stage, WorldHost};
use npc_mind::Recorder;
use npc_mind::live::{Debugger, Host};

use crate::BevyGame;
use crate::plugin::ThinksIn;

/// Serves npc-mind's live debugger for the game `G`, and prints its address. It needs the `live` feature.
///
/// NPCs show by their `Name`s, at their `Transform`s. A pause stops the whole schedule that they think in, and all fixed schedules
/// if it is one of those. A rewind loads a [`SavedNpcs`](crate::SavedNpcs) and runs the same schedules again, so list all that
/// they change.
#[must_use]
pub struct DebuggerPlugin<G: BevyGame> {
    is_2d: bool,
    snapshot_budget: Option<usize>,
    game: PhantomData<fn() -> G>,
}

impl<G: BevyGame> Default for DebuggerPlugin<G> {
    fn default() -> Self {
        Self { is_2d: false, snapshot_budget: None, game: PhantomData }
    }
}

impl<G: BevyGame> DebuggerPlugin<G> {
    /// Has the map show x and y, with y up. Otherwise it looks down on x and z.
    pub fn in_2d(mut self) -> Self {
        self.is_2d = true;
        self
    }

    /// See [`Debugger::with_snapshot_budget`].
    pub fn with_snapshot_budget(mut self, bytes: usize) -> Self {
        self.snapshot_budget = Some(bytes);
        self
    }
}

/// What the game's systems can ask of the debugger. There is none if it could not start, which is logged.
#[derive(Resource)]
pub struct NpcDebugger<G: BevyGame> {
    url: String,
    recorder: Recorder,
    paused: Option<String>,
    wanted_pause: Option<String>,
    is_replaying: bool,
    game: PhantomData<fn() -> G>,
}

impl<G: BevyGame> NpcDebugger<G> {
    /// What to open in a browser.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What the page shows. Give it a [backdrop](Recorder::set_backdrop) in `Startup`, or export it.
    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    /// Why the game is paused, if it is.
    pub fn paused(&self) -> Option<&str> {
        self.paused.as_deref()
    }

    /// Pauses the game before its next step, as at an assertion of its own. The page shows `reason`.
    pub fn pause(&mut self, reason: impl Into<String>) {
        if !self.is_replaying {
            self.wanted_pause = Some(reason.into());
        }
    }

    /// Whether this step is being played again for a rewind, so that it should make no sound.
    pub fn is_replaying(&self) -> bool {
        self.is_replaying
    }
}

/// It leaves the world while it has the world to work on, and so is apart from [`NpcDebugger`].
#[derive(Resource)]
struct Session<G: BevyGame> {
    debugger: Debugger,
    stage: Stage,
    /// The NPCs took no step when the schedule last ran, as while files load or a menu is open. Such runs are not frames.
    is_idle: bool,
    game: PhantomData<fn() -> G>,
}

/// A schedule of its own, so that it is never within the one that is paused.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Serve;

impl<G: BevyGame> Plugin for DebuggerPlugin<G> {
    fn build(&self, app: &mut App) {
        let mut debugger = match Debugger::start() {
            Ok(debugger) => debugger,
            Err(error) => return log::error!("the debugger cannot start: {error}"),
        };
        if let Some(bytes) = self.snapshot_budget {
            debugger = debugger.with_snapshot_budget(bytes);
        }
        println!("The debugger is at {}", debugger.url());
        let public = NpcDebugger::<G> {
            url: debugger.url().to_owned(),
            recorder: debugger.recorder().clone(),
            paused: None,
            wanted_pause: None,
            is_replaying: false,
            game: PhantomData,
        };
        let stage = Stage::new(app.world_mut(), self.is_2d);
        app.insert_resource(public)
            .insert_resource(Session::<G> { debugger, stage, is_idle: false, game: PhantomData })
            .add_systems(PostStartup, take_over::<G>)
            .add_systems(Serve, serve::<G>);
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        if !order.labels.contains(&Serve.intern()) {
            order.insert_after(Last, Serve);
        }
    }
}

/// It waits until every plugin has added its systems.
fn take_over<G: BevyGame>(world: &mut World) -> Result {
    let thinks_in = world.get_resource::<ThinksIn<G>>();
    let own = thinks_in.ok_or("`DebuggerPlugin` needs an `NpcMindPlugin` for the same game")?.0;
    let is_fixed = world.resource::<FixedMainScheduleOrder>().labels.contains(&own);
    let mut gate = Schedule::new(if is_fixed { FixedMain.intern() } else { own });
    gate.add_systems(play::<G>);
    let frame = world.resource_mut::<Schedules>().insert(gate);
    world.resource_mut::<Session<G>>().stage.frame = frame.unwrap_or_default();
    Ok(())
}

fn play<G: BevyGame>(world: &mut World) {
    let dt = world.resource::<Time>().delta();
    with_session::<G>(world, |debugger, host, is_idle| {
        if (*is_idle && debugger.paused().is_none()) || debugger.may_play(host, dt) {
            let start = host.clock().0;
            host.play();
            *is_idle = host.clock().0 == start;
        }
    });
}

/// The page gets its answers in frames with no step too, as when virtual time is paused.
fn serve<G: BevyGame>(world: &mut World) {
    with_session::<G>(world, |debugger, host, _| debugger.serve(host));
}

fn with_session<G: BevyGame>(
    world: &mut World,
    work: impl FnOnce(&mut Debugger, &mut WorldHost<G>, &mut bool),
) {
    world.resource_scope(|world, session: Mut<Session<G>>| {
        let Session { debugger, stage, is_idle, .. } = session.into_inner();
        if let Some(reason) = world.resource_mut::<NpcDebugger<G>>().wanted_pause.take() {
            debugger.pause(reason);
        }
        work(debugger, &mut WorldHost::new(world, stage), is_idle);
        world.resource_mut::<NpcDebugger<G>>().paused = debugger.paused().map(str::to_owned);
        #[cfg(feature = "data")]
        if let Some(mut files) = world.get_resource_mut::<crate::data::Files<G>>() {
            files.is_held = debugger.paused().is_some();
        }
    });
}

impl<G: BevyGame> fmt::Debug for DebuggerPlugin<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DebuggerPlugin").field("is_2d", &self.is_2d).finish_non_exhaustive()
    }
}

impl<G: BevyGame> fmt::Debug for NpcDebugger<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NpcDebugger").field("paused", &self.paused).finish_non_exhaustive()
    }
}
