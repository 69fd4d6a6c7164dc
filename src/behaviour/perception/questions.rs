//! The conditions, the scorers and the source that read a perception.

use serde::{Deserialize, Serialize};

use super::{Contact, PerceivingGame};
use crate::Address;
use crate::behaviour::parts::plain_ready_made;
use crate::behaviour::{
    Condition, Facts, RegisteredCondition, RegisteredScorer, RegisteredSource, Scorer, Source,
};

/// The contacts that a question is about, as they are now: the target, if that is one, and otherwise all.
fn in_question<G: PerceivingGame>(facts: &Facts<G>) -> impl Iterator<Item = Contact<G::Place>> {
    let subject = facts.target::<Contact<G::Place>>().map(|target| target.subject);
    let all = G::perception(facts.memory).contacts(facts.now());
    all.filter(move |contact| subject.is_none_or(|subject| subject == contact.subject))
}

macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident: $trait:ident::$ask:ident -> $answer:ty, $registered:ident, $of:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// Within a [`Choose`](crate::behaviour::Choose) from [`Contacts`], it asks only about the target.
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub struct $name;

        impl<G: PerceivingGame> $trait<G> for $name {
            fn $ask(&self, facts: &Facts<G>) -> $answer {
                let of: fn(&mut dyn Iterator<Item = Contact<G::Place>>) -> $answer = $of;
                of(&mut in_question(facts))
            }
        }

        plain_ready_made!($registered $name for PerceivingGame);
    )*};
}

questions! {
    /// Holds while the agent has gained some subject, and not lost it.
    Aware: Condition::holds -> bool, RegisteredCondition, |mut all| (&mut all).any(|it| it.is_aware);
    /// Holds while a sense detects some subject, however faintly.
    Sensed: Condition::holds -> bool, RegisteredCondition, |mut all| (&mut all).any(|it| it.is_sensed);
    /// Holds while the agent has a last known place for some subject.
    Remembers: Condition::holds -> bool, RegisteredCondition, |all| all.next().is_some();
    /// The highest awareness of any subject, from 0 to 1.
    Awareness: Scorer::score -> f32, RegisteredScorer, |all| all.map(|it| it.awareness).fold(0.0, f32::max);
    /// The seconds since any subject was last sensed. With none it is infinite.
    Staleness: Scorer::score -> f32, RegisteredScorer,
        |all| all.map(|it| it.age.as_secs_f32()).fold(f32::INFINITY, f32::min);
}

/// Lists each subject that the agent remembers, as a [`Contact`]. Its id is that of the subject's address.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Contacts;

impl<G: PerceivingGame> Source<G> for Contacts {
    type Target = Contact<G::Place>;

    fn candidates(&self, facts: &Facts<G>) -> impl Iterator<Item = (u64, Self::Target)> {
        G::perception(facts.memory).contacts(facts.now()).map(|it| (it.subject.id(), it))
    }

    fn address_of(target: &Self::Target) -> Option<Address> {
        Some(target.subject)
    }
}

plain_ready_made!(RegisteredSource Contacts for PerceivingGame);
