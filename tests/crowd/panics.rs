//! One agent's panic does not break its crowd.

use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};

use npc_mind::behaviour::{Parallel, Sequence};
use npc_mind::crowd::{Budget, Commands, OnPanic, Report, Thinker, Thought};
use npc_mind::prelude::*;
use npc_mind::testing::check_restore;
use npc_mind::{Address, Generator, save};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::exactness::meddle;
use crate::town::*;

/// A task or a state that panics in one of its hooks.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Faulty {
    Init,
    Perform,
    Hear,
    Suspend,
    Resume,
    /// It is done at once.
    Done,
    Finish,
    /// It despawns its agent first.
    Despawn,
}
register_task!(Town, Faulty);
register_state!(Town, Faulty, name = "FaultyState");

impl Faulty {
    fn meet(self, hook: Self) {
        assert!(self != hook, "a fault");
    }
}

impl Task<Town> for Faulty {
    fn init(&mut self, _: &mut TaskContext<Town>) {
        self.meet(Self::Init);
    }

    fn perform(&mut self, cx: &mut TaskContext<Town>) -> Status {
        self.meet(Self::Perform);
        if *self == Self::Despawn {
            cx.despawn();
        }
        self.meet(Self::Despawn);
        if *self == Self::Done { Status::Done } else { Status::Running }
    }

    fn hear(&mut self, _: &Order) -> bool {
        self.meet(Self::Hear);
        false
    }

    fn on_suspend(&mut self, _: &mut TaskContext<Town>) {
        self.meet(Self::Suspend);
    }

    fn on_resume(&mut self, _: &mut TaskContext<Town>) {
        self.meet(Self::Resume);
    }

    fn on_finish(&mut self, _: &mut TaskContext<Town>, _: Outcome) {
        self.meet(Self::Done);
        self.meet(Self::Finish);
    }
}

impl State<Town> for Faulty {
    fn on_task_finished(&mut self, _: &mut StateContext<Town>, _: &FinishedTask<Town>) {
        self.meet(Self::Done);
    }

    fn on_finish(&mut self, _: &mut StateContext<Town>) {
        self.meet(Self::Finish);
    }
}

const ACTION: Subsystem = Subsystem::ACTION;
const WALKED: [&str; 3] = ["walk starts", "walk ends: Interrupted", "cleaned up"];

/// What `work` gives, or the message of its panic.
fn attempt<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| match panic.downcast::<String>() {
        Ok(text) => *text,
        Err(panic) => panic.downcast::<&str>().unwrap().to_string(),
    })
}

fn server(count: usize) -> (Folk, Vec<Address>) {
    let (mut crowd, ids) = crowd_of(count, Busy);
    crowd.set_on_panic(OnPanic::SetAside);
    (crowd, ids)
}

/// Panics for one agent, before its think or after it.
fn faulty_lend(
    victim: Address,
    is_before: bool,
) -> impl Fn(Thinker<Town>, &mut Body, &mut Commands<Town, Body>) -> Thought {
    move |thinker, body, commands| {
        let is_victim = thinker.address() == victim;
        assert!(!(is_victim && is_before), "no owner");
        let thought = lend(thinker, body, commands);
        assert!(!is_victim, "afterwards");
        thought
    }
}

#[test]
fn everyone_else_thinks_and_the_first_panic_goes_on_whatever_the_threads_and_budget() {
    for budget in [Budget::Unlimited, Budget::Thinks(300), Budget::WallTime(ms(1_000_000))] {
        alike_on_any_threads(|update| {
            let (mut crowd, ids) = crowd_of(300, Busy);
            crowd.set_budget(budget);
            crowd.send(ids[5], Order::Tell { to: ids[0], after: ms(0), note: 1 });
            [299, 5, 6, 63, 64].into_iter().for_each(|at| crowd.send(ids[at], Order::Boom));
            crowd.send(ids[5], Order::Note(2));
            let mut panic = None;
            let log = warnings_of(|| panic = attempt(|| update(&mut crowd)).err());
            assert_eq!((panic.as_deref(), log.len()), (Some("boom in #6"), 5));
            assert_mentions(&log[4], &["agent #300", "`Busy`", "outside any task", "boom"]);
            assert_eq!(crowd.iter().filter(|(.., body)| body.lived == FRAME).count(), 295);

            assert_eq!(update(&mut crowd).thinks, 300);
            assert_eq!([0, 5].map(|at| body(&crowd, ids[at]).heard.clone()), [[1], [2]]);
            Vec::from_iter(crowd.iter().map(|(.., body)| body.clone()))
        });
    }
}

