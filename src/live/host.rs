//! What the debugger needs of a game.

use std::error::Error;
use std::fmt::Display;
use std::time::Duration;

use crate::{Address, Crowd, Game, Mind, Recorder};

/// Any error of the game's. The page shows its text.
pub type HostError = Box<dyn Error>;

/// A whole game, as the [`Debugger`](super::Debugger) sees it. To rewind, write `save`, `load` and `step` too.
pub trait Host {
    /// Its agents' game.
    type Game: Game;
    /// What it keeps beside each mind.
    type Body;

    /// Its agents: a [`Crowd`], or the game's own store.
    fn agents(&mut self) -> &mut impl Agents<Self::Game, Self::Body>;

    /// What to call an agent.
    fn name(body: &Self::Body) -> impl Display;

    /// Where to show an agent on the map, if anywhere.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn position(body: &Self::Body) -> Option<[f32; 2]> {
        None
    }

    /// How many frames have been played, and the game's time after them. A load must bring both back.
    fn clock(&self) -> (u64, Duration);

    /// Starts [recording](Recorder) parts that are not agents, such as a scene. It is called again after each rewind.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn record_parts(&mut self, recorder: &Recorder) {}

    /// All that the game's future depends on, but for its data files. The same game must give the same bytes, as it does
    /// with [`save::to_bytes`](crate::save::to_bytes).
    fn save(&self) -> Result<Vec<u8>, HostError> {
        Err("the game has no `Host::save`".into())
    }

    /// Puts the game back as [`save`](Self::save) found it.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn load(&mut self, save: &[u8]) -> Result<(), HostError> {
        Err("the game has no `Host::load`".into())
    }

    /// Plays one frame again, with the `dt` that it had, and shows the player nothing of it.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn step(&mut self, dt: Duration) -> Result<(), HostError> {
        Err("the game has no `Host::step`".into())
    }

    /// Reads the data files again, and says whether they have changed. It is called when the user lets a paused game go on.
    fn reload(&mut self) -> Result<bool, HostError> {
        Ok(false)
    }
}

/// Minds with their bodies. A [`Crowd`] is one. Write it for an ECS or any other store, in which each mind has its own
/// [address](Mind::set_address).
pub trait Agents<G: Game, B> {
    /// The address of each agent.
    fn ids(&self) -> impl Iterator<Item = Address>;

    /// One of them. Lending it must change nothing that is saved.
    fn get(&mut self, id: Address) -> Option<(&mut Mind<G>, &B)>;

    /// Lends a mind to be given an event or woken, and sees that it thinks when that needs it to.
    fn change(&mut self, id: Address, change: &mut dyn FnMut(&mut Mind<G>)) {
        self.get(id).into_iter().for_each(|(mind, _)| change(mind));
    }
}

impl<G: Game, B> Agents<G, B> for Crowd<G, B> {
    fn ids(&self) -> impl Iterator<Item = Address> {
        self.iter().map(|(id, ..)| id)
    }

    fn get(&mut self, id: Address) -> Option<(&mut Mind<G>, &B)> {
        self.mind_to_record(id)
    }

    fn change(&mut self, id: Address, change: &mut dyn FnMut(&mut Mind<G>)) {
        self.mind_mut(id).into_iter().for_each(|mut mind| change(&mut mind));
        // It fails only for an agent that has gone.
        let _ = self.hurry(id);
    }
}
