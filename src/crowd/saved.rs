//! A crowd and an agent as a save holds them. These names are part of the save format.
//!
//! Type parameters stand for what is borrowed to save and owned to load. Agents go straight from
//! and to their blocks, so a large crowd is never held twice.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::SavedCrowd::{V1, V2};
use super::agent::{Member, Settings};
use super::block::Blocks;
use super::budget::Round;
use super::limit::DEFAULT_LIMIT;
use super::pace::Pace;
use super::{Agent, Budget, Crowd, Despawned, Group, OnPanic, Panicked, Spawned};
use crate::ids::{self, Ids};
use crate::reserve::Reservations;
use crate::time::{Nanos, Speed};
use crate::{Address, Game, Mail, Mind};

#[derive(Serialize, Deserialize)]
#[serde(
    rename = "Crowd",
    bound(
        deserialize = "S: Deserialize<'de>, M: Deserialize<'de>, D: Deserialize<'de>, R: Deserialize<'de> + Default"
    )
)]
enum SavedCrowd<S, M, D, R> {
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
        clock: Nanos,
        slots: S,
        free: Vec<u64>,
        leaving: BTreeSet<Address>,
        groups: BTreeMap<Group, Speed>,
        mail: Vec<M>,
        dropped_mail: u64,
        budget: Budget,
        round: Round,
        mail_limit: u32,
        mail_over_limit: u64,
        on_panic: OnPanic,
        set_aside: Vec<Panicked>,
        spawned: Vec<Spawned>,
        despawned: D,
        #[serde(default)]
        reservations: R,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Agent")]
struct SavedMember<M, B, S> {
    mind: M,
    body: B,
    /// `None` for an agent that thinks in every update, and did in the last.
    pace: Option<Pace>,
    settings: Option<S>,
}

impl<G: Game, B: Serialize> Serialize for Crowd<G, B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { now: clock, dropped_mail, budget, round, .. } = self;
        let (slots, free) = (LentSlots(&self.blocks, clock), self.ids.free().to_vec());
        let (leaving, groups) = (self.leaving.clone(), self.groups.speeds.clone());
        let mail = self.delayed.list(clock);
        let fits_v1 = (self.mail_limit, self.mail_over_limit) == (DEFAULT_LIMIT, 0)
            && self.on_panic == OnPanic::Propagate
            && self.set_aside.is_empty()
            && self.reservations.is_blank()
            && self.unreported.spawned.is_empty()
            && self.unreported.despawned.is_empty();
        let saved = if fits_v1 {
            V1 { clock, slots, free, leaving, groups, mail, dropped_mail, budget, round }
        } else {
            V2 {
                clock,
                slots,
                free,
                leaving,
                groups,
                mail,
                dropped_mail,
                budget,
                round,
                mail_limit: self.mail_limit,
                mail_over_limit: self.mail_over_limit,
                on_panic: self.on_panic,
                set_aside: self.set_aside.values().cloned().collect(),
                spawned: self.unreported.spawned.clone(),
                despawned: &self.unreported.despawned,
                reservations: &self.reservations,
            }
        };
        saved.serialize(serializer)
    }
}

struct LentSlots<'a, G: Game, B>(&'a Blocks<G, B>, Nanos);

impl<G: Game, B: Serialize> Serialize for LentSlots<'_, G, B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(blocks, now) = self;
        let mut slots = serializer.serialize_seq(Some(blocks.slot_count()))?;
        for slot in blocks.slots() {
            let saved = slot.as_ref().map(|Member { pace, mind, body, settings }| SavedMember {
                mind,
                body,
                pace: pace.to_saved(now),
                settings: settings.as_deref(),
            });
            slots.serialize_element(&saved)?;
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
                let pace = pace.unwrap_or(Pace::plain(Nanos::NEVER));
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

fn restore<G: Game, B>(
    mut saved: SavedCrowd<Blocks<G, B>, Mail<G>, Vec<Despawned<B>>, Reservations>,
) -> Result<Crowd<G, B>, String> {
    let mut crowd = Crowd::new();
    if let V2 {
        mail_limit,
        mail_over_limit,
        on_panic,
        set_aside,
        spawned,
        despawned,
        reservations,
        ..
    } = &mut saved
    {
        crowd.reservations = std::mem::take(reservations);
        (crowd.mail_limit, crowd.mail_over_limit) = (*mail_limit, *mail_over_limit);
        crowd.on_panic = *on_panic;
        crowd.set_aside = set_aside.drain(..).map(|reason| (reason.address, reason)).collect();
        crowd.unreported.spawned.append(spawned);
        crowd.unreported.despawned.append(despawned);
    }
    let (V1 { clock, slots, free, leaving, groups, mail, dropped_mail, budget, round }
    | V2 { clock, slots, free, leaving, groups, mail, dropped_mail, budget, round, .. }) = saved;
    let ids = Ids::restore(slots.slot_count(), free, |slot| slots.at(slot).is_some())?;
    crowd = Crowd { now: clock, ids, blocks: slots, leaving, budget, round, dropped_mail, ..crowd };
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
    let Crowd { now, blocks, groups, leaving, asking, claiming, reservations, set_aside, .. } =
        crowd;
    for slot in 0..blocks.slot_count() {
        let Some(member) = blocks.at(slot) else { continue };
        let id = member.id();
        if ids::slot(id.id()) != slot || Group::at(id).is_some() {
            return Err(format!("the agent in slot {slot} has the id {id}"));
        }
        member.groups().iter().for_each(|&group| groups.add(group, id));
        asking.extend(member.mind.may_have_requests().then_some(id));
        claiming
            .extend((member.mind.may_have_claim_news() || reservations.knows(id)).then_some(id));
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

#[derive(Serialize, Deserialize)]
#[serde(rename = "Agent")]
enum SavedAgent<M, B, S, L> {
    V1 { mind: M, body: B, interval: Nanos, settings: S, owed: Nanos, urgent: bool, mail: L },
}

impl<G: Game, B: Serialize> Serialize for Agent<G, B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { ref mind, ref body, interval, ref settings, owed, urgent, ref mail } = self;
        SavedAgent::V1 { mind, body, interval, settings, owed, urgent, mail }.serialize(serializer)
    }
}

impl<'de, G: Game, B: Deserialize<'de>> Deserialize<'de> for Agent<G, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedAgent::V1 { mind, body, interval, settings, owed, urgent, mail } =
            SavedAgent::deserialize(deserializer)?;
        Ok(Self { mind, body, interval, settings, owed, urgent, mail })
    }
}
