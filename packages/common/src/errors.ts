import { closest, distance } from "fastest-levenshtein";

/** A failure that its message explains in full, so that nobody needs its stack trace. */
export abstract class WarplabError extends Error {
  abstract readonly exitStatus: 1 | 2;
}

/** The request makes no sense or cannot be run. The message says what would be right. */
export class InputError extends WarplabError {
  override readonly name = "InputError";
  readonly exitStatus = 2;
}

/** The kernel did something illegal, or can never finish. */
export class KernelFault extends WarplabError {
  override readonly name = "KernelFault";
  readonly exitStatus = 1;
}

/** A policy threw, or made a decision that the hardware cannot carry out. */
export class PolicyError extends WarplabError {
  override readonly name = "PolicyError";
  readonly exitStatus = 1;

  constructor(
    readonly policy: string,
    readonly hook: string,
    readonly cycle: number,
    problem: string,
    options?: ErrorOptions,
  ) {
    super(`Policy ${policy}, hook ${hook}, cycle ${cycle}: ${problem}`, options);
  }
}

/** The run has reached `maxInstructions`. The message says where its warps are, and its figures so far can still be read. */
export class InstructionLimitReached extends Error {
  override readonly name = "InstructionLimitReached";
}

/** Unlike `instanceof`, this also knows errors that come from a plugin's own copy of this package. */
export function isWarplabError(error: unknown): error is WarplabError {
  return error instanceof Error && "exitStatus" in error;
}

const MOST_NAMES_LISTED = 60;

/** The sentence for a name that is not one of `known`, with the nearest that is. */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  if (known.length === 0) return `Unknown ${what} "${name}": there are none.`;
  const nearest = closest(name, known);
  // A path that both keys share, as in "launches.0.", makes them no more alike.
  const path = name.slice(0, name.lastIndexOf(".") + 1);
  const ownLength = name.length - (nearest.startsWith(path) ? path.length : 0);
  const hint = distance(name, nearest) <= Math.max(2, ownLength / 3) ? ` Did you mean "${nearest}"?` : "";
  const listed = known.slice(0, MOST_NAMES_LISTED).join(", ");
  return `Unknown ${what} "${name}".${hint} Choose from: ${listed}${known.length > MOST_NAMES_LISTED ? ", …" : "."}`;
}

/** Whether `key` looks like a misspelling of `name`. It is narrow, so that `assigned` is not taken for `assign`. */
export function isSlipFor(name: string, key: string): boolean {
  const [meant, written] = [name.toLowerCase(), key.toLowerCase()];
  const letters = (word: string): string => [...word].sort().join("");
  const slips = meant.length > 6 || letters(meant) === letters(written) ? 2 : 1;
  return meant[0] === written[0] && distance(meant, written) <= slips;
}

/** A copy that calls `missing` for a name that it lacks. Reading any other is as fast as ever. */
export function withFallback<Value>(
  record: Record<string, Value>,
  missing: (name: string) => Value | undefined,
): Record<string, Value> {
  const get = (base: object, key: string | symbol): unknown =>
    typeof key === "symbol" || key in base ? Reflect.get(base, key) : missing(key);
  return Object.setPrototypeOf({ ...record }, new Proxy({}, { get }));
}
