//! Named trees that are written in Rust: what a save holds of them, and how a patch reaches them.

use std::time::Duration;

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::save::{self, Options, SaveErrorKind};
use npc_mind::{BoxedTask, RegisteredTask, Registry, register_tree};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::stage::*;

/// A game's own composite, which counts its children by position.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
struct InTurn<G: Game> {
    children: Vec<BoxedTask<G>>,
    position: usize,
}

fn in_turn<G: Game, const N: usize>(children: [BoxedTask<G>; N]) -> InTurn<G> {
    InTurn { children: children.into(), position: 0 }
}

impl<G: Game + Clone> Task<G> for InTurn<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        while let Some(child) = self.children.get_mut(self.position) {
            match child.perform_and_spend(cx) {
                Status::Done => self.position += 1,
                status => return status,
            }
        }
        Status::Done
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut self.children
    }
}

/// The game as it shipped, and after a patch.
#[derive(Clone)]
struct Build<const PATCHED: bool>;
type Shipped = Build<false>;
type Patched = Build<true>;

impl<const PATCHED: bool> Game for Build<PATCHED> {
    type Owner<'a> = Vec<String>;
    type Memory = ();
    type Event = ();
}

/// Takes two turns.
#[derive(Clone, Serialize, Deserialize)]
struct Job {
    name: char,
    turns: u8,
}

fn job(name: char) -> Job {
    Job { name, turns: 0 }
}

impl<const PATCHED: bool> Task<Build<PATCHED>> for Job {
    fn init(&mut self, cx: &mut TaskContext<Build<PATCHED>>) {
        cx.owner.push(format!("+{}", self.name));
    }

    fn perform(&mut self, _: &mut TaskContext<Build<PATCHED>>) -> Status {
        self.turns += 1;
        if self.turns < 2 { Status::Running } else { Status::Done }
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Build<PATCHED>>, outcome: Outcome) {
        cx.owner.extend((outcome == Outcome::Interrupted).then(|| format!("!{}", self.name)));
    }
}

register_task!(Shipped, Job);
register_task!(Patched, Job, name = "Chore", formerly = ["Job"]);
register_task!(Shipped, InTurn<Shipped>);
register_task!(Patched, InTurn<Patched>);

/// Runs the tree that it names. The shipped game could have no name for it, and built it there.
#[derive(Clone, Serialize, Deserialize)]
struct Work(String);
register_state!(Shipped, Work);
register_state!(Patched, Work);

impl<const PATCHED: bool> State<Build<PATCHED>> for Work
where
    Job: RegisteredTask<Build<PATCHED>>,
{
    fn init(&mut self, cx: &mut StateContext<Build<PATCHED>>) {
        match &*self.0 {
            "unnamed" if PATCHED => cx.queue_task(Subsystem::ACTION, Tree::named("colony")),
            "unnamed" => cx.queue_task(Subsystem::ACTION, Repeat::forever(job('a'))),
            name => cx.queue_task(Subsystem::ACTION, Tree::named(name)),
        }
    }

    fn on_finish(&mut self, cx: &mut StateContext<Build<PATCHED>>) {
        cx.owner.push("left".to_owned());
    }
}

fn jobs<G: Game>(names: &str) -> Sequence<G>
where
    Job: RegisteredTask<G>,
{
    names.chars().fold(Sequence::new(), |all, name| all.then(job(name)))
}

/// Registers a tree as it shipped, and as it is after the patch.
macro_rules! patch {
    ($name:ident: $shipped:expr => $patched:expr) => {
        const _: () = {
            fn shipped() -> impl RegisteredTask<Shipped> {
                $shipped
            }
            fn patched() -> impl RegisteredTask<Patched> {
                $patched
            }
            register_tree!(Shipped, shipped, name = stringify!($name));
            register_tree!(Patched, patched, name = stringify!($name));
        };
    };
}

fn choice<G: Game>(options: &[(f32, char)]) -> Repeat<G>
where
    Job: RegisteredTask<G>,
{
    Repeat::forever(
        options.iter().fold(Utility::new(), |all, &(score, name)| {
            all.option(Constant::new(score), job(name))
        }),
    )
}

