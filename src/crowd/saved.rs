//! A crowd as a save holds it. These names are part of the save format.
//!
//! Type parameters stand for what is borrowed to save and owned to load. Agents go straight from
//! and to their blocks, so a large crowd is never held twice.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::block::Blocks;
use super::budget::Round;
use super::limit::DEFAULT_LIMIT;
use super::member::{Member, Settings};
use super::pace::Pace;
use super::report::Unreported;
use super::{Budget, Crowd, Despawned, Group, OnPanic, Panicked, Spawned};
use crate::ids::{self, Ids};
use crate::time::{Nanos, Speed};
use crate::{Address, Game, Mail, Mind};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Crowd")]
enum SavedCrowd<S, M, B> {
    /// The fields of [`Basics`]. Some formats, such as RON, would spell a newtype variant another way.
    V1 {
        clock: Nanos,
        slots: S,
        free: Vec<u64>,
        leaving: BTreeSet<Address>,
        groups: BTreeMap<Group, Speed>,
        mail: Vec<M>,
        dropped_mail: u64,
        budget: Budget,
        round: Round,
    },
    /// Written only if `V1` cannot hold the crowd.
    V2 {
        crowd: Basics<S, M>,
        mail_limit: u32,
        mail_over_limit: u64,
        on_panic: OnPanic,
        set_aside: Vec<Panicked>,
        /// Each with its parent.
        spawned: Vec<(Address, Address)>,
        despawned: Vec<SavedBody<B>>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Crowd")]
struct Basics<S, M> {
    clock: Nanos,
    slots: S,
    free: Vec<u64>,
    leaving: BTreeSet<Address>,
    groups: BTreeMap<Group, Speed>,
    mail: Vec<M>,
    dropped_mail: u64,
    budget: Budget,
    round: Round,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Despawned")]
struct SavedBody<B> {
    address: Address,
    body: B,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Agent")]
struct SavedMember<M, B, S> {
    mind: M,
    body: B,
    /// `None` for an agent that thinks in every update, and did in the last.
    pace: Option<SavedPace>,
    settings: Option<S>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename = "Pace")]
struct SavedPace {
    interval: Nanos,
    counted: Nanos,
    owed: Nanos,
    beat: Nanos,
    urgent: bool,
}

impl SavedPace {
    fn of(pace: Pace) -> Self {
        let Pace { counted, owed, beat, interval, urgent, scale: _, paused: _, is_set_aside: _ } =
            pace;
        Self { interval, counted, owed, beat, urgent }
    }

    fn plain(now: Nanos) -> Self {
        Self::of(Pace::plain(now))
    }

    fn into_pace(self) -> Pace {
        let Self { interval, counted, owed, beat, urgent } = self;
        Pace { interval, owed, beat, urgent, ..Pace::plain(counted) }
    }
}

impl<G: Game, B: Serialize> Serialize for Crowd<G, B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { now, ids, blocks, groups, delayed, leaving, set_aside, unreported, .. } = self;
        let &Self { budget, round, dropped_mail, mail_limit, mail_over_limit, on_panic, .. } = self;
        let crowd = Basics {
            clock: *now,
            slots: LentSlots(blocks, *now),
            free: ids.free().to_vec(),
            leaving: leaving.clone(),
            groups: groups.speeds.clone(),
            mail: delayed.list(*now),
            dropped_mail,
            budget,
            round,
        };
        let is_basic = (mail_limit, mail_over_limit) == (DEFAULT_LIMIT, 0)
            && on_panic == OnPanic::Propagate
            && set_aside.is_empty()
            && unreported.is_empty();
        let saved = if is_basic {
            let Basics { clock, slots, free, leaving, groups, mail, dropped_mail, budget, round } =
                crowd;
            SavedCrowd::V1 {
                clock,
                slots,
                free,
                leaving,
                groups,
                mail,
                dropped_mail,
                budget,
                round,
            }
        } else {
            let despawned = unreported.despawned.iter();
            SavedCrowd::V2 {
                crowd,
                mail_limit,
                mail_over_limit,
                on_panic,
                set_aside: set_aside.values().cloned().collect(),
                spawned: unreported.spawned.iter().map(|it| (it.address, it.parent)).collect(),
                despawned: despawned
                    .map(|it| SavedBody { address: it.address, body: &it.body })
                    .collect(),
            }
        };
        saved.serialize(serializer)
    }
}

struct LentSlots<'a, G: Game, B>(&'a Blocks<G, B>, Nanos);

impl<G: Game, B: Serialize> Serialize for LentSlots<'_, G, B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (blocks, plain) = (self.0, SavedPace::plain(self.1));
        let mut slots = serializer.serialize_seq(Some(blocks.slot_count()))?;
        for slot in blocks.slots() {
            slots.serialize_element(&slot.as_ref().map(
                |Member { pace, mind, body, settings }| {
                    let pace = Some(SavedPace::of(*pace)).filter(|pace| *pace != plain);
                    SavedMember { mind, body, pace, settings: settings.as_deref() }
                },
            ))?;
        }
        slots.end()
    }
}

