//! Requests of the host, and their replies.

use npc_mind::behaviour::{Ask, Fallback, Parallel, Timeout};
use npc_mind::crowd::Agent;
use npc_mind::prelude::*;
use npc_mind::save::{self, Options};
use npc_mind::{Crowd, Request, Ticket};
use serde::{Deserialize, Serialize};

use crate::arena::*;
use crate::common::{assert_mentions, ms, warnings_of};

/// The new requests, and the tickets that have become void.
fn sort(requests: impl Iterator<Item = Request<Arena>>) -> (Vec<(Ticket, Cue)>, Vec<Ticket>) {
    let (mut new, mut void) = (Vec::new(), Vec::new());
    for request in requests {
        match request {
            Request::New(ticket, question) => new.push((ticket, question)),
            Request::Cancelled(ticket) => void.push(ticket),
            _ => unreachable!(),
        }
    }
    (new, void)
}

fn only_ticket(fighter: &mut Fighter) -> Ticket {
    let (new, void) = sort(fighter.mind.take_requests());
    assert_eq!((new.len(), void.len()), (1, 0));
    new[0].0
}

fn void(fighter: &mut Fighter) -> Vec<Ticket> {
    sort(fighter.mind.take_requests()).1
}

#[test]
fn a_task_sleeps_until_its_reply_which_it_alone_gets_once() {
    let mut fighter = Fighter::doing(go(7));
    assert_eq!(fighter.mind.open_requests().count(), 0);
    let ticket = only_ticket(&mut fighter);
    assert_eq!(fighter.thinks(3), "||");
    let restored = Mind::<Arena>::restore(&fighter.mind.save().unwrap()).unwrap();
    assert!(restored.open_requests().eq([(ticket, &Cue::Way(7))]));
    assert!(
        fighter.mind.reply(ticket, Cue::Found(1)) && !fighter.mind.reply(ticket, Cue::Found(2))
    );
    assert_eq!(fighter.think(), "Answered(Found(1)) Idle:Done");
    assert_eq!((void(&mut fighter), fighter.mind.open_requests().count()), (vec![], 0));
    assert_mentions(fighter.recorder.to_log(), &["asks Way", "is answered with Found"]);
}

#[test]
fn a_reply_is_kept_through_a_suspension_and_reaches_its_own_task_in_a_tree() {
    let mut fighter =
        Fighter::doing(Parallel::all().with(go(1)).with(Timeout::new(ms(500), go(2))));
    let (new, _) = sort(fighter.mind.take_requests());
    fighter.mind.push_state(Flee);
    fighter.think();
    assert!(fighter.mind.reply(new[1].0, Cue::Found(2)));
    assert_eq!(fighter.think(), "");
    fighter.mind.end_state();
    assert_eq!(fighter.thinks(2), "-Flee >Idle Answered(Found(2))|");
    assert!(fighter.mind.reply(new[0].0, Cue::Found(1)));
    assert_eq!(fighter.think(), "Answered(Found(1)) Idle:Done");
}

#[test]
fn a_request_is_void_however_its_task_ends() {
    let endings: [fn(&mut Fighter); 5] = [
        |it| it.mind.switch_task(ACTION, act("a", 9)),
        |it| it.mind.send(Cue::Scare),
        |it| it.mind.shut_down(&mut it.body),
        |it| _ = it.think_for(ms(500)),
        |it| {
            it.mind.push_state(Flee);
            it.mind.send(Cue::Killed);
        },
    ];
    for end in endings {
        let mut fighter = Fighter::doing(Timeout::new(ms(500), go(1)));
        let ticket = only_ticket(&mut fighter);
        end(&mut fighter);
        fighter.think();
        assert_eq!(void(&mut fighter), [ticket]);
        assert!(!fighter.mind.reply(ticket, Cue::Found(1)));
    }
    let mut unseen = Fighter::doing(go(1));
    unseen.hear(Cue::Scare);
    assert_eq!(unseen.mind.take_requests().count(), 0);
}

#[test]
fn a_reply_to_an_earlier_request_is_never_taken_for_a_newer_one() {
    let mut fighter = Fighter::doing(Go { to: 1, is_fickle: true });
    let first = only_ticket(&mut fighter);
    fighter.think();
    let (new, void) = sort(fighter.mind.take_requests());
    assert_eq!((&new[0].1, void), (&Cue::Way(2), vec![first]));
    assert!(!fighter.mind.reply(first, Cue::Found(1)));
    assert_eq!(fighter.think(), "");

    // As after loading an earlier save, and playing on in another way.
    let mut other_way = Fighter::doing(go(9));
    assert!(!other_way.mind.reply(first, Cue::Found(1)));
}