fn held<G: Game>(names: &str) -> BoxedTask<G>
where
    Job: RegisteredTask<G>,
{
    BoxedTask::new(jobs(names))
}

patch!(colony: choice(&[(0.5, 'a')]) => choice(&[(0.9, 'n'), (0.5, 'a')]));
patch!(moved: jobs("abc") => jobs("cx").then(Timeout::new(ms(999), jobs("by"))));
patch!(removed: jobs("a").then(jobs("bcd")) => jobs("xa").then(jobs("bd")));
patch!(counted: Repeat::times(3, jobs("ab")) => Repeat::times(3, jobs("xab")));
patch!(labelled: jobs("a").then(Label::new("go", job('b'))) => jobs("a").then(Label::new("go", job('c'))).then(job('b')));
patch!(asleep: jobs("a").then(Wait::new(Duration::MAX)) => jobs("ab"));
patch!(forked: Parallel::all().with(job('a')).with(jobs("bc")) => Parallel::all().with(job('n')).with(job('a')).with(jobs("bc")));
patch!(joined: Parallel::all().with(job('a')).with(job('b')) => jobs("ab"));
patch!(within: in_turn([held("ab"), held("cd")]) => in_turn([held("ab"), held("xcyd")]));
patch!(swapped: in_turn([held("ab"), held("cd")]) => in_turn([held("cd"), held("ab")]));
patch!(outer: jobs("x").then(Tree::named("moved")) => jobs("y").then(Tree::named("moved")));

patch!(tidy: Finally::new(job('a'), job('z')) => Finally::new(job('b'), job('z')));
patch!(beside: Parallel::all().with(Finally::new(jobs("ab"), job('z'))).with(job('c'))
    => Parallel::all().with(Finally::new(jobs("ab"), job('z'))).with(job('d')));

fn old_name() -> impl RegisteredTask<Shipped> {
    jobs("ab")
}
register_tree!(Shipped, old_name);
register_tree!(Shipped, old_name, name = "gone");

fn new_name() -> impl RegisteredTask<Patched> {
    jobs("abc")
}
register_tree!(Patched, new_name, formerly = ["old_name"]);

fn shipped_save(tree: &str, thinks: usize) -> Vec<u8> {
    let mut mind = Mind::<Shipped>::new(Work(tree.to_owned()), 1);
    (0..thinks).for_each(|_| mind.think(&mut Vec::new(), TURN));
    mind.save().unwrap()
}

fn play(mut mind: Mind<Patched>, thinks: usize) -> String {
    let mut log = Vec::new();
    for _ in 0..thinks {
        mind = Mind::restore(&mind.save().unwrap()).unwrap();
        mind.think(&mut log, TURN);
    }
    log.join(" ")
}

/// What a mind does after the patch, if it was saved after so many thinks.
fn after_patch(tree: &str, thinks: usize) -> String {
    play(Mind::restore(&shipped_save(tree, thinks)).unwrap(), 12)
}

#[test]
fn an_agent_from_an_old_save_takes_up_a_job_that_a_patch_adds() {
    assert!(after_patch("colony", 1).starts_with("!a +n +n"));
}

#[test]
fn a_running_step_goes_on_wherever_it_has_moved_and_whatever_its_type_is_called() {
    let warnings = warnings_of(|| {
        assert_eq!(after_patch("moved", 2), "+y");
        assert_eq!(after_patch("outer", 3), "+y");
        assert_eq!(after_patch("old_name", 2), "+c");
        assert_eq!(after_patch("counted", 4), "+x +a +b");
        assert_eq!(after_patch("labelled", 2), "+b");
    });
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn a_step_that_is_gone_is_interrupted_and_the_nearest_node_that_survives_starts_again() {
    let warnings = warnings_of(|| assert_eq!(after_patch("removed", 3), "!c +b +d"));
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["`removed`", "Chore", "from Sequence > Sequence"]);
    assert_eq!(after_patch("asleep", 3), "+a +b");
    assert_eq!(after_patch("joined", 1), "!a !b +a +b");
}

