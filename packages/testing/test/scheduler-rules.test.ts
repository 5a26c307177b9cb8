// The rules that the core applies itself, against the same rules written as functions.
import { definePolicy, InputError } from "@warplab/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkContract, checkEqual, gpus, launchShapes, runScenario, scenarios } from "../src/index.js";

const scheduling = (name, scheduler) => definePolicy({ name, description: "", scheduler });

const youngest = (ready) => ready.lowest((warp) => -warp.order);

function asFunction({ greedy, pick }) {
  return scheduling("function", () => {
    let last;
    const otherwise = (ready) =>
      pick === "oldest"
        ? ready.oldest()
        : pick === "next"
          ? last
            ? ready.after(last)
            : ready.oldest()
          : pick(ready);
    return { pick: (ready) => (last = greedy && last && ready.has(last) ? last : otherwise(ready)) };
  });
}

/** Up to 96 warps on one scheduler, which keeps them 32 to a word. */
const crowded = scenarios({
  shapes: launchShapes().map((shape) => ({ ...shape, grid: [14, 1], block: [256, 1], sharedBytes: 0 })),
  gpus: gpus().map(({ preset }) => ({
    preset,
    settings: { sms: 1, "sm.schedulers": 1, "sm.warps": 96, "sm.blocks": 12, "sm.registers": 2 ** 18 },
  })),
});

for (const rule of [
  { greedy: true, pick: "oldest" },
  { greedy: false, pick: "oldest" },
  { greedy: true, pick: "next" },
  { greedy: false, pick: "next" },
  { greedy: true, pick: youngest },
]) {
  const name = `${rule.greedy ? "greedy, then " : ""}${rule.pick.name ?? rule.pick}`;
  const policy = scheduling("rule", () => rule);

  test(`${name} gives the figures of the function`, () => {
    checkEqual(policy, asFunction(rule), { seed: 1, runs: 25 });
    checkEqual(policy, asFunction(rule), { seed: 1, runs: 5, scenarios: crowded });
  });

  test(`${name} keeps the contract`, () => {
    expect(checkContract(policy, { seed: 2, runs: 8 }).runs).toBe(8);
  });
}

test("an unknown rule is refused by name", () => {
  const [scenario] = fc.sample(scenarios(), { seed: 1, numRuns: 1 });
  const run = () =>
    runScenario(
      scenario,
      scheduling("typo", () => ({ pick: "olddest" })),
    );
  expect(run).toThrow(InputError);
  expect(run).toThrow(/Policy typo: .*"olddest".*oldest/);
});