#[test]
fn the_caller_gets_the_panics_own_payload() {
    let (mut crowd, _) = crowd_of(2, Busy);
    let update = || crowd.update(FRAME, |thinker, _, _| panic_any(thinker.address()));
    let payload = catch_unwind(AssertUnwindSafe(update)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&Address::new(1)));
}

#[test]
fn spawns_and_bodies_come_out_of_a_later_report_through_a_save_or_a_clone() {
    let (mut crowd, ids) = crowd_of(4, Busy);
    step(&mut crowd);
    crowd.despawn(ids[0]).unwrap();
    [Order::Breed, Order::Boom].into_iter().for_each(|it| crowd.send(ids[1], it));
    attempt(|| step(&mut crowd)).unwrap_err();
    crowd.send(ids[2], Order::Die);
    crowd.send(ids[3], Order::Boom);
    attempt(|| step(&mut crowd)).unwrap_err();

    for mut crowd in [restored(&crowd), crowd.clone(), crowd] {
        let Report { spawned, despawned, panics, .. } = step(&mut crowd);
        let gone = Vec::from_iter(despawned.iter().map(|it| (it.address, it.body.lived)));
        assert_eq!(gone, [(ids[0], FRAME), (ids[2], FRAME * 2)]);
        assert_eq!((spawned.len(), spawned[0].parent, panics.len()), (1, ids[1], 0));
        assert!(crowd.contains(spawned[0].address) && step(&mut crowd).despawned.is_empty());
        assert!(serde_json::to_value(&crowd).unwrap().get("V1").is_some());
    }
}

#[test]
fn the_task_to_blame_is_named_in_each_of_its_hooks_inside_a_composite_too() {
    use Faulty::*;
    for fault in [Init, Perform, Hear, Suspend, Resume, Done, Finish] {
        for is_nested in [false, true] {
            let (mut crowd, ids) = server(1);
            let mut mind = crowd.mind_mut(ids[0]).unwrap();
            mind.queue_task(Subsystem::MOVEMENT, Walk);
            match is_nested {
                true => mind.queue_task(ACTION, Sequence::new().then(fault)),
                false => mind.queue_task(ACTION, fault),
            }
            drop(mind);
            let orders: [fn(&mut Mind<Town>); 5] = [
                |_| {},
                |mind| mind.send(Order::Alarm),
                |mind| mind.push_state(Idle),
                |mind| mind.end_state(),
                |mind| mind.switch_state(Idle),
            ];
            let log = warnings_of(|| {
                for order in orders {
                    order(&mut crowd.mind_mut(ids[0]).unwrap());
                    run(&mut crowd, 2);
                }
            });
            let crowd = restored(&crowd);
            let panic = crowd.agents_set_aside().next().unwrap();
            let expected = "agent #1 panicked in the state `Busy` in the task `Faulty`: a fault";
            assert_eq!((panic.to_string().as_str(), log.len()), (expected, 1));
            assert_mentions(&log[0], &["#1", "`Busy`", "task `Faulty`", "a fault"]);
            assert_eq!(log[0].contains("within `npc_mind::Sequence`"), is_nested);
        }
    }
}

#[test]
fn no_task_is_blamed_for_a_states_panic_or_for_one_that_the_game_has_caught() {
    for fault in [Faulty::Done, Faulty::Finish] {
        let (mut crowd, ids) = server(1);
        crowd.mind_mut(ids[0]).unwrap().push_state(fault);
        crowd.send(ids[0], Order::Walk);
        step(&mut crowd);
        match fault {
            Faulty::Done => crowd.mind_mut(ids[0]).unwrap().queue_task(ACTION, Sequence::new()),
            _ => crowd.mind_mut(ids[0]).unwrap().end_state(),
        }

        let mut stray = Mind::<Town>::new(Idle, 0);
        stray.queue_task(ACTION, Faulty::Perform);
        let owner = &mut Lent { body: &mut Body::default(), commands: &mut Commands::new() };
        attempt(|| stray.think(owner, FRAME)).unwrap_err();

        let panic = step(&mut crowd).panics.remove(0);
        assert_eq!((panic.state.as_deref(), panic.task), (Some("FaultyState"), None));
    }
}

