"""Writes random planning problems as JSON lines, each with the cost of its cheapest plan by Fast Downward.

    pip install up-fast-downward
    python tests/planner/problems.py 300 > fixtures/plans/fast-downward.jsonl

PDDL has no whole numbers, so a count becomes one predicate for each value, and an action on it one action for each.
Each `adds` therefore comes with a need that keeps its count within MOST.
"""

import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

# To import the package would need `unified_planning` too.
DRIVER = Path(find_spec("up_fast_downward").origin).parent / "downward" / "fast-downward.py"
MOST = 4
UNSOLVABLE = (10, 11)


def problem(seed):
    dice = random.Random(seed)
    flags, counts = dice.randint(3, 14), dice.randint(0, 3)
    facts = range(flags + counts)

    def need(fact):
        if fact < flags:
            return [int(dice.random() < 0.75)] * 2
        least = dice.randint(0, MOST - 1)
        return [least, dice.choice([least, MOST, MOST, dice.randint(least, MOST)])]

    def action():
        needs = {fact: need(fact) for fact in dice.sample(facts, dice.choice([0, 1, 1, 2, 2, 3]))}
        effects = {}
        for fact in dice.sample(facts, dice.choice([1, 1, 2, 3])):
            verb, amount = dice.choice(["sets", "adds", "adds", "takes"]), dice.randint(1, 2)
            if fact < flags:
                verb, amount = "sets", int(dice.random() < 0.7)
            elif verb == "sets":
                amount = dice.randint(0, MOST)
            elif verb == "adds":
                needs[fact] = [0, MOST - amount]
            else:
                needs.pop(fact, None)
            effects[fact] = [verb, amount]
        return {"needs": needs, "effects": effects, "cost": dice.choice([0, 1, 1, 2, 3, 5, 8, 13])}

    start = [int(dice.random() < 0.2) if fact < flags else dice.randint(0, 2) for fact in facts]
    actions = [action() for _ in range(dice.randint(len(facts), 3 * len(facts)))]
    goal = {fact: need(fact) for fact in dice.sample(facts, dice.randint(2, min(5, len(facts))))}
    return {"flags": flags, "start": start, "actions": actions, "goal": goal}


def to_pddl(problem):
    def values(fact):
        return range(2 if fact < problem["flags"] else MOST + 1)

    def atom(fact, value):
        return f"(f{fact}-{value})"

    def variants(needs, effects):
        """Each way to meet `needs`, as a value for every fact that is read or changed."""
        touched = sorted({*needs, *effects})
        for choice in itertools.product(*map(values, touched)):
            old = dict(zip(touched, choice))
            if all(least <= old[fact] <= most for fact, (least, most) in needs.items()):
                yield old

    actions = []

    def add(old, effects, cost):
        needs = " ".join(atom(*it) for it in old.items())
        actions.append(
            f"(:action a{len(actions)} :parameters () :precondition (and {needs})"
            f" :effect (and {' '.join(effects)} (increase (total-cost) {cost})))"
        )

    for action in problem["actions"]:
        for old in variants(action["needs"], action["effects"]):
            new = {
                fact: {"sets": amount, "adds": old[fact] + amount, "takes": old[fact] - amount}[verb]
                for fact, (verb, amount) in action["effects"].items()
            }
            changed = [fact for fact in new if new[fact] != old[fact]]
            if changed and min(new.values()) >= 0:
                add(old, [f"(not {atom(it, old[it])}) {atom(it, new[it])}" for it in changed], action["cost"])
    for old in variants(problem["goal"], {}):
        add(old, ["(reached)"], 0)

    atoms = " ".join(atom(fact, value) for fact in range(len(problem["start"])) for value in values(fact))
    start = " ".join(atom(*it) for it in enumerate(problem["start"]))
    return (
        f"(define (domain d) (:requirements :strips :action-costs) (:predicates (reached) {atoms})"
        f" (:functions (total-cost) - number) {' '.join(actions)})",
        f"(define (problem p) (:domain d) (:init {start} (= (total-cost) 0)) (:goal (reached))"
        " (:metric minimize (total-cost)))",
    )


def cheapest(problem):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(["domain.pddl", "problem.pddl"], to_pddl(problem)):
            Path(folder, name).write_text(text)
        command = [sys.executable, DRIVER, "domain.pddl", "problem.pddl", "--search", "astar(blind())"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.returncode in UNSOLVABLE:
        return None
    run.check_returncode()
    return int(re.search(r"Plan cost: (\d+)", run.stdout)[1])


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        made = problem(seed)
        print(json.dumps({"cost": cheapest(made), **made}, separators=(",", ":")), flush=True)
