//! What the library asks of a game's types, and what it does not.

use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use npc_mind::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::common::ms;

trait Body {
    fn step(&mut self, by: i32);
}

/// Neither it nor its owner may leave their thread, and the owner is unsized.
struct Local(PhantomData<Rc<()>>);

impl Game for Local {
    type Owner<'a> = dyn Body + 'a;
    type Memory = ();
    type Event = ();
}

struct Borrows<'x, 'y>(&'x mut i32, &'y Cell<i32>);

impl Body for Borrows<'_, '_> {
    fn step(&mut self, by: i32) {
        *self.0 += by * self.1.get();
    }
}

/// Too large and too strictly aligned to be stored inline.
#[derive(Clone, Serialize, Deserialize)]
#[repr(align(64))]
struct Stride([i32; 30]);
register_task!(Local, Stride);
register_state!(Local, Stride);

impl Task<Local> for Stride {
    fn perform(&mut self, cx: &mut TaskContext<Local>) -> Status {
        assert!(std::ptr::from_ref(self).is_aligned());
        cx.owner.step(self.0.iter().sum());
        Status::Running
    }
}

impl State<Local> for Stride {
    fn init(&mut self, cx: &mut StateContext<Local>) {
        cx.queue_task(Subsystem::MOVEMENT, self.clone());
    }
}

fn through_a_thread<T: Clone + Send + Sync + Serialize + DeserializeOwned>(value: &T) -> T {
    std::thread::scope(|scope| scope.spawn(|| value.clone()).join().unwrap())
}

#[test]
fn a_mind_crosses_threads_and_borrows_an_unsized_owner() {
    let (mut x, scale) = (0, Cell::new(2));
    let mut mind = Mind::new(Stride([1; 30]), 0);
    mind.think(&mut Borrows(&mut x, &scale), ms(1));
    through_a_thread(&mind).think(&mut Borrows(&mut x, &scale), ms(1));
    assert_eq!(x, 120);
}