#[test]
fn a_clean_up_that_panics_still_finishes_everything_else_and_gives_up_the_body() {
    let ends: [fn(&mut Folk, Address); 3] = [
        |crowd, id| crowd.despawn(id).unwrap(),
        |crowd, id| crowd.send(id, Order::Die),
        |crowd, id| crowd.mind_mut(id).unwrap().queue_task(Subsystem::SENSES, Faulty::Despawn),
    ];
    for end in ends {
        let (mut crowd, ids) = crowd_of(2, Busy);
        let both = Parallel::all().with(Faulty::Finish).with(Walk);
        crowd.mind_mut(ids[0]).unwrap().queue_task(ACTION, both);
        step(&mut crowd);
        crowd.mind_mut(ids[0]).unwrap().push_state(Faulty::Finish);
        step(&mut crowd);
        end(&mut crowd, ids[0]);
        assert_eq!(attempt(|| step(&mut crowd)).unwrap_err(), "a fault");
        assert_eq!((crowd.len(), body(&crowd, ids[1]).lived), (1, FRAME * 3));
        assert_eq!(step(&mut crowd).despawned[0].body.log, WALKED);
    }
}

#[test]
fn a_panic_in_the_closure_costs_the_agent_no_time_and_no_mail() {
    for is_before in [true, false] {
        let (mut crowd, ids) = crowd_of(3, Busy);
        crowd.send(ids[1], Order::Tell { to: ids[2], after: ms(0), note: 1 });
        attempt(|| crowd.update(FRAME, faulty_lend(ids[1], is_before))).unwrap_err();
        let mut crowd = restored(&crowd);
        run(&mut crowd, 2);
        assert!(crowd.iter().all(|(.., body)| body.lived == FRAME * 3));
        assert_eq!(body(&crowd, ids[2]).heard, [1]);
    }
}

#[test]
fn an_agent_that_is_lent_no_owner_for_its_clean_up_gets_one_more_try() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    crowd.send(ids[0], Order::Walk);
    step(&mut crowd);
    crowd.despawn(ids[0]).unwrap();

    let mut lent = crowd.clone();
    attempt(|| lent.update(FRAME, faulty_lend(ids[0], false))).unwrap_err();
    assert!(lent.is_empty());
    assert_eq!(step(&mut lent).despawned[0].body.log, WALKED);

    let fail = |crowd: &mut Folk| {
        warnings_of(|| _ = attempt(|| crowd.update(FRAME, faulty_lend(ids[0], true))).unwrap_err())
    };
    assert_mentions(fail(&mut crowd).concat(), &["#1", "`Busy`", "tries once more", "no owner"]);
    let last = step(&mut restored(&crowd)).despawned.remove(0).body;
    assert_eq!((last.log, last.lived), (WALKED.map(String::from).into(), FRAME));

    assert_mentions(fail(&mut crowd).concat(), &["no clean-up"]);
    assert_eq!(step(&mut crowd).despawned[0].body.log, ["walk starts"]);
}

#[test]
fn an_event_that_is_urgent_panics_on_is_still_delivered_with_the_rest() {
    for after in [ms(0), FRAME] {
        let (mut crowd, ids) = server(3);
        ids.iter().for_each(|&id| crowd.join(id, WATCH).unwrap());
        let mut child = Mind::new(Idle, 0);
        child.mail_after(WATCH, after, Order::Dud);
        child.mail_after(WATCH, after, Order::Note(1));
        let mut child = Some(child);
        let mut panics = Vec::new();
        for _ in 0..2 {
            let report = crowd.update(FRAME, |thinker, body, commands| {
                child.take().into_iter().for_each(|it| commands.spawn(it, Body::default()));
                lend(thinker, body, commands)
            });
            panics.extend(report.panics.iter().map(ToString::to_string));
        }
        assert_eq!(panics, ["agent #1 panicked: a dud"]);
        assert!(ids.iter().all(|&id| body(&crowd, id).heard == [0, 1] && !crowd.is_set_aside(id)));

        assert_eq!(attempt(|| crowd.send(ids[0], Order::Dud)).unwrap_err(), "a dud");
        step(&mut crowd);
        assert_eq!(body(&crowd, ids[0]).heard, [0, 1, 0]);
    }
}

