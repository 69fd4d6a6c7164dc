//! How much memory saving takes, within its limits and beyond them.

use std::collections::HashMap;
use std::sync::Arc;

use npc_mind::save::{self, Limits, Options};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize, Serializer};

use crate::common::assert_mentions;

fn peak(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).bytes_max
}

#[test]
fn checking_a_save_takes_a_few_times_its_size_whether_it_passes_or_not() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(from = "Vec<(u32, u32)>", into = "Vec<(u32, u32)>")]
    struct Pairs(HashMap<u32, u32>);
    impl From<Vec<(u32, u32)>> for Pairs {
        fn from(pairs: Vec<(u32, u32)>) -> Self {
            Self(pairs.into_iter().collect())
        }
    }
    impl From<Pairs> for Vec<(u32, u32)> {
        fn from(pairs: Pairs) -> Self {
            pairs.0.into_iter().collect()
        }
    }
    #[derive(Serialize, Deserialize)]
    struct World {
        grid: Vec<u8>,
        pairs: Pairs,
        #[serde(skip_deserializing)]
        lost: u8,
    }

    const SIZE: usize = 100_000;
    for lost in [0, 1] {
        let world = World {
            grid: vec![1; SIZE],
            pairs: Pairs((0..20).map(|key| (key, key)).collect()),
            lost,
        };
        let used =
            peak(|| assert_eq!(Options::new().always_verify().save(&world).is_ok(), lost == 0));
        assert!(used < 5 * SIZE as u64, "{used} bytes");
    }
}

/// Doubles at each level, as a tree whose branches are shared does.
struct Doubling(u32);

impl Serialize for Doubling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(rest) = self.0.checked_sub(1) else { return serializer.serialize_u8(0) };
        let mut pair = serializer.serialize_tuple(2)?;
        pair.serialize_element(&Self(rest))?;
        pair.serialize_element(&Self(rest))?;
        pair.end()
    }
}

/// A list of copies, which takes no memory of its own.
struct Copies<T>(usize, T);

impl<T: Serialize> Serialize for Copies<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(std::iter::repeat_n(&self.1, self.0))
    }
}

#[test]
fn a_save_beyond_a_limit_is_refused_before_it_is_all_written() {
    let mut limits = Limits::default();
    (limits.max_bytes, limits.max_table_entries, limits.max_empty_values) = (10_000, 100, 0);
    let options = Options::new().with_limits(limits);
    let (text, million) = (Arc::<str>::from("x".repeat(1_000_000)), 1 << 20);
    let used = peak(|| {
        for (refused, limit) in [
            (options.digest(&&*text), "max_bytes"),
            (options.digest(&Copies(million, &text[..1000])), "max_bytes"),
            (options.digest(&Copies(million, Copies(million, 1_u8))), "max_bytes"),
            (options.digest(&Copies(million, Copies(million, ()))), "max_empty_values"),
            (options.digest(&Doubling(60)), "max_table_entries"),
            (save::digest(&Copies(usize::MAX, ())), "max_items"),
        ] {
            assert_mentions(refused.unwrap_err(), &[limit]);
        }
    });
    assert!(used < 50_000, "{used} bytes");
}
