//! Moving one agent to another process, and saves that no crowd could have written.

use npc_mind::crowd::Agent;
use npc_mind::save;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::{assert_mentions, child_process, file_from_parent, ms};
use crate::town::*;

#[test]
fn an_agent_goes_on_in_another_process_with_its_timers_settings_and_mail() {
    if let Some(file) = file_from_parent() {
        let (mut crowd, _) = crowd_of(5, Idle);
        run(&mut crowd, 777);
        let id = crowd.insert(save::from_file(&file).unwrap());
        assert_eq!((crowd.time_scale(id), crowd.members(WATCH).next()), (Some(2.0), Some(id)));
        let mut story = Vec::new();
        for _ in 0..40 {
            step(&mut crowd);
            story.push((body(&crowd, id).heard.len(), body(&crowd, id).log.len()));
        }
        return save::to_file(file, &(story, crowd.remove(id).unwrap())).unwrap();
    }

    let (mut crowd, ids) = crowd_of(2, Nap(ms(1000)));
    crowd.update(ms(0), lend);
    crowd.join(ids[1], WATCH).unwrap();
    crowd.set_time_scale(ids[1], 2.0).unwrap();
    crowd.send_after(ids[1], ms(400), Order::Note(3));
    crowd.send_after(ids[1], ms(300), Order::Note(2));
    run(&mut crowd, 20);
    crowd.send(ids[1], Order::Note(1));

    let file = tempfile::NamedTempFile::new().unwrap();
    save::to_file(&file, &crowd.remove(ids[1]).unwrap()).unwrap();
    run(&mut crowd, 100);
    assert_eq!((crowd.len(), crowd.dropped_mail(), crowd.members(WATCH).count()), (1, 0, 0));

    let name = "restoring::an_agent_goes_on_in_another_process_with_its_timers_settings_and_mail";
    assert!(child_process(name, file.path()).output().unwrap().status.success());
    let (story, agent): (Vec<(usize, usize)>, Agent<Town, Body>) = save::from_file(&file).unwrap();
    let first = |seen| story.iter().position(|&moment| moment == seen);
    assert_eq!([(1, 0), (2, 0), (3, 0), (3, 1)].map(first), [0, 9, 19, 30].map(Some));
    assert_eq!(agent.into_parts().1.heard, [1, 2, 3]);
}

#[test]
fn a_moved_agent_keeps_its_pause_its_interval_and_the_time_that_it_is_owed() {
    let ((mut old, ids), mut new) = (crowd_of(1, Busy), Folk::new());
    old.set_interval(ids[0], ms(5000)).unwrap();
    run(&mut old, 30);
    old.pause(ids[0]).unwrap();
    let id = new.insert(old.remove(ids[0]).unwrap());
    new.hurry(id).unwrap();
    assert_eq!((run(&mut new, 3), new.interval(id)), (vec![0; 3], Some(ms(5000))));
    new.resume(id).unwrap();
    step(&mut new);
    assert_eq!(body(&new, id).lived, ms(310));
}

/// Three slots, of which the second is vacant, with one field of the save replaced.
fn edited(pointer: &str, value: Value) -> Result<Folk, serde_json::Error> {
    let (mut crowd, ids) = crowd_of(3, Idle);
    crowd.remove(ids[1]);
    crowd.send_after(ids[0], ms(5), Order::Alarm);
    let mut saved = serde_json::to_value(&crowd).unwrap();
    *saved["V1"].pointer_mut(pointer).unwrap() = value;
    Folk::deserialize(saved)
}

#[test]
fn a_save_that_contradicts_itself_is_refused() {
    for (pointer, value, fault) in [
        ("/free", json!([1]), "#1 is listed as free"),
        ("/free", json!([2, 2]), "#2 is listed as free"),
        ("/free", json!([9]), "#9 is listed as free"),
        ("/free", json!([u64::MAX << 32 | 2]), "is listed as free"),
        ("/slots/2/mind/v1/address", json!(1), "slot 2 has the id #1"),
        ("/leaving", json!([2]), "#2 is leaving"),
        ("/mail/0/to", json!(2), "mail for #2"),
    ] {
        assert_mentions(edited(pointer, value).unwrap_err(), &["no crowd can be so", fault]);
    }
}

#[test]
fn a_slot_that_has_used_up_its_generations_is_retired() {
    let last = u64::from(u32::MAX - 1) << 32 | 2;
    let mut crowd = edited("/free", json!([last])).unwrap();
    let id = spawn(&mut crowd, Idle);
    crowd.remove(id).unwrap();
    let mut crowd: Folk = save::from_bytes(&save::to_bytes(&crowd).unwrap()).unwrap();
    assert_eq!((id.id(), spawn(&mut crowd, Idle).id()), (last, 4));
}

#[test]
fn a_patched_body_loads_by_name() {
    #[derive(Deserialize)]
    struct Patched {
        heard: Vec<u64>,
        #[serde(default)]
        armour: u8,
        thinks: u8,
    }
    let (mut crowd, ids) = crowd_of(1, Busy);
    crowd.send(ids[0], Order::Note(9));
    run(&mut crowd, 3);
    let patched: npc_mind::Crowd<Town, Patched> =
        save::from_bytes(&save::to_bytes(&crowd).unwrap()).unwrap();
    let Patched { heard, armour, thinks } = patched.body(ids[0]).unwrap();
    assert_eq!((&heard[..], *armour, *thinks), (&[9][..], 0, 3));
}