#[test]
fn an_agent_that_is_set_aside_keeps_its_mail_and_its_time_until_it_is_brought_back() {
    let (mut crowd, ids) = server(2);
    let id = ids[0];
    crowd.join(id, WATCH).unwrap();
    [Order::Boom, Order::Note(1)].into_iter().for_each(|it| crowd.send(id, it));
    crowd.send_after(id, FRAME * 3, Order::Note(2));
    let report = step(&mut crowd);
    assert!(crowd.agents_set_aside().eq(&report.panics) && report.panics[0].address == id);

    crowd.pause(WATCH).and(crowd.resume(WATCH)).and(crowd.hurry(id)).unwrap();
    let mut crowd = restored(&crowd);
    assert_eq!(run(&mut crowd, 5), [1; 5]);
    assert_eq!((crowd.is_set_aside(id), crowd.is_paused(id)), (true, Some(false)));
    crowd.send(WATCH, Order::Note(3));

    let (mut despawned, mut moved) = (crowd.clone(), crowd.clone());
    despawned.despawn(id).unwrap();
    assert_eq!(step(&mut despawned).despawned[0].body.log, ["cleaned up"]);
    assert!(despawned.agents_set_aside().len() == 0 && despawned.bring_back(id).is_err());
    let agent = moved.remove(id).unwrap();
    moved.insert(agent);
    assert_eq!(step(&mut restored(&moved)).thinks, 2);

    crowd.bring_back(id).unwrap();
    assert_eq!((step(&mut crowd).thinks, crowd.is_set_aside(id)), (2, false));
    assert_eq!((&body(&crowd, id).heard[..], body(&crowd, id).lived), (&[1, 2, 3][..], FRAME));
}

/// A frame of a riot in which tasks and states of every fault come and go.
fn sabotage(
    crowd: &mut Folk,
    frame: u64,
    update: &dyn Fn(&mut Folk) -> Report<Body>,
) -> Result<Report<Body>, String> {
    use Faulty::*;
    let mut rng = Generator::new(!frame);
    crowd.set_on_panic([OnPanic::Propagate, OnPanic::SetAside][frame as usize / 20 % 2]);
    meddle(crowd, frame);
    for _ in 0..=crowd.len() / 20 {
        let Some((id, ..)) = crowd.iter().nth(rng.random_range(0..=crowd.len())) else { continue };
        let fault = [Init, Hear, Suspend, Resume, Done, Finish, Despawn][rng.random_range(0..7)];
        crowd.bring_back(id).unwrap();
        let mut mind = crowd.mind_mut(id).unwrap();
        match rng.random_range(0..8) {
            0 | 1 => mind.push_task(ACTION, fault),
            2 => mind.push_task(ACTION, Parallel::all().with(fault).with(Walk)),
            3 => mind.push_state(fault),
            4 => mind.switch_state(Riot),
            5 => mind.end_state(),
            6 => mind.reset_state(Riot),
            _ => mind.send(Order::Boom),
        }
    }
    attempt(|| update(crowd))
}

#[test]
fn a_crowd_full_of_panics_is_the_same_after_a_restore_and_on_any_threads() {
    let play = |crowd: &mut Folk, frame| _ = sabotage(crowd, frame, &step);
    assert_eq!(check_restore(200, || crowd_of(25, Riot).0, play), Ok(()));

    let (frames, _) = alike_on_any_threads(|update| {
        let mut crowd = crowd_of(300, Riot).0;
        let frames = Vec::from_iter((0..80).map(|frame| sabotage(&mut crowd, frame, update)));
        (frames, save::digest(&crowd).unwrap())
    });
    assert!(frames.iter().any(Result::is_err));
    let gone = Vec::from_iter(frames.iter().flatten().flat_map(|it| &it.despawned));
    let walks = |body: &Body, word| body.log.iter().filter(|it| it.starts_with(word)).count();
    assert!(gone.iter().any(|it| walks(&it.body, "walk starts") > 0));
    assert!(gone.iter().all(|it| walks(&it.body, "walk starts") == walks(&it.body, "walk ends")));
}
