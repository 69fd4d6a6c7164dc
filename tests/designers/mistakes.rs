//! What loading says of a wrong parameter, binding or expression.

use npc_mind::data::Definitions;

use crate::common::assert_mentions;
use crate::inn::*;

const SHARED: &str = "
trees.Combo = { needs = ['target'], params.swings = 1, task.Repeat = { times = '$swings', task.Swing = '$target' } }
states.Fight = { needs = ['foe'], first = 'Close' }
states.Close = { parent = 'Fight', tasks.action = [{ Swing = '$foe' }] }";

/// `line` has one fault, which is shown where the `^` is.
#[track_caller]
fn assert_refused(line: &str, cause: &str) {
    let loaded = Definitions::<Inn>::from_text("inn.toml", &(line.replace('^', "") + SHARED));
    let error = loaded.err().unwrap_or_else(|| panic!("{line} loads"));
    let [problem] = error.problems() else { panic!("{line}\n{error}") };
    assert_mentions(problem, &[cause]);
    assert_eq!(
        (problem.line(), problem.column()),
        (Some(1), line.find('^').map(|at| at + 1)),
        "{error}"
    );
}

#[test]
fn in_a_task() {
    for (task, cause) in [
        ("^'Combo'", "`Combo` needs `target`"),
        ("{ Combo = { ^targt = 1 } }", "nearest: `target`"),
        ("{ Combo = { target = ^'far' } }", "expected a whole number"),
        (
            "{ Combo = { target = ^'$memory.name' } }",
            "expected a number, but `$memory.name` is text",
        ),
        ("{ Swing = ^'$memory.fo' }", "nearest: `foe`"),
        ("{ Say = ^'$memory.seat.z' }", "`memory.seat` has no `z`"),
        ("{ Swing = ^'$memory.health' }", "may have a fraction"),
        ("{ Swing = ^'$foe' }", "no parameter or variable `foe`"),
        ("{ Swing = ^'$event.by' }", "only a rule that has an `event`"),
        ("{ Show = ^'$owner.nois' }", "nearest: `noise`"),
        ("{ Go.to = { x = '$memory.coins', y = ^'far' } }", "expected a whole number"),
        ("{ Go.to = ^{ x = '$memory.coins' } }", "it needs the key `y`"),
        ("{ Wait = ^'= memory.coins' }", "expected a duration"),
        ("{ Sequence = [^'$memory.coins'] }", "expected a name"),
        ("{ Set = { name = ^'n', to = 1 } }", "no parameter or variable `n`"),
        ("{ Set = { name = 'memory.coins', to = ^300 } }", "from 0 to 255"),
        ("{ Set = { name = 'memory.mood', to = ^'Angy' } }", "nearest: `Angry`"),
        (
            "{ Set = { name = 'memory.seat', to = ^'$result.fond', task.Search = 1 } }",
            "nearest: `found`",
        ),
        ("{ Set = { name = 'memory.coins', ^too = 1 } }", "no key `too`"),
        ("{ ForEach = { item = 'it', in = ^'$memory.seat', task.Say = 'x' } }", "expected a list"),
        ("{ ForEach = { item = 'it', in = [1, ^'x'], task.Swing = '$it' } }", "expected a number"),
        ("{ ForEach = { item = ^'memory', in = [], task.Say = 'x' } }", "has a meaning already"),
        ("{ WaitForMatch = { event = 'Hit', fields = { ^bye = 1 } } }", "nearest: `by`"),
        ("{ WaitForMatch = { event = ^'Hti', fields = {} } }", "Hit"),
    ] {
        assert_refused(&format!("states.Start.tasks.action = [{task}]"), cause);
    }
}

#[test]
fn in_an_expression() {
    for (expression, cause) in [
        ("memory.helth < 0.3", "nearest: `health`"),
        ("health < 0.3", "write `memory.health`"),
        ("Noisy and Nosy", "nearest: `Noisy`"),
        ("Nosy", "nearest: `Noisy`"),
        ("Noisy && Noisy", "write `and`"),
        ("memory.coins = 3", "write `==`"),
        ("memory.health < 0,3", "a number has a point"),
        ("memory.coins <", "ends too soon"),
        ("memory.coins + 1", "a condition must be true or false"),
        ("not memory.coins", "expected true or false"),
        ("0 < memory.coins < 3", "cannot be chained"),
        ("memory.patience > 2", "a duration has its unit"),
        ("memory.mood == Angy", "nearest: `Angry`"),
        ("memory.name > 3", "expected a number"),
        ("memory.seat == door", "cannot be compared"),
        ("Richer and Noisy", "takes parameters"),
        ("event.damag > 1", "nearest: `damage`"),
        (&"(".repeat(17), "at most 16 deep"),
        (&"1+".repeat(600), "at most 1000 bytes"),
        (&("1+".repeat(101) + "1"), "at most 100 operators"),
    ] {
        assert_refused(
            &format!(
                "states.Start.rules = [{{ event = 'Hit', when = ^'{expression}', end = true }}]"
            ),
            cause,
        );
    }
}

