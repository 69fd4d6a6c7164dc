//! What a build without debug assertions refuses to save, and what that costs it.

use std::cell::Cell;

use npc_mind::save::{self, SaveErrorKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

/// Twice, because a refusal must not be remembered as a pass.
#[track_caller]
fn assert_refused(value: &(impl Serialize + DeserializeOwned)) {
    for _ in 0..2 {
        assert_eq!(save::to_bytes(value).unwrap_err().kind(), SaveErrorKind::Unsaveable);
    }
}

#[test]
fn what_never_loads_is_refused_when_it_first_appears() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u32),
    }
    #[derive(Serialize, Deserialize)]
    enum Order {
        Halt,
        Script(Vec<serde_json::Value>),
    }

    // The same shape as `Untagged` has.
    save::to_bytes(&1_u32).unwrap();
    assert_refused(&Untagged::Number(1));
    save::to_bytes(&None::<Untagged>).unwrap();
    assert_refused(&Some(Untagged::Number(1)));
    save::to_bytes(&vec![Order::Halt, Order::Script(vec![])]).unwrap();
    assert_refused(&vec![Order::Halt, Order::Script(vec![serde_json::Value::Null])]);
}

#[test]
fn what_would_load_as_another_value_is_refused_after_others_have_passed() {
    #[derive(Serialize, Deserialize)]
    struct Guard {
        #[serde(default = "ten", skip_serializing_if = "is_zero")]
        health: u32,
    }
    #[derive(Serialize, Deserialize)]
    struct Fickle {
        #[serde(skip_deserializing)]
        lost: u8,
    }
    fn ten() -> u32 {
        10
    }
    fn is_zero(health: &u32) -> bool {
        *health == 0
    }

    save::to_bytes(&vec![Guard { health: 5 }]).unwrap();
    assert_refused(&vec![Guard { health: 5 }, Guard { health: 0 }]);
    save::to_bytes(&Fickle { lost: 0 }).unwrap();
    assert_refused(&Fickle { lost: 1 });
}

#[test]
fn a_shape_is_tried_once_whatever_it_is_saved_with() {
    thread_local! { static LOADS: Cell<u32> = const { Cell::new(0) } }
    #[derive(Serialize)]
    struct Counted;
    impl<'de> Deserialize<'de> for Counted {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            LOADS.set(LOADS.get() + 1);
            <()>::deserialize(from).map(|()| Self)
        }
    }
    #[derive(Serialize, Deserialize)]
    enum Job {
        Dig(u32),
        Haul { from: u32 },
        Rest,
    }

    let is_tried = |jobs: Vec<Job>| {
        save::to_bytes(&(Counted, jobs)).unwrap();
        LOADS.take() == 1
    };
    assert!(is_tried(vec![Job::Dig(1), Job::Rest]) && is_tried(vec![Job::Haul { from: 1 }]));
    for known in [vec![Job::Haul { from: 2 }, Job::Dig(3)], vec![Job::Rest], vec![]] {
        assert_eq!(is_tried(known), cfg!(debug_assertions));
    }
}