#[test]
fn a_node_that_starts_again_cleans_up_first() {
    assert_eq!(after_patch("tidy", 1), "!a +z !z +b +z");
    assert_eq!(after_patch("beside", 1), "!c !a +z !z +a +d +b +z");
}

#[test]
fn a_running_parallel_starts_a_new_branch_and_not_one_that_has_ended() {
    assert_eq!(after_patch("forked", 2), "+n");
}

#[test]
fn a_patch_reaches_inside_a_games_own_composite_which_starts_again_if_its_children_move() {
    assert_eq!(after_patch("within", 3), "+y +d");
    assert_eq!(after_patch("swapped", 3), "!c +c +d +a +b");
}

#[test]
fn a_tree_that_is_gone_is_refused_by_name_or_dropped_and_reported() {
    let bytes = shipped_save("gone", 1);
    let error = Mind::<Patched>::restore(&bytes).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::UnknownName);
    assert_mentions(error, &["no tree `gone`", "formerly"]);
    let restored = Options::new().drop_unknown().restore::<Mind<Patched>>(&bytes).unwrap();
    assert_eq!(Vec::from_iter(restored.changes.iter().map(|change| change.name())), ["gone"]);
}

#[test]
fn a_state_from_before_its_tree_had_a_name_can_be_started_again_on_loading() {
    let bytes = shipped_save("unnamed", 1);
    assert_eq!(play(Mind::restore(&bytes).unwrap(), 2), "+a +a");
    assert_eq!(
        play(Options::new().restart_state("Work").restore(&bytes).unwrap().value, 2),
        "!a left +n +n"
    );

    let unstarted =
        Options::new().restart_state("Work").restore(&shipped_save("unnamed", 0)).unwrap();
    assert_eq!(play(unstarted.value, 1), "+n");
}

fn wide() -> impl RegisteredTask<Stage> {
    Repeat::forever(
        (0..200).fold(Sequence::new(), |all, number| all.then(act(&format!("{number:03}"), 2))),
    )
}
register_tree!(Stage, wide);

fn slim() -> impl RegisteredTask<Stage> {
    Repeat::forever(Sequence::new().then(act("000", 2)).then(Label::new("rest", Wait::new(ms(50)))))
}
register_tree!(Stage, slim);

fn minds(count: usize, task: impl RegisteredTask<Stage>) -> Vec<Mind<Stage>> {
    let mut actor = Actor::doing(task);
    actor.mind.memory_mut().habit = None;
    actor.mind.think(&mut actor.body, TURN);
    vec![actor.mind; count]
}

#[test]
fn a_save_and_the_heap_hold_no_more_for_a_wide_tree_than_for_a_slim_one() {
    let costs = ["wide", "slim"].map(|name| {
        let bytes = save::to_bytes(&minds(50, Tree::named(name))).unwrap();
        let mut restored = Vec::<Mind<Stage>>::new();
        (
            bytes.len(),
            allocation_counter::measure(|| restored = save::from_bytes(&bytes).unwrap())
                .bytes_current,
        )
    });
    assert!(costs[0].0 <= costs[1].0 + 8 && costs[0].1 <= costs[1].1, "{costs:?}");
}

#[test]
fn an_unnamed_tree_is_shared_again_after_a_restore_from_one_save_or_from_many() {
    let heap_of = |work: &mut dyn FnMut()| allocation_counter::measure(work).bytes_current;
    let (mut one, mut many) = (Vec::new(), Vec::<Mind<Stage>>::new());
    let steps = (0..200).fold(Sequence::new(), |all, number| {
        all.then(Invert::new(Timeout::new(ms(99 + number), act("step", 2))))
    });
    let bytes = minds(1, Repeat::forever(Force::done(steps)))[0].save().unwrap();
    let first = heap_of(&mut || one.push(Mind::<Stage>::restore(&bytes).unwrap()));
    let others = heap_of(&mut || many.extend((0..5).map(|_| Mind::restore(&bytes).unwrap())));
    assert!(others < first / 2, "{first} bytes for the first, and {others} for five more");
}

