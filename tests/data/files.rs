//! Files as people save them, several files, and reloading.

use std::fs;

use npc_mind::data::Definitions;

use crate::common::{assert_mentions, ms};
use crate::npc;
use crate::stage::Stage;

const CLEAN: &str = "[archetypes.\"forgéron\".memory]\nname = \"\"\"Zoë\nthe smith\"\"\"\n";

fn name_in(bytes: Vec<u8>) -> Result<String, npc_mind::data::DataError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Ok(Definitions::<Stage>::from_file(&file)?.memory("forgéron")?.name)
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn marks_line_endings_and_utf16_read_the_same_as_a_clean_file() {
    let windows = format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n"));
    let (little, big) = (utf16(&windows, u16::to_le_bytes), utf16(&windows, u16::to_be_bytes));
    for bytes in [CLEAN.into(), CLEAN.replace('\n', "\r").into(), windows.into(), little, big] {
        assert_eq!(name_in(bytes).unwrap(), "Zoë\nthe smith");
    }
}

#[test]
fn other_encodings_are_refused_at_their_first_odd_byte() {
    let latin: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
    assert_mentions(name_in(latin).unwrap_err(), &[":1:18", "save the file as UTF-8"]);
    assert_mentions(name_in(utf16(CLEAN, u16::to_le_bytes)).unwrap_err(), &[":1:2", "UTF-8"]);
}

#[test]
fn any_file_may_name_its_schema() {
    let [json, toml] =
        [r#"{ "$schema": "a.json", "archetypes": {} }"#, "'$schema' = 'a.json'\n[archetypes]"];
    for (name, text) in [("a.json", json), ("a.toml", toml)] {
        assert_eq!(Definitions::<Stage>::from_text(name, text).err(), None);
        assert_eq!(npc_mind::data::Level::<()>::from_text(name, text).err(), None);
    }
}

#[test]
fn files_use_each_others_definitions_but_cannot_repeat_them() {
    let folder = tempfile::tempdir().unwrap();
    let [toml, json, absent] = ["a.toml", "b.json", "c.toml"].map(|name| folder.path().join(name));
    fs::write(&toml, "archetypes.npc.extends = 'base'\n[states.A]").unwrap();
    fs::write(&json, r#"{"archetypes": {"base": {"state": "A"}}}"#).unwrap();
    let both = Definitions::<Stage>::from_files([&toml, &json]).unwrap();
    assert!(both.archetype_names().eq(["base", "npc"]) && both.state_names().eq(["A"]));

    let refusal = |paths| Definitions::<Stage>::from_files(paths).unwrap_err();
    assert_mentions(refusal([&toml, &json, &json]), &["b.json:1:17", "defines `base` too"]);
    assert_mentions(refusal([&toml, &json, &absent]), &["c.toml: it cannot be read"]);
}

#[test]
fn a_good_edit_reaches_a_running_agent_and_a_bad_one_leaves_the_old_running() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = "archetypes.npc.state = 'A'\nstates.A.tasks.action = [{ Repeat = { Act = 'old' } }]";
    fs::write(&file, text).unwrap();
    let mut actor = npc(Definitions::from_file(&file).unwrap());
    assert_eq!(
        (actor.think(), actor.body.definitions.reload()),
        ("+old old -old".into(), Ok(false))
    );

    for bad in [&text.replace("'old'", "'new', Oops = 1"), &text[..40], ""] {
        fs::write(&file, bad).unwrap();
        assert!(actor.body.definitions.reload().is_err());
        assert_eq!(actor.think_for(ms(1000)), "+old old -old");
    }

    fs::write(&file, text.replace("old", "new")).unwrap();
    assert_eq!(actor.body.definitions.reload(), Ok(true));
    assert_eq!(actor.think_for(ms(1000)), "+new new -new");
}
