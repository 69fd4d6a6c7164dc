//! Minds inside larger values, and inside other formats.

use npc_mind::prelude::*;
use npc_mind::save::{self, Options};
use serde_json::json;

use crate::common::assert_mentions;
use crate::forge;
use crate::frozen::{Frozen, Roam, Stride, World, shapes};

#[test]
fn a_whole_game_shares_one_table_and_saves_again_as_the_same_bytes() {
    let bytes = save::to_bytes(&World::busy()).unwrap();
    for name in ["Stride", "Roam", "movement", "top_state_thinks"] {
        assert_eq!(bytes.windows(name.len()).filter(|it| *it == name.as_bytes()).count(), 1);
    }
    assert_eq!(save::to_bytes(&save::from_bytes::<World>(&bytes).unwrap()).unwrap(), bytes);
}

#[test]
fn a_borrowed_view_saves_as_the_type_that_will_load_it() {
    let agents = World::busy().agents;
    let minds: Vec<&Mind<Frozen>> = agents.iter().map(|(_, mind)| mind).collect();
    let bytes = Options::new().save_view::<Vec<Mind<Frozen>>>(&minds[..]).unwrap();
    assert_eq!(save::from_bytes::<Vec<Mind<Frozen>>>(&bytes).unwrap().len(), agents.len());
    assert!(Options::new().always_verify().save_view::<Mind<Frozen>>(&minds[..]).is_err());
}

#[test]
fn a_payload_is_exactly_what_bincode_writes() {
    let mut value = shapes();
    value.sparse.pop();
    let plain = bincode::serde::encode_to_vec(&value, bincode::config::standard()).unwrap();
    assert!(forge::contents(&save::to_bytes(&value).unwrap()).ends_with(&plain));
}

#[test]
fn a_mind_in_the_games_own_binary_format_goes_on_exactly_and_is_still_checked() {
    let (agents, config) = (World::busy().agents, bincode::config::legacy());
    let mut bytes = bincode::serde::encode_to_vec(&agents, config).unwrap();
    let load = |bytes: &[u8]| {
        bincode::serde::decode_from_slice::<Vec<(crate::frozen::Body, Mind<Frozen>)>, _>(
            bytes, config,
        )
    };
    assert_eq!(save::digest(&load(&bytes).unwrap().0).unwrap(), save::digest(&agents).unwrap());

    bytes[200] ^= 1;
    assert_mentions(load(&bytes).err().unwrap(), &["checksum"]);
}

#[test]
fn in_json_a_person_can_read_a_mind() {
    let mut mind = Mind::new(Roam, 1);
    mind.queue_task(Subsystem::ACTION, Stride { to: 3 });
    mind.think(&mut Default::default(), Default::default());
    let json = &serde_json::to_value(&mind).unwrap()["v1"];
    assert_eq!(json["states"][0]["state"], json!({ "Roam@1": null }));
    assert_eq!(json["memory"], json!({ "v2": { "visits": {}, "friends": [] } }));
    assert_eq!(json["subsystems"][3]["name"], "action");
    let task = json!({ "task": { "Stride@3": { "to": 3 } }, "progress": "New" });
    assert_eq!(json["subsystems"][3]["tasks"][0], task);
}

#[test]
fn a_save_is_described_without_its_types() {
    let mut minds = vec![Mind::new(Roam, 1); 3];
    minds[0].queue_task(Subsystem::ACTION, Stride { to: 3 });
    let bytes = save::to_bytes(&minds).unwrap();
    let description = save::describe(&bytes).unwrap();
    assert_eq!((description.format_version, description.size), (1, bytes.len()));
    let types = description.types.iter().map(|it| (&*it.kind, &*it.name, it.version, it.count));
    assert_eq!(
        types.collect::<Vec<_>>(),
        [
            ("memory", "", 2, 3),
            ("mind", "", 1, 3),
            ("state", "Roam", 1, 3),
            ("task", "Stride", 3, 1)
        ]
    );
    assert_mentions(description, &["1  task    Stride", "version 3"]);
    assert!(save::describe(&bytes[1..]).is_err());
}

#[test]
fn a_digest_follows_the_mind_and_not_its_history_in_memory() {
    let mut world = World::busy();
    world.run(50);
    let mind = &mut world.agents[0].1;
    let digest = mind.digest().unwrap();
    assert_eq!(Mind::<Frozen>::restore(&mind.save().unwrap()).unwrap().digest().unwrap(), digest);
    mind.memory_mut().friends.insert(99);
    assert_ne!(mind.digest().unwrap(), digest);
}
