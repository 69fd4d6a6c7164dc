//! Tying a perception to its mind: how a game reports to it, and how its changes become events.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::memory::{Update, Updated};
use super::trace::Crossing;
use super::{
    Aware, Awareness, Contact, Contacts, Detection, Forget, HearOf, Perception, Remembers, Sensed,
    Staleness,
};
use crate::behaviour::Alertness;
use crate::mind::Inner;
use crate::time::Nanos;
use crate::{Address, Game, Mind, Registry, StateContext, TaskContext};

/// Makes an event of a contact.
type EventOf<G> = Option<fn(Contact<<G as PerceivingGame>::Place>) -> <G as Game>::Event>;
type AlertnessIn<G> = Option<fn(&mut <G as Game>::Memory) -> &mut Alertness<G>>;

/// A game whose agents have a [`Perception`]. [`register_perception!`](crate::register_perception) implements it.
///
/// Implement it only through that macro, which also registers types. It may gain items.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has not said where its agents keep their perception",
    note = "name the field of your memory, and your type for a place: `register_perception!(MyGame, seen: MyPlace);`"
)]
pub trait PerceivingGame: Game {
    /// The game's type for where something is.
    type Place: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The event for a subject that the agent has become aware of.
    #[doc(hidden)]
    const GAINED: EventOf<Self> = None;
    /// The event for one that it is no longer aware of.
    #[doc(hidden)]
    const LOST: EventOf<Self> = None;
    /// The event for one that it has gained at some time, and has now forgotten.
    #[doc(hidden)]
    const FORGOTTEN: EventOf<Self> = None;
    /// Where the memory keeps the alertness that awareness raises.
    #[doc(hidden)]
    const ALERTNESS: AlertnessIn<Self> = None;

    /// Where the memory keeps the perception.
    fn perception(memory: &Self::Memory) -> &Perception<Self::Place>;
    /// The same, to change.
    #[doc(hidden)]
    fn perception_mut(memory: &mut Self::Memory) -> &mut Perception<Self::Place>;
}

