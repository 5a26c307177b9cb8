// Runs a check on random scenarios, and shrinks the first on which it fails.
import { InputError, isWarplabError, WarplabError } from "@warplab/core/internal";
import fc from "fast-check";
import { scenarios } from "./arbitraries.js";
import { formatScenario, type Scenario } from "./scenario.js";

export interface PropertyOptions {
  /** The same seed gives the same scenarios. The default is 1. */
  readonly seed?: number;
  /** How many scenarios to try. The default is 25. */
  readonly runs?: number;
  /** Tries scenarios for this long instead. */
  readonly minutes?: number;
  /** With `seed`, goes straight to a failure that was printed earlier. */
  readonly path?: string;
  /** False reports the first failure as it is, which is quicker. */
  readonly shrink?: boolean;
  readonly scenarios?: fc.Arbitrary<Scenario>;
}

export interface PropertyReport {
  readonly seed: number;
  /** The scenarios on which it held. */
  readonly runs: number;
  /** Those that a policy refused as bad input, as one that needs an L1 does on a GPU with none. */
  readonly refused: number;
}

export const DEFAULT_RUNS = 25;
const MOST_REFUSALS_IN_A_ROW = 20;

/** A property does not hold. Its `cause` is what the check threw on `scenario`. */
export class PropertyFailure extends WarplabError {
  override readonly name = "PropertyFailure";
  readonly exitStatus = 1;

  constructor(
    cause: Error,
    readonly scenario: Scenario,
    /** The options that replay it. */
    readonly replay: PropertyOptions,
    command?: string,
  ) {
    const options = `{ ${Object.entries(replay)
      .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
      .join(", ")} }`;
    const how = command
      ? `Replay: ${command}\nIn a test, pass ${options}.`
      : `To replay it, pass ${options}.`;
    super(`${cause.message}\n\n${formatScenario(scenario)}\n\n${how}`, { cause });
  }
}

export const isBadInput = (error: unknown): error is Error => isWarplabError(error) && error.exitStatus === 2;

/**
 * Throws a `PropertyFailure` with the simplest scenario that it can find on which `check` throws.
 * @param check Is also given a random whole number, for a choice of its own.
 * @param command Gives the command that replays a failure.
 */
export function checkProperty(
  check: (scenario: Scenario, choice: number) => void,
  options: PropertyOptions = {},
  command?: (seed: number, path: string, error: Error) => string,
): PropertyReport {
  const { seed = 1, minutes, path, shrink = !path } = options;
  const endsAt = Date.now() + (minutes ?? Infinity) * 60_000;
  const runs = path ? 1 : (options.runs ?? (minutes ? Infinity : DEFAULT_RUNS));
  const report = { seed, runs: 0, refused: 0 };
  let refusal: Error | undefined;
  let hasFailed = false;

  const property = fc.property(
    options.scenarios ?? scenarios(),
    fc.noShrink(fc.nat()),
    (scenario, choice) => {
      if (!hasFailed && report.runs > 0 && (path || Date.now() > endsAt))
        throw new fc.PreconditionFailure(true);
      try {
        check(scenario, choice);
        report.runs++;
      } catch (error) {
        if (!isBadInput(error)) {
          hasFailed = true;
          throw error;
        }
        refusal = error;
        throw new fc.PreconditionFailure(
          ++report.refused >= MOST_REFUSALS_IN_A_ROW && report.runs === 0 && !hasFailed,
        );
      }
    },
  );
  const details = runProperty(property, {
    seed,
    path,
    numRuns: Math.min(runs, 2 ** 31),
    endOnFailure: !shrink,
  });
  if (details.counterexample) {
    const error =
      details.errorInstance instanceof Error
        ? details.errorInstance
        : new Error(String(details.errorInstance));
    const replay = { seed, path: details.counterexamplePath! };
    throw new PropertyFailure(error, details.counterexample[0], replay, command?.(seed, replay.path, error));
  }
  if (refusal && report.runs === 0) throw refusal;
  return report;
}

function runProperty<Values>(
  property: fc.IProperty<Values>,
  parameters: fc.Parameters<Values>,
): fc.RunDetails<Values> {
  try {
    // Unbiased, or the first runs of a short test would all be tiny.
    return fc.check(property, { ...parameters, unbiased: true });
  } catch (error) {
    if (!String(error).includes("wrong path")) throw error;
    throw new InputError(
      `Seed ${parameters.seed} has no path ${parameters.path}. Give both as a failure printed them.`,
    );
  }
}