#[test]
fn a_request_times_out_at_its_time_even_while_suspended() {
    let ask = || Fallback::new().or(Ask::new(Cue::Way(1)).within(ms(100))).or(act("b", 9));
    let mut fighter = Fighter::doing(ask());
    let ticket = only_ticket(&mut fighter);
    assert_eq!(fighter.think_for(ms(99)), "");
    assert_eq!(fighter.think_for(ms(6)), "+b b");
    assert_eq!((void(&mut fighter), fighter.body.moved), (vec![ticket], ms(5)));

    let mut fighter = Fighter::doing(ask());
    let ticket = only_ticket(&mut fighter);
    fighter.mind.push_state(Flee);
    fighter.think();
    fighter.think_for(ms(90));
    assert_eq!(void(&mut fighter), [ticket]);
    fighter.mind.end_state();
    assert_eq!(fighter.think(), "-Flee >Idle +b b");
}

const SCOUT: &str = "states.Scout.tasks.senses = [{ Ask = { event.Way = 3, expect = 'Found', within = '1s' } }]
    states.Scout.rules = [{ finished = 'Ask', outcome = 'done', switch = 'Combat' }, { finished = 'Ask', switch = 'Flee' }]";

#[test]
fn a_file_can_ask_and_tell_one_reply_from_another() {
    for (reply, story) in [(Cue::Found(3), "+Combat +Approach"), (Cue::A, "+Flee")] {
        let mut fighter = Fighter::from_file("Scout", SCOUT);
        fighter.think();
        let ticket = only_ticket(&mut fighter);
        fighter.mind.reply(ticket, reply);
        assert_eq!(fighter.think(), story);
    }
}

#[test]
fn beyond_255_open_requests_a_task_learns_at_once_that_no_reply_will_come() {
    let mut fighter = Fighter::new(Idle);
    fighter.mind.queue_task(ACTION, (0..=255).fold(Parallel::all(), |all, to| all.with(go(to))));
    let warnings = warnings_of(|| assert_eq!(fighter.think(), "+Idle Missing"));
    assert_mentions(&warnings[0], &["255"]);
    assert_eq!(fighter.mind.take_requests().count(), 255);
}

/// It has no `think`, so that its agent can sleep.
#[derive(Clone, Serialize, Deserialize)]
struct Quiet;
register_state!(Arena, Quiet);
impl State<Arena> for Quiet {}

#[test]
fn a_crowd_lists_requests_in_order_and_wakes_only_for_a_reply_or_a_deadline() {
    let mut crowd = Crowd::<Arena>::new();
    let ids = Vec::from_iter((0..150).map(|to| {
        let mut mind = Mind::new(Quiet, 0);
        mind.queue_task(
            ACTION,
            Ask::new(Cue::Way(to)).within(ms(if to == 9 { 100 } else { 9000 })),
        );
        crowd.insert(Agent::new(mind, ()))
    }));
    let update = |crowd: &mut Crowd<Arena>, dt| {
        *crowd = save::from_bytes(&save::to_bytes(crowd).unwrap()).unwrap();
        crowd.update_parallel(ms(dt), |thinker, (), _| thinker.think(&mut Body::default())).thinks
    };
    update(&mut crowd, 10);
    assert_eq!(crowd.clone().take_requests().count(), 150);
    update(&mut crowd, 10);
    let (new, _) = sort(crowd.take_requests());
    assert!(new.iter().map(|(ticket, _)| ticket.agent()).eq(ids.iter().copied()));
    assert_eq!((update(&mut crowd, 10), crowd.open_requests().count()), (0, 150));

    assert!(crowd.reply(new[140].0, Cue::Found(0)));
    assert_eq!((update(&mut crowd, 10), update(&mut crowd, 70)), (1, 1));
    assert_eq!(sort(crowd.take_requests()).1, [new[9].0]);
    crowd.despawn(ids[0]).unwrap();
    update(&mut crowd, 10);
    assert!(!crowd.reply(new[0].0, Cue::Found(0)));
    assert_eq!(crowd.open_requests().count(), 147);
}

/// The game before a patch that removes `Wonder`.
struct Shipped;

impl Game for Shipped {
    type Owner<'a> = ();
    type Memory = ();
    type Event = Cue;
}

#[derive(Clone, Serialize, Deserialize)]
struct Wonder;
register_task!(Shipped, Wonder);
register_state!(Shipped, Quiet);
impl State<Shipped> for Quiet {}

impl Task<Shipped> for Wonder {
    fn perform(&mut self, cx: &mut TaskContext<Shipped>) -> Status {
        cx.request(Cue::Way(0));
        Status::Running
    }
}

#[test]
fn the_request_of_a_task_that_a_patch_drops_is_void() {
    let mut mind = Mind::<Shipped>::new(Quiet, 0);
    mind.queue_task(ACTION, Parallel::all().with(Wonder).with(Ask::new(Cue::Way(1))));
    mind.think(&mut (), TURN);
    assert_eq!(mind.take_requests().count(), 2);
    let mut mind =
        Options::new().drop_unknown().restore::<Mind<Arena>>(&mind.save().unwrap()).unwrap().value;
    assert!(mind.open_requests().map(|(_, question)| question).eq([&Cue::Way(1)]));
    assert_eq!(sort(mind.take_requests()).1.len(), 1);
}
