//! Goal-oriented action planning (GOAP): a task that works out which actions reach a goal, and runs them.
//!
//! ```
//! use npc_mind::plan::{Action, Goal, Planner};
//! # use npc_mind::behaviour::{Any, Constant, Wait};
//! # use npc_mind::{prelude::*, register_planner};
//! # struct Inn;
//! # impl Game for Inn { type Owner<'a> = (); type Memory = (); type Event = (); }
//! # let (fire_is_lit, logs) = (Any::new(), Constant::new(0.0));
//! # let [chop, light] = [(); 2].map(|()| Wait::new(std::time::Duration::MAX));
//!
//! register_planner!(Inn);
//!
//! let planner = Planner::<Inn>::new()
//!     .fact("fire", fire_is_lit)
//!     .count("logs", logs)
//!     .action(Action::new("chop", chop).adds("logs", 1).cost(3))
//!     .action(Action::new("light", light).needs("logs", 2..).takes("logs", 2).sets("fire", true))
//!     .goal(Goal::new("warmth").needs("fire", true));
//! assert!(planner.check().is_ok());
//! ```

pub use crate::behaviour::planner::{
    Action, Goal, Need, NoPlan, Planner, PlannerError, PlanningGame,
};
