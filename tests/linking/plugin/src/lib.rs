//! A plugin that brings a task, and shares its host's copy of npc-mind.

use linking_shared as _;
use linking_tasks as _;
