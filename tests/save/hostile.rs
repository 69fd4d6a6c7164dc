//! Saves with a valid checksum and impossible contents.

use std::collections::HashMap;

use npc_mind::prelude::*;
use npc_mind::save::Restored;
use npc_mind::save::{self, Limits, Options, SaveErrorKind};
use npc_mind::{BoxedTask, SaveError};
use proptest::collection::vec;
use proptest::prelude::*;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, child_process, file_from_parent, seeded};
use crate::forge::{contents, seal, varint};
use crate::frozen::{Frozen, World};
use crate::types;

const UNIT: u8 = 2;
const U8: u8 = 4;
const STR: u8 = 17;
const RECORD: u8 = 19;
const OPTION: u8 = 20;
const SEQ: u8 = 21;
const MAP: u8 = 22;
const TUPLE: u8 = 23;
const STRUCT: u8 = 24;

/// A save with no names and no types.
fn forged(shape: &[u8], value: &[u8]) -> Vec<u8> {
    seal(&[&[0, 0], shape, value].concat())
}

#[track_caller]
fn refusal<T: DeserializeOwned>(bytes: &[u8]) -> SaveError {
    save::from_bytes::<T>(bytes).err().expect("the save was accepted")
}

#[derive(Clone, Serialize, Deserialize)]
struct Nest(Option<BoxedTask<Frozen>>);
register_task!(Frozen, Nest);

impl Task<Frozen> for Nest {
    fn perform(&mut self, _: &mut TaskContext<Frozen>) -> Status {
        Status::Done
    }
}

fn nest(depth: usize) -> Nest {
    (0..depth).fold(Nest(None), |inner, _| Nest(Some(BoxedTask::new(inner))))
}

/// What saving `nest(depth)` would give, were there no limit.
fn forged_nest(depth: usize) -> Vec<u8> {
    let names = b"\x02\x04task\x04Nest";
    let shape = [OPTION, STRUCT, 1, 0, RECORD];
    let (mut size, mut levels) = (1, vec![vec![0]]);
    for _ in 0..depth {
        levels.push([vec![1, 0], varint(size)].concat());
        size += levels.last().unwrap().len() as u64;
    }
    levels.reverse();
    seal(&[&names[..], &[1, 0, 1, 1, 1], &shape, &shape, &levels.concat()].concat())
}

fn refuse_the_enormous() {
    let (huge, many) = (varint(1 << 60), varint(1 << 40));
    assert_mentions(
        refusal::<String>(&forged(&[STR], &huge)),
        &["a length of 1152921504606846976"],
    );
    assert_mentions(refusal::<Vec<u8>>(&forged(&[SEQ, U8], &huge)), &["max_items"]);
    assert_mentions(refusal::<HashMap<u8, u8>>(&forged(&[MAP, U8, U8], &huge)), &["max_items"]);
    assert_mentions(refusal::<Vec<()>>(&forged(&[SEQ, UNIT], &many)), &["max_items"]);
    assert_mentions(refusal::<IgnoredAny>(&forged(&[SEQ, UNIT], &many)), &["max_items"]);
    assert_eq!(refusal::<()>(&seal(&huge)).kind(), SaveErrorKind::Damaged);

    // Each length is within its limit, and their product is not.
    let lists = [varint(50_000), varint(1 << 20).repeat(50_000)].concat();
    assert_mentions(
        refusal::<Vec<Vec<()>>>(&forged(&[SEQ, SEQ, UNIT], &lists)),
        &["max_empty_values"],
    );
    let wide = [vec![SEQ, TUPLE], varint(100_001), vec![UNIT; 100_000], vec![U8]].concat();
    let rows = [varint(100_000), vec![0; 100_000]].concat();
    assert_mentions(refusal::<IgnoredAny>(&forged(&wide, &rows)), &["max_empty_values"]);

    assert!(save::from_bytes::<Nest>(&forged_nest(50)).is_ok());
    assert_mentions(refusal::<Nest>(&forged_nest(100_000)), &["max_depth"]);
    assert_mentions(refusal::<IgnoredAny>(&forged(&[OPTION; 100_000], &[])), &["max_depth"]);

    let too_deep = nest(100_000);
    assert_mentions(save::to_bytes(&too_deep).unwrap_err(), &["max_depth"]);
    // Dropping it recurses in the game's own type.
    std::mem::forget(too_deep);
}