impl<'de, G: Game, B: Deserialize<'de>> Deserialize<'de> for Blocks<G, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(SlotsVisitor(PhantomData))
    }
}

struct SlotsVisitor<G, B>(PhantomData<(G, B)>);

impl<'de, G: Game, B: Deserialize<'de>> Visitor<'de> for SlotsVisitor<G, B> {
    type Value = Blocks<G, B>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a crowd's slots")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut slots: A) -> Result<Blocks<G, B>, A::Error> {
        let mut blocks = Blocks::default();
        while let Some(slot) = slots.next_element::<Option<SavedMember<Mind<G>, B, Settings>>>()? {
            blocks.push(slot.map(|SavedMember { mind, body, pace, settings }| {
                // The clock may not have been read yet. `seat_all` brings this back to it.
                let pace = pace.unwrap_or(SavedPace::plain(Nanos::NEVER)).into_pace();
                Member { pace, mind, body, settings: settings.and_then(Settings::boxed) }
            }));
        }
        Ok(blocks)
    }
}

impl<'de, G: Game, B: Deserialize<'de>> Deserialize<'de> for Crowd<G, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(SavedCrowd::deserialize(deserializer)?)
            .map_err(|fault| de::Error::custom(format_args!("no crowd can be so: {fault}")))
    }
}

fn restore<G: Game, B>(saved: SavedCrowd<Blocks<G, B>, Mail<G>, B>) -> Result<Crowd<G, B>, String> {
    match saved {
        SavedCrowd::V1 {
            clock,
            slots,
            free,
            leaving,
            groups,
            mail,
            dropped_mail,
            budget,
            round,
        } => {
            let crowd =
                Basics { clock, slots, free, leaving, groups, mail, dropped_mail, budget, round };
            restore_basics(crowd, Vec::new())
        }
        SavedCrowd::V2 {
            crowd,
            mail_limit,
            mail_over_limit,
            on_panic,
            set_aside,
            spawned,
            despawned,
        } => {
            let spawned = spawned.into_iter().map(|(address, parent)| Spawned { address, parent });
            let despawned = despawned
                .into_iter()
                .map(|SavedBody { address, body }| Despawned { address, body });
            let unreported =
                Unreported { spawned: spawned.collect(), despawned: despawned.collect() };
            let crowd = restore_basics(crowd, set_aside)?;
            Ok(Crowd { mail_limit, mail_over_limit, on_panic, unreported, ..crowd })
        }
    }
}

fn restore_basics<G: Game, B>(
    saved: Basics<Blocks<G, B>, Mail<G>>,
    set_aside: Vec<Panicked>,
) -> Result<Crowd<G, B>, String> {
    let Basics { clock, slots, free, leaving, groups, mail, dropped_mail, budget, round } = saved;
    let mut crowd = Crowd {
        now: clock,
        ids: Ids::restore(slots.slot_count(), free, |slot| slots.at(slot).is_some())?,
        blocks: slots,
        leaving,
        budget,
        round,
        dropped_mail,
        set_aside: set_aside.into_iter().map(|reason| (reason.address, reason)).collect(),
        ..Crowd::new()
    };
    groups.into_iter().for_each(|(group, speed)| crowd.groups.set_speed(group, speed));
    seat_all(&mut crowd)?;
    if let Some(id) = crowd.leaving.iter().find(|&&id| !crowd.contains(id)) {
        return Err(format!("{id} is leaving, but is not in it"));
    }
    if let Some(id) = crowd.set_aside.keys().find(|&&id| !crowd.contains(id)) {
        return Err(format!("{id} is set aside, but is not in it"));
    }
    for letter in mail {
        if !crowd.can_receive(letter.to) {
            return Err(format!("it holds mail for {}, who is not in it", letter.to));
        }
        crowd.delayed.hold(letter, clock);
    }
    Ok(crowd)
}

/// Works out again what follows from the rest: groups' members, speeds and alarms.
fn seat_all<G: Game, B>(crowd: &mut Crowd<G, B>) -> Result<(), String> {
    let Crowd { now, blocks, groups, leaving, set_aside, .. } = crowd;
    for slot in 0..blocks.slot_count() {
        let Some(member) = blocks.at(slot) else { continue };
        let id = member.id();
        if ids::slot(id.id()) != slot || Group::at(id).is_some() {
            return Err(format!("the agent in slot {slot} has the id {id}"));
        }
        member.groups().iter().for_each(|&group| groups.add(group, id));
        if member.mind.has_despawned() {
            leaving.insert(id);
        }
        let Speed { paused, scale } = groups.combined(member.own_speed(), member.groups());
        let is_set_aside = set_aside.contains_key(&id);
        let paused = paused || is_set_aside;
        blocks.change(id, *now, |Member { pace, .. }| {
            *pace = Pace { counted: pace.counted.min(*now), scale, paused, is_set_aside, ..*pace };
        });
    }
    Ok(())
}
