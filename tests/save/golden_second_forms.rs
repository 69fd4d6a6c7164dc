//! The second saved forms of a crowd and a schedule, and a mind's count of dropped events. Their
//! files and the values here never change.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use npc_mind::crowd::OnPanic;
use npc_mind::{Address, Crowd, Mind, Schedule, save};

use crate::frozen::{Body, Frozen, Roam, Signal};
use crate::frozen_crowd::Throng;
use crate::golden::{fixture, write_if_missing};
use crate::golden_parts::frozen_parts::{busy_schedule, schedule};

const FRAME: Duration = Duration::from_millis(16);

/// The first agent has dropped a letter and is set aside. The second has spawned and then left, in
/// an update that gave no report.
fn troubled_crowd() -> Crowd<Frozen, Body> {
    let mut crowd = Crowd::<Frozen, Body>::new();
    let ids = [0, 1, 2].map(|seed| crowd.spawn(Mind::new(Roam, seed), Body::default()));
    let mut mind = crowd.mind_mut(ids[0]).unwrap();
    (0..=1 << 20).for_each(|_| mind.mail(ids[1], Signal::Bang));
    mind.take_mail().for_each(drop);
    drop(mind);

    crowd.set_mail_limit(500);
    for (on_panic, victim) in [(OnPanic::SetAside, ids[0]), (OnPanic::Propagate, ids[2])] {
        crowd.set_on_panic(on_panic);
        _ = catch_unwind(AssertUnwindSafe(|| {
            crowd.update(FRAME, |thinker, body, commands| {
                if thinker.address() == ids[2] && victim == ids[2] {
                    commands.spawn(Mind::new(Roam, 3), Body::default());
                    commands.despawn(ids[1]);
                }
                assert!(thinker.address() != victim, "a bug");
                thinker.think(body)
            })
        }));
    }
    crowd.set_on_panic(OnPanic::SetAside);
    crowd
}

fn with_more_events() -> Schedule {
    let mut schedule = schedule();
    schedule.add_event("gone", ["read"]).and(schedule.add_event("emptied", ["read"])).unwrap();
    schedule
}

#[test]
fn what_needs_no_second_form_saves_to_the_bytes_of_the_first() {
    assert!(save::to_bytes(&Throng::busy()).unwrap() == fixture("crowd-1.save"));
    assert!(
        save::to_bytes(&busy_schedule().save().unwrap()).unwrap() == fixture("schedule-1.save")
    );
}

#[test]
fn a_crowd_loads_with_its_limit_its_agents_set_aside_and_its_unreported_news() {
    let mut crowd: Crowd<Frozen, Body> = save::from_bytes(&fixture("crowd-2.save")).unwrap();
    let [first, second, third] = [1, 2, 3].map(Address::new);
    assert_eq!((crowd.mail_limit(), crowd.mail_over_limit()), (500, 1));
    assert_eq!(
        (crowd.on_panic(), crowd.mind(first).unwrap().dropped_events()),
        (OnPanic::SetAside, 1)
    );
    assert!(crowd.agents_set_aside().map(ToString::to_string).eq(["agent #1 panicked: a bug"]));
    let report = crowd.update(FRAME, |thinker, body, _| thinker.think(body));
    assert_eq!((report.despawned[0].address, report.spawned[0].parent), (second, third));
}

#[test]
fn a_schedule_loads_with_what_was_removed_from_its_events() {
    let mut restored = with_more_events();
    restored.restore(&save::from_bytes(&fixture("schedule-2.save")).unwrap()).unwrap();
    assert!(restored.remove_event("gone").is_err());
    restored.raise("emptied", ()).unwrap();
    assert_eq!(restored.queued("read"), Some(0));
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let mut schedule = with_more_events();
    schedule.remove_event("gone").and(schedule.remove_from_event("emptied", "read")).unwrap();
    write_if_missing("schedule-2.save", &save::to_bytes(&schedule.save().unwrap()).unwrap());
    write_if_missing("crowd-2.save", &save::to_bytes(&troubled_crowd()).unwrap());
}

/// JSON and bincode spell a newtype variant round a struct as they do a struct variant. RON does not.
#[test]
fn a_crowd_and_a_schedule_keep_their_released_spelling_in_ron() {
    let crowd = ron::to_string(&npc_mind::Crowd::<crate::frozen::Frozen>::new()).unwrap();
    let schedule =
        ron::to_string(&npc_mind::Schedule::with_usual_stages().save().unwrap()).unwrap();
    assert!(
        crowd.starts_with("V1(clock:0,slots:[],") && schedule.starts_with("V1(clock:0,frames:0,"),
        "{crowd} {schedule}"
    );
    assert!(ron::from_str::<npc_mind::Crowd<crate::frozen::Frozen>>(&crowd).unwrap().is_empty());
    assert_eq!(
        ron::from_str::<npc_mind::schedule::SavedSchedule>(&schedule).unwrap().jobs().len(),
        0
    );
}