#[cfg(unix)]
#[test]
fn enormous_lengths_counts_and_nesting_are_refused_under_a_memory_cap() {
    if file_from_parent().is_some() {
        refuse_the_enormous();
        return println!("all refused");
    }
    let name = "hostile::enormous_lengths_counts_and_nesting_are_refused_under_a_memory_cap";
    let child = child_process(name, "unused".as_ref());
    let output = crate::common::under_shell("ulimit -v 400000; ulimit -t 60", &child);
    let printed = [output.stdout, output.stderr].concat();
    assert_mentions(String::from_utf8_lossy(&printed), &["all refused"]);
}

#[test]
fn nesting_is_saved_and_loaded_or_else_refused_on_a_small_stack() {
    let check = || {
        let depths = (1..).take_while(|&depth| save::to_bytes(&nest(depth)).is_ok());
        let deepest = depths.last().unwrap();
        assert!(deepest >= 60, "only {deepest} levels");
        assert!(save::from_bytes::<Nest>(&save::to_bytes(&nest(deepest)).unwrap()).is_ok());
        assert_eq!(save::to_bytes(&nest(500)).unwrap_err().kind(), SaveErrorKind::Limit);
        assert_eq!(refusal::<Nest>(&forged_nest(500)).kind(), SaveErrorKind::Limit);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_type_that_recurses_without_reading_is_stopped() {
    #[derive(Deserialize)]
    struct Bottomless(#[expect(dead_code, reason = "never built")] Box<Bottomless>);
    assert_eq!(refusal::<Bottomless>(&forged(&[UNIT], &[])).kind(), SaveErrorKind::Limit);
}

#[test]
fn each_limit_can_be_moved_and_binds_saving_and_restoring_alike() {
    types! { struct Sample { units: Vec<()>, nested: Option<Option<u8>> } }
    let sample = Sample { units: vec![(); 2000], nested: Some(Some(1)) };
    let bytes = save::to_bytes(&sample).unwrap();
    type Field = fn(&mut Limits) -> &mut usize;
    let exact: [(Field, usize, &str); 5] = [
        (|limits| &mut limits.max_bytes, bytes.len(), "max_bytes"),
        (|limits| &mut limits.max_items, 2000, "max_items"),
        (|limits| &mut limits.max_empty_values, 2000 - 16 * bytes.len(), "max_empty_values"),
        (|limits| &mut limits.max_table_entries, 8, "max_table_entries"),
        (|limits| &mut limits.max_depth, 3, "max_depth"),
    ];
    for (field, needed, name) in exact {
        let mut limits = Limits::default();
        *field(&mut limits) = needed;
        let enough = Options::new().with_limits(limits);
        assert_eq!(enough.restore::<Sample>(&enough.save(&sample).unwrap()).unwrap().value, sample);
        assert_eq!(enough.digest(&sample).unwrap(), save::digest(&sample).unwrap());

        *field(&mut limits) -= 1;
        let tight = Options::new().with_limits(limits);
        for error in [
            tight.save(&sample).unwrap_err(),
            tight.digest(&sample).unwrap_err(),
            tight.restore::<Sample>(&bytes).unwrap_err(),
        ] {
            assert_eq!(error.kind(), SaveErrorKind::Limit);
            assert_mentions(error, &[name]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn an_edited_save_is_refused_or_loads_as_a_game_that_runs_and_saves(
        edits in vec((any::<prop::sample::Index>(), any::<u8>(), 0..4_u8), 1..4),
    ) {
        let mut edited = contents(&crate::golden::fixture("world-1.save")).to_vec();
        for (at, byte, how) in edits {
            let at = at.index(edited.len());
            match how {
                0 => edited.insert(at, byte),
                1 => _ = edited.remove(at),
                2 => edited[at] = byte % 27,
                _ => edited[at] = byte,
            }
        }
        if let Ok(Restored { value: mut world, .. }) = Options::new().drop_unknown().restore::<World>(&seal(&edited)) {
            let saved = save::to_bytes(&world).unwrap();
            prop_assert_eq!(save::to_bytes(&save::from_bytes::<World>(&saved).unwrap()).unwrap(), saved);
            world.agents.iter_mut().for_each(|(_, mind)| mind.shut_down(&mut Default::default()));
        }
    }

    #[test]
    fn random_contents_are_never_a_mind(noise in vec(0..28_u8, 0..64)) {
        prop_assert!(Mind::<Frozen>::restore(&forged(&noise, &[])).is_err());
        prop_assert!(Mind::<Frozen>::restore(&seal(&noise)).is_err());
    }
}