fn busy() -> impl RegisteredTask<Stage> {
    let pause = (1..5)
        .fold(Parallel::any(), |all, count| all.with(RandomWait::new(ms(10 * count), ms(90))));
    let rare = Cooldown::new("rare", ms(100), Wait::new(ms(10)));
    let turns = RoundRobin::new("turns").with(Tree::named("pause")).with(pause);
    let choice = Utility::new()
        .option(Constant::new(1.0), Force::failed(rare))
        .option(Constant::new(0.5), turns);
    Timeout::new(ms(99), choice.with_ban(ms(20)))
}
register_tree!(Stage, busy);

fn pause() -> impl RegisteredTask<Stage> {
    Wait::new(ms(20))
}
register_tree!(Stage, pause);

#[derive(Clone, Serialize, Deserialize)]
struct Busy;
register_state!(Stage, Busy);

impl State<Stage> for Busy {
    fn think(&mut self, cx: &mut StateContext<Stage>) {
        if cx.is_idle(Subsystem::ACTION) {
            cx.queue_task(Subsystem::ACTION, Tree::named("busy"));
        }
    }
}

#[test]
fn a_tree_that_is_started_again_and_again_allocates_nothing_once_warm() {
    let mut actor = Actor::new(Mind::new(Busy, 1));
    let mut run = || (0..500).for_each(|_| actor.mind.think(&mut actor.body, TURN));
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}

#[test]
fn a_mind_shows_a_tree_by_its_name_and_the_nodes_and_labels_above_each_running_task() {
    let mut actor = Actor::doing(Tree::named("slim"));
    actor.thinks(2);
    assert_eq!(actor.mind.task_name(Subsystem::ACTION), Some("slim"));
    assert_mentions(
        &actor.mind,
        &["  slim (asleep)\n    Repeat > Sequence > \"rest\" > Wait { time: 50ms }\n"],
    );
    let tree = actor.mind.task::<Tree<Stage>>(Subsystem::ACTION).unwrap();
    assert_eq!(tree.running().next().unwrap().get(), Some(&Wait::new(ms(50))));
}

fn hen() -> impl RegisteredTask<Shipped> {
    jobs("a").then(Tree::named("egg"))
}
register_tree!(Shipped, hen);

fn egg() -> impl RegisteredTask<Shipped> {
    Invert::new(Tree::named("hen"))
}
register_tree!(Shipped, egg);

#[test]
fn a_cycle_or_an_unknown_name_is_shown_and_the_tree_fails() {
    let faults = Registry::<Shipped>::get().unwrap().check_trees().unwrap_err();
    assert_mentions(faults, &["tree `hen`", "hen -> egg -> hen", "egg -> hen -> egg"]);
    assert_eq!(Registry::<Patched>::get().unwrap().check_trees(), Ok(()));

    let errors = warnings_of(|| assert_eq!(Actor::doing(Tree::named("slimm")).think(), "Failed"));
    assert_eq!(errors.len(), 1);
    assert_mentions(&errors[0], &["no tree `slimm`", "nearest: `slim`"]);
}

/// A game's composite that keeps its definition to itself, and lists only the copy that runs.
#[derive(Clone, Serialize, Deserialize)]
struct Twice {
    written: BoxedTask<Stage>,
    running: Vec<BoxedTask<Stage>>,
}
register_task!(Stage, Twice);

impl Task<Stage> for Twice {
    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        self.running = vec![self.written.clone(); 2];
        self.running.iter_mut().fold(Status::Done, |_, task| task.perform_and_spend(cx))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<Stage>] {
        &mut self.running
    }
}

fn hidden_cycle() -> impl RegisteredTask<Stage> {
    Twice { written: BoxedTask::new(Tree::named("hidden_cycle")), running: Vec::new() }
}
register_tree!(Stage, hidden_cycle);

#[test]
fn a_cycle_that_a_games_composite_hides_fails_when_it_runs() {
    let mut actor = Actor::doing(Tree::named("hidden_cycle"));
    let errors = warnings_of(|| assert_eq!(actor.think(), "Failed"));
    assert_eq!(errors.len(), 1);
    assert_mentions(&errors[0], &["`hidden_cycle`", "holds itself"]);
}
