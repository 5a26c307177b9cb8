// What the host does at its turn in a stream. The stream is held from then until it is done, and no other is.
import type { Runtime } from "./runtime.js";

/** A function that takes longer may be waiting for the program, so the program and other streams go on meanwhile. */
const PATIENCE_SECONDS = 1;

interface HostStep {
  /** The event of its turn. */
  readonly turn: number;
  readonly hold: number;
  /** Returns the thread that it has started, if it is not done yet. */
  start(): number | void;
}

export class HostFunctions {
  /** Counts the streams' releases. */
  private released = 0;
  private readonly queues = new Map<number, HostStep[]>();
  /** By their threads. */
  private readonly running = new Map<number, HostStep>();

  constructor(private readonly runtime: Runtime) {}

  /** The next turn in each stream. */
  get turns(): number[] {
    return Array.from(this.queues.values(), ([first]) => first.turn);
  }

  get isPending(): boolean {
    return this.queues.size + this.running.size > 0;
  }

  addStep(stream: number, start: HostStep["start"]): void {
    const { driver, streams } = this.runtime;
    const step = { turn: streams.mark(stream), hold: driver.hold(streams.enter(stream)), start };
    if (!this.queues.get(stream)?.push(step)) this.queues.set(stream, [step]);
  }

  /** The program may wait for its function without another runtime call, so it is watched for idleness. */
  addFunction(stream: number, address: number, ...args: number[]): void {
    const { channel } = this.runtime;
    this.addStep(stream, () => channel.call(channel.program.startHostFunction, address, ...args));
    this.runtime.waits.watchForIdleness();
  }

  /** Starts those whose turn has come, and says whether there were any. */
  startDue(): boolean {
    const { driver } = this.runtime;
    const due = [...this.queues].filter(([, [first]]) => driver.isDone(first.turn));
    for (const [stream, queue] of due) {
      const step = queue.shift()!;
      if (queue.length === 0) this.queues.delete(stream);
      driver.noteSeen(step.turn);
      const thread = step.start();
      if (thread && !this.hasReturned(thread, PATIENCE_SECONDS)) this.running.set(thread, step);
      else this.release(step);
    }
    return due.length > 0;
  }

  releaseReturned(): void {
    for (const [thread, step] of this.running) {
      if (!this.hasReturned(thread, 0)) continue;
      this.running.delete(thread);
      this.release(step);
    }
  }

  /** A function may be waiting for a thread that first has runtime calls to make. */
  waitForOne(): void {
    for (const before = this.released; this.released === before; this.releaseReturned())
      this.runtime.serveOtherThreads();
  }

  private hasReturned(thread: number, secondsToWait: number): boolean {
    const { channel } = this.runtime;
    return channel.call(channel.program.hasReturned, thread, secondsToWait) !== 0;
  }

  private release({ hold }: HostStep): void {
    this.runtime.driver.release(hold);
    this.released++;
  }
}
