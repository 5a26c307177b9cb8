// Progress goes to standard error: one line that is redrawn on a terminal, and an occasional line in a log.
import { runInThisContext } from "node:vm";
import { count } from "@warplab/report/numbers";
import type { Progress } from "../../pool.js";
import type { RunExtras } from "../../run.js";
import { bar, duration, shorten } from "./text.js";

const TERMINAL_INTERVAL_MS = 200;
const LOG_INTERVAL_MS = 10_000;
const INTERRUPTED_STATUS = 130;

/** In milliseconds. `performance` takes a few of those to load. */
const now = (): number => 1000 * process.uptime();

export class StatusLine {
  private readonly started = now();
  private shownAt = this.started;
  private isShown = false;

  get seconds(): number {
    return (now() - this.started) / 1000;
  }

  show(text: () => string): void {
    const { isTTY, columns } = process.stderr;
    if (now() - this.shownAt < (isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS)) return;
    this.shownAt = now();
    this.isShown = isTTY;
    process.stderr.write(isTTY ? `\r${shorten(text(), (columns || 80) - 1)}\x1b[K` : `${text()}\n`);
  }

  /** Prints a line that stays. */
  readonly notify = (text: string): void => {
    this.clear();
    console.error(text);
  };

  clear(): void {
    if (this.isShown) process.stderr.write("\r\x1b[K");
    this.isShown = false;
  }
}

/** Shows how many runs are done and the time left, for as long as `work` takes. */
export async function withRunsProgress<T>(
  work: (onProgress: (progress: Progress) => void, status: StatusLine) => Promise<T>,
): Promise<T> {
  const status = new StatusLine();
  let first: (Progress & { seconds: number }) | undefined;
  let latest: typeof first;
  const describe = (): string => {
    const { done, total, seconds } = latest!;
    const pace = (seconds - first!.seconds) / (done - first!.done);
    const left =
      pace > 0
        ? `, about ${duration(Math.max(1, seconds + pace * (total - done) - status.seconds))} left`
        : "";
    return `▕${bar(done / total, 24)}▏ ${count(done)} of ${count(total)} runs in ${duration(Math.max(1, status.seconds))}${left}`;
  };
  const timer = setInterval(() => latest && status.show(describe), TERMINAL_INTERVAL_MS);
  try {
    return await work((progress) => {
      latest = { ...progress, seconds: status.seconds };
      first ??= latest;
    }, status);
  } finally {
    clearInterval(timer);
    status.clear();
  }
}

type DeviceProgress = Parameters<NonNullable<RunExtras["onProgress"]>>[0];

interface Reporters extends Required<Pick<RunExtras, "onProgress" | "print">> {
  /** Host code is about to run, so the last progress no longer holds. */
  onPause(): void;
}

/**
 * Shows the progress of a simulation in this thread. Ctrl-C says where its warps are, and ends the process.
 * @param output Where the kernel's printf goes.
 * @param readable Gives the kernels in a text the names that their author knows.
 */
export function withSimulationProgress<T>(
  simulation: (reporters: Reporters) => T,
  output: NodeJS.WriteStream = process.stdout,
  readable = (text: string): string => text,
): T {
  const status = new StatusLine();
  let latest: DeviceProgress | undefined;
  const describe = (): string => {
    const { kernel, finishedBlocks, blockCount, cycles, warpInstructions } = latest!;
    return `${readable(kernel)}: ${count(finishedBlocks)} of ${count(blockCount)} blocks, ${count(cycles)} cycles, ${count(warpInstructions)} warp instructions`;
  };
  const start = (): T =>
    simulation({
      onProgress(progress) {
        latest = progress;
        status.show(describe);
      },
      onPause() {
        latest = undefined;
        status.clear();
      },
      print(text) {
        status.clear();
        output.write(text);
      },
    });
  // A signal handler would never run, since the simulation does not return to the event loop.
  const key = Symbol.for("warplab.simulation");
  Reflect.set(globalThis, key, start);
  try {
    return runInThisContext(`globalThis[Symbol.for("${key.description}")]()`, {
      breakOnSigint: true,
      displayErrors: false,
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED")
      throw error;
    status.clear();
    process.stderr.write(
      latest ? `\nInterrupted in ${describe()}.\n${readable(latest.whereWarpsAre())}\n` : "\nInterrupted.\n",
    );
    process.exit(INTERRUPTED_STATUS);
  } finally {
    status.clear();
  }
}
