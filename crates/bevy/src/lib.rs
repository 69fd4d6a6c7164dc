#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, unreachable_pub)]

mod brain;
#[cfg(feature = "data")]
mod data;
#[cfg(feature = "live")]
mod debugger;
mod directory;
mod distance;
mod life_cycle;
mod npcs;
mod owner;
mod plugin;
mod saving;
mod think;
mod warnings;

pub use brain::{Addressable, Brain};
#[cfg(feature = "live")]
pub use debugger::{DebuggerPlugin, NpcDebugger};
pub use distance::Viewpoint;
/// The library itself, in the version that this plugin is built on.
pub use npc_mind;
pub use npcs::Npcs;
pub use owner::{BevyGame, Npc};
pub use plugin::{NpcMindPlugin, NpcSystems};
pub use saving::{NpcSaveError, SavedNpcs};

/// What a game's files need: `use bevy_npc_mind::prelude::*;`. It holds npc-mind's own prelude too.
///
/// Bevy's prelude has another `State`, so a file that has both writes `impl MindState<MyGame> for Patrol`.
pub mod prelude {
    #[doc(no_inline)]
    pub use npc_mind::prelude::{
        FinishedTask, Game, Mind, Outcome, RngExt, State as MindState, StateContext, Status,
        Subsystem, Task, TaskContext, register_state, register_task,
    };

    #[doc(no_inline)]
    pub use crate::{Addressable, BevyGame, Brain, Npc, NpcMindPlugin, NpcSystems, Npcs};
}

/// The code of the guide runs with the doc tests.
#[cfg(all(doctest, feature = "data", feature = "live"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Guide;
