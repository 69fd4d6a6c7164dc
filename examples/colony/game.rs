//! The whole game as one value, and its frame.

use std::collections::VecDeque;
use std::time::Duration;

use npc_mind::crowd::Group;
use npc_mind::data::{DataError, Definitions};
use npc_mind::prelude::*;
use npc_mind::reserve::Resource;
use npc_mind::{Address, Crowd, Generator, Request, Ticket};
use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::verbs::{Colony, Lent, News};
use crate::world::{Body, Deed, Figure, GRID, Kind, Site};

pub const FRAME: Duration = Duration::from_millis(50);
pub const FILE: &str = include_str!("colony.toml");

const COLONISTS_IN_A_SITE: usize = 40;
const NAMES: [&str; 8] = ["Ada", "Bran", "Cora", "Dov", "Edda", "Finn", "Gwen", "Hal"];
const RAIDERS: [&str; 5] = ["raider", "raider", "raider", "raider", "brute"];
// These are in frames.
const PATH_TAKES: u64 = 3;
const CROP_EVERY: u64 = 40;
const RAID_EVERY: u64 = 2400;
const FIRST_RAID: u64 = 1200;

#[derive(Serialize, Deserialize)]
pub struct Game {
    pub frame: u64,
    pub sites: Vec<Site>,
    pub crowd: Crowd<Colony, Body>,
    /// The paths that have been asked for, each with the frame in which it is found.
    paths: VecDeque<(u64, Ticket, Cell, Cell)>,
    dice: Generator,
}

impl Game {
    pub fn new(
        seed: u64,
        colonists: usize,
        definitions: &Definitions<Colony>,
    ) -> Result<Self, DataError> {
        let sites = (0..colonists.div_ceil(COLONISTS_IN_A_SITE)).map(Site::new).collect();
        let mut game = Self {
            frame: 0,
            sites,
            crowd: Crowd::new(),
            paths: VecDeque::new(),
            dice: Generator::new(seed),
        };
        for site in &mut game.sites {
            // So that needs can have been met before the game began.
            site.now = Duration::from_secs(150);
            for (kind, name) in [(Kind::Bed, "bed"), (Kind::Stove, "stove"), (Kind::Tree, "tree")] {
                site.all(kind).for_each(|it| {
                    game.crowd.reservations_mut().add(Resource::new(name, it.id), 1)
                });
            }
        }
        for number in 0..colonists {
            let name = format!("{}{}", NAMES[number % NAMES.len()], number / NAMES.len() + 1);
            let (site, [slept, ate, talked]) = (
                number / COLONISTS_IN_A_SITE,
                [(); 3].map(|()| Duration::from_secs(game.dice.random_range(0..150))),
            );
            let at = game.sites[site].place_of(Kind::Well);
            let mind = definitions.mind("colonist", game.dice.random())?;
            game.crowd.spawn(mind, Body { name, site, at, slept, ate, talked, ..Body::default() });
        }
        Ok(game)
    }

    /// Plays one frame, and tells what has happened in the first settlement.
    pub fn step(&mut self, definitions: &Definitions<Colony>) -> Result<Vec<String>, DataError> {
        self.frame += 1;
        self.move_world(definitions)?;
        self.find_paths();
        let sites = &self.sites;
        let report = self.crowd.update_parallel(FRAME, |thinker, body, _| {
            thinker.think(&mut Lent { site: &sites[body.site], body, definitions })
        });
        let mut story = self.carry_out_deeds();
        for body in report.despawned.iter().map(|gone| &gone.body).filter(|body| body.site == 0) {
            story.push(format!(
                "{:<8} {}",
                body.name,
                if body.wounds >= 3 { "falls" } else { "is gone" }
            ));
        }
        Ok(story)
    }

    fn move_world(&mut self, definitions: &Definitions<Colony>) -> Result<(), DataError> {
        for (number, site) in self.sites.iter_mut().enumerate() {
            site.now += FRAME;
            site.colonists.clear();
            site.raiders.clear();
            if self.frame.is_multiple_of(CROP_EVERY) {
                site.grow(self.dice.random_range(0..1000));
            }
            if self.frame % RAID_EVERY == (FIRST_RAID + 50 * number as u64) % RAID_EVERY {
                for (count, kind) in (1..).zip(RAIDERS) {
                    let (name, at) = (format!("{kind}{count}"), site.place_of(Kind::Road));
                    let body = Body { name, site: number, is_raider: true, at, ..Body::default() };
                    let raider =
                        self.crowd.spawn(definitions.mind(kind, self.dice.random())?, body);
                    self.crowd
                        .join_squad(raider, Group::new(number as u32))
                        .expect("it has just come");
                }
            }
        }
        // One who is down is not worth noticing.
        for (who, _, body) in self.crowd.iter().filter(|(.., body)| body.wounds < 3) {
            let Site { colonists, raiders, .. } = &mut self.sites[body.site];
            let figure = Figure { who, at: body.at, is_loud: body.using.is_some() };
            if body.is_raider { raiders } else { colonists }.push(figure);
        }
        Ok(())
    }

    fn find_paths(&mut self) {
        for request in self.crowd.take_requests() {
            if let Request::New(ticket, News::FindPath(from, to)) = request {
                self.paths.push_back((self.frame + PATH_TAKES, ticket, from, to));
            }
        }
        while let Some((_, ticket, from, to)) = self.paths.pop_front_if(|path| path.0 <= self.frame)
        {
            self.crowd.reply(ticket, GRID.path(from, to).map_or(News::NoPath, News::Path));
        }
    }

    /// Only now does the world change, so that every agent has seen the same one.
    fn carry_out_deeds(&mut self) -> Vec<String> {
        let (mut story, mut blows) = (Vec::new(), Vec::<(Address, Cell, Address)>::new());
        for (who, _, body) in self.crowd.iter_mut() {
            for deed in std::mem::take(&mut body.deeds) {
                let told = match deed {
                    Deed::Say(line) => Some(format!("\"{line}\"")),
                    Deed::Strike(foe) => {
                        blows.push((who, body.at, foe));
                        None
                    }
                    deed => self.sites[body.site].carry_out(&deed, body).map(str::to_owned),
                };
                story.extend(
                    told.filter(|_| body.site == 0).map(|told| format!("{:<8} {told}", body.name)),
                );
            }
        }
        for (by, from, foe) in blows {
            if let Some(victim) =
                self.crowd.body_mut(foe).filter(|victim| victim.at.distance(from) <= 2)
            {
                victim.wounds += 1;
                story.extend((victim.site == 0).then(|| format!("{:<8} is hit", victim.name)));
                self.crowd.send(foe, News::Hit { by });
            }
        }
        story
    }
}
