// Draws random statecharts, and prints what XState enters and exits in each, one chart to a line.
//
//     npm install --no-package-lock --prefix tests/xstate
//     node tests/xstate/charts.mjs 150 > fixtures/charts/xstate.jsonl
//
// For a larger trial, write to another file and name that in CHARTS for `cargo test --test states charts`.

import { createActor, createMachine } from "xstate";

const EVENTS = ["A", "B", "C", "D"];

/** Park and Miller's generator. It gives a function from a bound to a whole number below that. */
function dice(seed) {
  let state = (seed * 7919 + 1) % 2147483647;
  return (bound) => (state = (state * 48271) % 2147483647) % bound;
}

/** The `states` of a data file. */
function drawChart(roll) {
  const names = Array.from({ length: 4 + roll(7) }, (_, number) => `S${number}`);
  const states = {};
  for (const [number, name] of names.entries()) {
    const state = (states[name] = {});
    if (number === 0 || roll(5) === 0) continue;
    state.parent = names[roll(number)];
    const parent = states[state.parent];
    if (!parent.first || roll(2) === 0) parent.first = name;
    parent.history ??= roll(3) === 0;
  }
  for (const name of names) {
    const rule = (event) => ({ event, switch: names[roll(names.length)], reenter: roll(4) === 0 });
    states[name].rules = EVENTS.filter(() => roll(3) === 0).map(rule);
  }
  return states;
}

function toMachine(states, log) {
  const childrenOf = (parent) =>
    Object.fromEntries(
      Object.keys(states)
        .filter((name) => states[name].parent === parent)
        .map((name) => [name, toNode(name)]),
    );

  // A state with a history is always entered through that. A switch always enters its target, which
  // XState does for a state's switch to itself only if it is asked to.
  const toTransition = (source, rule) => ({
    target: `#${rule.switch}`,
    reenter: rule.reenter || rule.switch === source,
  });

  function toNode(name) {
    const { first, history, rules } = states[name];
    const node = {
      id: name,
      entry: () => log.push(`+${name}`),
      exit: () => log.push(`-${name}`),
      on: Object.fromEntries(rules.map((rule) => [rule.event, toTransition(name, rule)])),
    };
    if (!first) return node;
    const last = history ? { last: { type: "history", target: first } } : {};
    return { ...node, initial: history ? "last" : first, states: { ...childrenOf(name), ...last } };
  }

  return createMachine({ initial: "S0", states: childrenOf(undefined) });
}

for (let seed = 1; seed <= Number(process.argv[2]); seed++) {
  const [roll, log] = [dice(seed), []];
  const states = drawChart(roll);
  const actor = createActor(toMachine(states, log)).start();
  const steps = [[null, log.splice(0).join(" ")]];
  for (let step = 0; step < 12; step++) {
    const type = EVENTS[roll(EVENTS.length)];
    actor.send({ type });
    steps.push([type, log.splice(0).join(" ")]);
  }
  console.log(JSON.stringify({ states, steps }));
}
