//! Random sets of jobs, against a model of the serial order, on threads and across a restore.

use npc_mind::Schedule;
use npc_mind::schedule::{Args, Entities, Handle, Job, JobContext};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::{ms, seeded};
use crate::pool;

const STAGES: usize = 4;

#[derive(Default, Serialize, Deserialize)]
struct Cell<const N: usize>(u64, Vec<Handle<u64>>);

/// A system as a job borrows it.
trait Borrowed {
    /// Reads it into `carry`, and writes it if it can.
    fn touch(self, carry: &mut u64);
}

fn mix(a: u64, b: u64) -> u64 {
    (a ^ b.rotate_left(17)).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1)
}

impl<const N: usize> Borrowed for &Cell<N> {
    fn touch(self, carry: &mut u64) {
        *carry = mix(*carry, self.0);
    }
}

impl<const N: usize> Borrowed for &mut Cell<N> {
    fn touch(self, carry: &mut u64) {
        *carry = mix(*carry, self.0);
        std::thread::yield_now();
        self.0 = *carry;
        self.1.pop();
    }
}

#[derive(Clone, Debug)]
struct Spec {
    shape: usize,
    start: usize,
    end: usize,
    /// Zero for a one-time job.
    period: u16,
    sends_to: Option<usize>,
}

macro_rules! shapes {
    ($($shape:literal: $first:ty, $second:ty;)*) => {
        fn job(number: usize, spec: &Spec, target: Option<String>) -> Job {
            let (name, stage) = (number.to_string(), spec.start.to_string());
            match spec.shape {
                $($shape => {
                    let run = move |a: $first, b: $second, Args(&args): Args<u64>, cx: &mut JobContext| {
                        let mut carry = mix(args, number as u64);
                        a.touch(&mut carry);
                        b.touch(&mut carry);
                        target.iter().try_for_each(|target| cx.dispatch(target, carry))
                    };
                    match spec.period {
                        0 => Job::one_time(name, stage, run),
                        period => Job::recurring(name, stage, run).every_frames(period).with_args(0_u64),
                    }
                })*
                _ => unreachable!(),
            }
        }
    };
}

shapes! {
    0: &Cell<0>, &mut Cell<1>;
    1: &Cell<1>, &mut Cell<0>;
    2: &Cell<0>, &mut Cell<2>;
    3: &Cell<0>, &Cell<3>;
    4: &mut Cell<3>, &mut Cell<2>;
    5: &Cell<2>, &Cell<1>;
    6: &Cell<0>, &mut Cell<3>;
}

/// The shapes again, for the model: each borrow's cell, and whether it writes.
const BORROWS: [[(usize, bool); 2]; 7] = [
    [(0, false), (1, true)],
    [(1, false), (0, true)],
    [(0, false), (2, true)],
    [(0, false), (3, false)],
    [(3, true), (2, true)],
    [(2, false), (1, false)],
    [(0, false), (3, true)],
];

fn specs() -> impl Strategy<Value = Vec<Spec>> {
    let parts = (0..BORROWS.len(), 0..STAGES, 1..4_usize, 0..4_u16, 0..24_usize);
    proptest::collection::vec(parts, 1..24).prop_map(|all| {
        let spec = |&(shape, start, span, period, target): &(_, _, usize, _, usize)| {
            let sends_to = all.get(target).filter(|other| other.3 == 0).map(|_| target);
            Spec { shape, start, end: STAGES.min(start + span), period, sends_to }
        };
        all.iter().map(spec).collect()
    })
}

fn build(specs: &[Spec]) -> Schedule {
    let (mut schedule, mut store) = (Schedule::new(), Entities::new("store"));
    (0..=STAGES).for_each(|stage| schedule.add_stage(stage.to_string()).unwrap());
    let mut handles = || Vec::from_iter((0..20).map(|number| store.insert(number)));
    schedule.add_saved_system("0", Cell::<0>(0, handles())).unwrap();
    schedule.add_saved_system("1", Cell::<1>(0, handles())).unwrap();
    schedule.add_saved_system("2", Cell::<2>(0, handles())).unwrap();
    schedule.add_saved_system("3", Cell::<3>(0, handles())).unwrap();
    schedule.add_saved_system("store", store).unwrap();
    schedule.add_entities(|store: &mut Entities<u64>| store).unwrap();
    for (number, spec) in specs.iter().enumerate() {
        let job = job(number, spec, spec.sends_to.map(|target| target.to_string()));
        schedule.add_job(job.until(spec.end.to_string())).unwrap();
    }
    schedule
}

fn model(specs: &[Spec], frames: u16) -> [u64; 4] {
    let (mut cells, mut queues) = ([0; 4], vec![Vec::new(); specs.len()]);
    for frame in 1..=frames {
        let mut sent = Vec::<(usize, usize, u64)>::new();
        for stage in 0..STAGES {
            for (number, spec) in specs.iter().enumerate().filter(|(_, it)| it.start == stage) {
                let due =
                    sent.extract_if(.., |&mut (end, target, _)| target == number && end <= stage);
                queues[number].extend(due.map(|(.., args)| args));
                let is_due = spec.period > 0 && frame % spec.period == 0;
                for args in
                    std::mem::take(&mut queues[number]).into_iter().chain(is_due.then_some(0))
                {
                    let mut carry = mix(args, number as u64);
                    for (cell, is_write) in BORROWS[spec.shape] {
                        carry = mix(carry, cells[cell]);
                        cells[cell] = if is_write { carry } else { cells[cell] };
                    }
                    sent.extend(spec.sends_to.map(|target| (spec.end, target, carry)));
                }
            }
        }
        sent.into_iter().for_each(|(_, target, args)| queues[target].push(args));
    }
    cells
}

fn cells(schedule: &Schedule) -> Option<[u64; 4]> {
    let (a, b) = (schedule.system::<Cell<0>>()?, schedule.system::<Cell<1>>()?);
    let (c, d) = (schedule.system::<Cell<2>>()?, schedule.system::<Cell<3>>()?);
    Some([a.0, b.0, c.0, d.0])
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_threads_and_a_restore_give_the_serial_result(specs in specs(), cut in 0..8) {
        let mut serial = build(&specs);
        (0..8).for_each(|_| _ = serial.update(ms(1)).unwrap());
        prop_assert_eq!(cells(&serial), Some(model(&specs, 8)));

        for pool in [2, 5].map(pool) {
            let mut parallel = build(&specs);
            for frame in 0..8 {
                if frame == cut {
                    let saved = parallel.save().unwrap();
                    parallel = build(&specs);
                    parallel.restore(&saved).unwrap();
                }
                pool.install(|| parallel.update_parallel(ms(1))).unwrap();
            }
            prop_assert_eq!(parallel.digest().unwrap(), serial.digest().unwrap());
        }
    }
}