#[test]
fn in_a_definition() {
    for (line, cause) in [
        ("trees.T = { needs = [^'$a'], task.Say = 'x' }", "with no `$`"),
        ("trees.T = { needs = ^'a', task.Say = 'x' }", "expected a list of names"),
        ("trees.T = { needs = ['a'], params = { ^a = 1 }, task.Say = '$a' }", "declared twice"),
        ("trees.T = { ^parms = { a = 1 }, task.Say = 'x' }", "nearest: `params`"),
        ("trees.T = { needs = ['a'], task.Set = { name = ^'a', to = 1 } }", "under `variables`"),
        (
            "trees.T = { variables.a = 1, task.Set = { name = 'a', to = ^true } }",
            "expected a number",
        ),
        ("trees.T = { variables.a = 1, task.Say = ^'$a' }", "expected text"),
        ("trees.T = { needs = ['a'], ^task.T = '$a' }", "T -> T"),
        ("states.S.rules = [{ event = 'Bell', push = ^'Fight' }]", "needs `foe`"),
        ("states.S.rules = [{ event = 'Bell', push.Fight.foe = ^'far' }]", "expected a number"),
        ("states.S.rules = [{ event = 'Bell', push.Fight.foe = ^'$memory.seat' }]", "is a table"),
        ("states.S.rules = [{ event = 'Bell', switch = ^'Close' }]", "enter `Fight` itself"),
        ("states.S.rules = [{ after = ^'$memory.patience', end = true }]", "takes no binding"),
        ("states.S = { parent = 'Fight', variables = { ^foe = 1 } }", "has `foe` already"),
        (
            "states.S = { variables.n = 1, standing = ['senses'], tasks.senses = [{ Show = ^'$n' }] }",
            "outlasts its state",
        ),
        ("states.S.extends = ^'Fiht'", "nearest: `Fight`"),
        ("trees.A.task.Repeat = { times = '$memory.coins', task = ^'A' }", "A -> A"),
        ("trees.A.task.Set = { name = 'memory.coins', to = 1, task = ^'A' }", "A -> A"),
        (
            "trees.T = { variables.n = 1, task.Set = { name = 'n', to = ^'n + 1' } }",
            "start it with `=`",
        ),
        ("states.S.extends = ^'S'", "S extends S"),
    ] {
        assert_refused(line, cause);
    }
}

#[test]
fn a_task_that_is_an_argument_cannot_read_a_name_that_the_tree_hides() {
    let file =
        "trees.In = { needs = ['job'], variables.n = 1, task.Sequence = [{ Show = '$n' }, '$job'] }
        trees.Out = { variables.n = 2, task.In.job.Show = '$n' }";
    assert_mentions(
        Definitions::<Inn>::from_text("inn.toml", file).unwrap_err(),
        &["inn.toml:2", "rename one of the two"],
    );
}

#[test]
fn a_name_that_nothing_reads_is_a_warning() {
    let definitions =
        load("trees.T = { needs = ['a'], variables.b = 0, task.Set = { name = 'b', to = 1 } }");
    let [a, b] = definitions.warnings() else { panic!("{:?}", definitions.warnings()) };
    assert_mentions(
        format!("{a}\n{b}"),
        &["nothing reads the parameter `a`", "nothing reads the variable `b`"],
    );
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let chain = |step: &dyn Fn(usize) -> String| {
        let trees = (0..300)
            .map(|at| format!("trees.T{at} = {{ needs = ['a'], task = {} }}\n", step(at + 1)));
        let file = String::from_iter(trees)
            + "trees.T300 = { needs = ['a'], task.Show = '$a' }\ntrees.Top.task.T0 = 1";
        Definitions::<Inn>::from_text("inn.toml", &file).unwrap_err()
    };
    let twice = |next| {
        if next < 25 {
            format!("{{ Sequence = [{{ T{next} = '$a' }}, {{ T{next} = '$a' }}] }}")
        } else {
            "{ Show = '$a' }".into()
        }
    };
    assert_mentions(chain(&twice), &["inn.toml:1", "over 50000 values"]);
    assert_mentions(chain(&|next| format!("{{ T{next} = '$a' }}")), &["over 200 values deep"]);
    let doubling = |next| {
        if next < 40 {
            format!("{{ T{next}.a = ['$a', '$a'] }}")
        } else {
            "{ ForEach = { item = 'b', in = '$a', task.Say = 'x' } }".into()
        }
    };
    assert_mentions(chain(&doubling), &["over 50000 values"]);
}

#[test]
fn what_is_probably_a_slip_is_a_warning() {
    for (file, cause) in [
        (
            "trees.T = { params.cry = 'x', task.Sequence = [{ Say = '$cry' }, { Say = '$cyr' }] }",
            "check its spelling",
        ),
        ("trees.T = { params.noise = 1, task.Show = '$noise' }", "hides the owner's `noise`"),
        ("states.S.on_leave = [{ Wait = '2s' }]", "has one turn"),
        ("states.S.say = '$memory.name'", "list a `Bark`"),
    ] {
        assert_mentions(&load(file).warnings()[0], &[cause]);
    }
}

#[test]
fn states_cannot_inherit_without_bound() {
    let base = format!("states.Base.standing = [{}]\n", "'senses',".repeat(5000));
    let file =
        base + &String::from_iter((0..2000).map(|at| format!("states.S{at}.extends = 'Base'\n")));
    assert_mentions(
        Definitions::<Inn>::from_text("inn.toml", &file).unwrap_err(),
        &["inherit over 500000 values"],
    );
}
