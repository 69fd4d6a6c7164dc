//! The game with its data file, and with whatever looks at it: a recorder for `--trace`, or a debugger for `--live`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use npc_mind::data::Definitions;
use npc_mind::live::{Agents, Host, HostError};
use npc_mind::{Address, Recorder, Shape, save};

use crate::game::{FRAME, Game};
use crate::verbs::Colony;
use crate::world::{Body, GRID, Kind};

pub struct Session {
    pub game: Game,
    pub definitions: Definitions<Colony>,
    /// With the agents that it has been given.
    pub trace: Option<(Recorder, BTreeSet<Address>)>,
}

impl Session {
    /// Plays one frame, and tells what has happened in the first settlement.
    pub fn play(&mut self) -> Result<Vec<String>, HostError> {
        let Self { game, definitions, trace } = self;
        let Some((recorder, recorded)) = trace else { return Ok(game.step(definitions)?) };
        let new = game.crowd.iter().filter(|(id, _, body)| body.site == 0 && recorded.insert(*id));
        for (id, name) in Vec::from_iter(new.map(|(id, _, body)| (id, body.name.clone()))) {
            game.crowd.record(id, recorder, name)?;
        }
        recorder.next_frame(FRAME);
        let story = game.step(definitions)?;
        recorded.retain(|&id| game.crowd.record_position(id, |body| body.at.on_map()).is_ok());
        Ok(story)
    }

    /// The first settlement, for the inspector's map.
    pub fn backdrop(&self) -> Vec<Shape> {
        let colours = [
            (Kind::Bed, [44, 52, 92]),
            (Kind::Tree, [38, 92, 62]),
            (Kind::Stove, [132, 70, 48]),
            (Kind::Stockpile, [112, 100, 52]),
            (Kind::Well, [44, 96, 128]),
        ];
        let things = colours.into_iter().flat_map(|(kind, colour)| {
            self.game.sites[0].all(kind).map(move |it| it.at.square(colour))
        });
        GRID.backdrop().into_iter().chain(things).collect()
    }
}

impl Host for Session {
    type Game = Colony;
    type Body = Body;

    fn agents(&mut self) -> &mut impl Agents<Colony, Body> {
        &mut self.game.crowd
    }

    fn name(body: &Body) -> impl Display {
        &body.name
    }

    fn position(body: &Body) -> Option<[f32; 2]> {
        (body.site == 0).then(|| body.at.on_map())
    }

    fn clock(&self) -> (u64, Duration) {
        (self.game.frame, self.game.crowd.now())
    }

    fn save(&self) -> Result<Vec<u8>, HostError> {
        Ok(save::to_bytes(&self.game)?)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), HostError> {
        self.game = save::from_bytes(bytes)?;
        Ok(())
    }

    fn step(&mut self, _: Duration) -> Result<(), HostError> {
        self.play().map(drop)
    }

    fn reload(&mut self) -> Result<bool, HostError> {
        Ok(self.definitions.reload()?)
    }
}
