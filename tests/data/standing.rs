//! What an edit does to the standing tasks that a data state has started.

use std::fs;

use npc_mind::data::Definitions;
use npc_mind::prelude::*;

use crate::common::{child_process, file_from_parent, ms};
use crate::stage::*;
use crate::{in_state, load, npc};

/// State `A` with a loop in `subsystem`. A knock takes it to `B` and back, and a bell covers it.
fn looping(subsystem: &str, name: &str) -> String {
    format!(
        "{}standing = ['{subsystem}']\ntasks.{subsystem} = [{{ Repeat.task.Act = '{name}' }}]",
        idle()
    )
}

fn idle() -> String {
    "states.B.rules = [{ event = 'Knock', switch = 'A' }, { event = 'Bell', end = true }]
    [states.A]
    rules = [{ event = 'Knock', switch = 'B' }, { event = 'Bell', push = 'B' }]\n"
        .to_owned()
}

/// The game gives it a standing loop too, which no edit may stop.
fn started(mut actor: Actor) -> Actor {
    actor.mind.set_standing(Subsystem::COMMUNICATION, true);
    let mutter = npc_mind::behaviour::Repeat::forever(act("mutter", 1));
    actor.mind.queue_task(Subsystem::COMMUNICATION, mutter);
    actor.thinks(3);
    actor
}

/// The subsystems that have tasks once every agent has seen an edit, with `*` if they are standing.
fn busy(actor: &mut Actor) -> String {
    actor.think_for(ms(1000));
    let mind = &actor.mind;
    let shown = |it| format!("{it}{}", if mind.is_standing(it) { "*" } else { "" });
    let used = |&it: &Subsystem| mind.task_name(it).is_some() || mind.is_standing(it);
    Mind::<Stage>::subsystems().filter(used).map(shown).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_loop_that_is_moved_removed_or_no_longer_standing_stops_and_the_games_own_runs_on() {
    for (edit, expected) in [
        (looping("action", "look"), "communication* action*"),
        (looping("action", "peer"), "communication* action*"),
        (looping("senses", "peer"), "senses* communication*"),
        (looping("senses", "look").replace("standing", "#"), "senses communication*"),
        (idle(), "communication*"),
        ("[states.B]".to_owned(), "communication*"),
    ] {
        let mut actor = started(in_state(&looping("senses", "look")));
        actor.body.definitions = load(&edit);
        assert_eq!(busy(&mut actor), expected, "{edit}");
    }
}

#[test]
fn a_suspended_state_moves_its_loop_when_it_resumes() {
    let mut actor = started(in_state(&looping("senses", "look")));
    actor.mind.send(Cue::Bell { times: 1 });
    actor.think();
    actor.body.definitions = load(&looping("action", "look"));
    assert_eq!(busy(&mut actor), "senses* communication*");
    actor.mind.send(Cue::Bell { times: 1 });
    assert_eq!(busy(&mut actor), "communication* action*");
}

#[test]
fn a_state_that_leaves_before_it_sees_an_edit_keeps_only_the_loop_that_it_still_lists() {
    for (edit, expected) in
        [(looping("senses", "peer"), "senses* communication*"), (idle(), "communication*")]
    {
        let mut actor = started(in_state(&looping("senses", "look")));
        actor.body.definitions = load(&edit);
        actor.mind.send(Cue::Knock);
        assert_eq!(busy(&mut actor), expected);
    }
}

#[test]
fn an_agent_that_was_elsewhere_during_reloads_drops_the_old_loop_when_it_returns() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let write = |text| fs::write(&file, format!("archetypes.npc.state = 'A'\n{text}")).unwrap();
    write(looping("senses", "look"));
    let mut actor = started(npc(Definitions::from_file(&file).unwrap()));
    actor.mind.send(Cue::Knock);
    actor.think();
    for subsystem in ["movement", "action"] {
        write(looping(subsystem, "look"));
        assert_eq!(actor.body.definitions.reload(), Ok(true));
    }
    actor.mind.send(Cue::Knock);
    assert_eq!(busy(&mut actor), "communication* action*");
}

#[test]
fn a_process_that_never_saw_the_old_file_stops_a_moved_loop_or_one_that_the_file_clears() {
    if let Some(file) = file_from_parent() {
        for (edit, expected) in [
            (looping("action", "look"), "communication* action*"),
            (looping("action", "look").replace("standing", "#"), "communication* action"),
            (idle() + "tasks.senses = []", "senses* communication*"),
        ] {
            let mut actor: Actor = npc_mind::save::from_file(&file).unwrap();
            actor.body.definitions = load(&edit);
            assert_eq!(busy(&mut actor), expected, "{edit}");
            assert_eq!(actor.mind.task_name(Subsystem::SENSES), None);
        }
        return;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    npc_mind::save::to_file(&file, &started(in_state(&looping("senses", "look")))).unwrap();
    let name = "standing::a_process_that_never_saw_the_old_file_stops_a_moved_loop_or_one_that_the_file_clears";
    let output = child_process(name, file.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}