/// Says which field of a game's memory is its [`Perception`](crate::behaviour::Perception), and of which type its
/// places are: `register_perception!(Castle, seen: Cell, gained = Stimulus::Spotted)`. It also registers the conditions,
/// the scorers, the source and the tasks that use it.
///
/// | Option, in this order | Meaning |
/// | --- | --- |
/// | `gained = …`, `lost = …`, `forgotten = …` | Makes an event of a [`Contact`](crate::behaviour::Contact), which the mind then gets once. It is usually a variant |
/// | `alertness = alert` | This field of the memory is an [`Alertness`](crate::behaviour::Alertness). It is raised to the same share of its maximum as the awareness of whatever is sensed, noticed or heard of |
#[macro_export]
macro_rules! register_perception {
    (
        $game:ty, $($field:ident).+: $place:ty
        $(, gained = $gained:expr)? $(, lost = $lost:expr)? $(, forgotten = $forgotten:expr)?
        $(, alertness = $($alertness:ident).+)? $(,)?
    ) => {
        #[allow(non_local_definitions)]
        impl $crate::behaviour::PerceivingGame for $game {
            type Place = $place;
            $($crate::__perception_event!(GAINED = $gained);)?
            $($crate::__perception_event!(LOST = $lost);)?
            $($crate::__perception_event!(FORGOTTEN = $forgotten);)?
            $(const ALERTNESS: ::core::option::Option<
                fn(&mut Self::Memory) -> &mut $crate::behaviour::Alertness<Self>,
            > = ::core::option::Option::Some(|it| &mut it.$($alertness).+);)?

            fn perception(memory: &Self::Memory) -> &$crate::behaviour::Perception<$place> {
                &memory.$($field).+
            }

            fn perception_mut(memory: &mut Self::Memory) -> &mut $crate::behaviour::Perception<$place> {
                &mut memory.$($field).+
            }
        }
        $crate::__submit!($game, |registry| registry.add_perception());
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __perception_event {
    ($name:ident = $make:expr) => {
        const $name: ::core::option::Option<
            fn($crate::behaviour::Contact<Self::Place>) -> Self::Event,
        > = ::core::option::Option::Some($make);
    };
}

impl<G: PerceivingGame> Registry<G> {
    /// Does the registering part of [`register_perception!`](crate::register_perception), from [`Game::register`].
    pub fn add_perception(&mut self) -> &mut Self {
        self.add_ring(ring::<G>);
        self.as_library(|registry| {
            registry
                .add_condition::<Aware>()
                .add_condition::<Sensed>()
                .add_condition::<Remembers>();
            registry.add_task::<HearOf<G>>().add_task::<Forget>();
            registry.add_scorer::<Awareness>().add_scorer::<Staleness>().add_source::<Contacts>();
        })
    }
}

/// While anything is sensed the alertness is raised this often, since it falls by itself between reports.
const ALERTNESS_BEAT: std::time::Duration = std::time::Duration::from_millis(250);

/// Brings the perception up to now, lets `change` change it, and sees to all that follows.
fn report<G: PerceivingGame, T>(
    mut mind: Inner<'_, G>,
    change: impl FnOnce(&mut Update<'_, G::Place>) -> T,
) -> T {
    let agent = mind.address();
    let mut update = Update::new(G::perception_mut(mind.memory), agent, mind.now.0);
    let result = change(&mut update);
    let updated = update.finish();
    announce(&mut mind, updated);
    result
}

fn announce<G: PerceivingGame>(mind: &mut Inner<'_, G>, updated: Updated<G::Place>) {
    let (Updated { crossings, excitement, senses_any, next_crossing }, now) = (updated, mind.now.0);
    let mut alarm = next_crossing.unwrap_or(Nanos::NEVER);
    if let Some(alertness) = G::ALERTNESS {
        let is_roused = alertness(mind.memory).raise_to_share(excitement, now.into());
        G::perception_mut(mind.memory).is_roused |= is_roused;
        if senses_any {
            alarm = alarm.min(now.whole_periods(ALERTNESS_BEAT.into()).1 + ALERTNESS_BEAT.into());
        }
    }
    if G::perception(mind.memory).is_roused {
        // A hook cannot reach the states to wake them.
        alarm = now;
    }
    mind.set_alarm((alarm < Nanos::NEVER).then_some(alarm), ring::<G>);
    for (crossing, contact) in crossings {
        let (verb, event_of) = match crossing {
            Crossing::Gained => ("gains", G::GAINED),
            Crossing::Lost => ("loses", G::LOST),
            Crossing::Forgotten => ("forgets", G::FORGOTTEN),
        };
        let Contact { subject, awareness, age, source, .. } = contact;
        let how = match contact.retold {
            _ if contact.is_sensed => format_args!("sensed now"),
            0 => format_args!("sensed {age:.1?} ago"),
            _ => format_args!("sensed {age:.1?} ago by {source}"),
        };
        mind.note(
            "perception",
            &format_args!("{verb} {subject}, {how}, at awareness {awareness:.2}"),
        );
        event_of.into_iter().for_each(|event_of| mind.send(event_of(contact.clone())));
    }
}

fn ring<G: PerceivingGame>(mind: &mut Mind<G>) {
    report(mind.inner(), |_| ());
    if std::mem::take(&mut G::perception_mut(mind.memory_mut()).is_roused) {
        mind.wake_states();
        report(mind.inner(), |_| ());
    }
}

macro_rules! reports {
    ($($type:ty),*) => {$(
        /// Perception: see [`Perception`].
        impl<G: PerceivingGame> $type {
            /// Reports all that one sense detects now. Whatever it detected before and does not list is no longer sensed
            /// by it. A report holds until that sense's next one, so report an empty list when the sense stops working.
            pub fn sense(
                &mut self,
                sense: &'static str,
                detected: impl IntoIterator<Item = Detection<G::Place>>,
            ) {
                let detected = smallvec::SmallVec::from_iter(detected);
                // Most senses detect nothing, most of the time.
                let mind = self.inner();
                if !(detected.is_empty() && G::perception(mind.memory).traces.is_empty()) {
                    report(mind, |update| update.sense(sense, detected));
                }
            }

            /// Reports something that is over in a moment, such as a noise or a blow. Its strength is added to the
            /// awareness at once.
            pub fn notice(&mut self, detection: Detection<G::Place>) {
                report(self.inner(), |update| update.notice(detection));
            }

            /// Takes another agent's word for a contact, and says whether that was news. Pass it on only if it was.
            ///
            /// Awareness rises to the teller's, and the agent gains what the teller is aware of. It is news if the agent
            /// takes the place, which it does unless it senses the subject or knows a later one. It ignores a sighting
            /// that it has had from the same source, one of its own, and one that is too old or too often retold.
            pub fn hear_of(&mut self, contact: &Contact<G::Place>) -> bool {
                report(self.inner(), |update| update.hear_of(contact))
            }

            /// Loses and forgets a subject now, as when it has died.
            pub fn forget(&mut self, subject: impl Into<Address>) {
                report(self.inner(), |update| update.forget(subject.into()));
            }
        }
    )*};
}

reports!(TaskContext<'_, '_, G>, StateContext<'_, '_, G>, Mind<G>);
