//! The one copy of npc-mind and of the game's types that a host and its plugins all link to.

use linking_base as _;
