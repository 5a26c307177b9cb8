// Host code takes no simulated time, so the GPU runs only here: while the program waits for it, and no further.
import type { Runtime } from "./runtime.js";
import { LEGACY_STREAM } from "./streams.js";

/** What a query of a busy stream takes on an H100. */
const QUERY_SECONDS = 0.2e-6;
const LONGEST_QUERY_SECONDS = 1;
/** How long the GPU runs before a program that polls its memory gets another look. */
const POLLED_SECONDS = 20e-6;

export class Waits {
  /** The events that the program has asked about in vain, since it last queued work. */
  private polling = { events: new Set<number>(), seconds: QUERY_SECONDS, workCount: -1 };
  private isWatching = false;
  private mayPoll = false;

  constructor(private readonly runtime: Runtime) {}

  forAll(): void {
    if (!this.runtime.streams.areDone) this.waitFor(undefined);
  }

  forEvent(event: number): void {
    this.waitFor(event);
  }

  forStream(stream: number): void {
    const { streams } = this.runtime;
    // Only the default stream waits for others here: a blocking stream does so with its next piece of work.
    if (stream === LEGACY_STREAM && !streams.areDone) streams.enter(stream);
    if (!streams.isBusy(stream)) return;
    this.waitFor(streams.followsAll(stream) ? undefined : streams.lastMark(stream));
  }

  /**
   * Says whether the event has happened, after the time that asking takes. Asking again takes twice as long,
   * so a loop that polls ends soon. It loses no time by that, since any event that it polls cuts a query short.
   */
  query(event: number): boolean {
    const { driver, streams } = this.runtime;
    if (!driver.isDone(event)) {
      const { workCount } = streams;
      if (
        this.polling.workCount !== workCount ||
        [...this.polling.events].some((each) => driver.isDone(each))
      )
        this.polling = { events: new Set(), seconds: QUERY_SECONDS, workCount };
      const { polling } = this;
      if (polling.events.has(event)) polling.seconds = Math.min(2 * polling.seconds, LONGEST_QUERY_SECONDS);
      this.advance([...polling.events.add(event)], polling.seconds);
    }
    if (!driver.isDone(event)) return false;
    this.noteSeen(event);
    return true;
  }

  watchForIdleness(): void {
    const { channel } = this.runtime;
    if (!this.isWatching) channel.call(channel.program.watchForIdleness);
    this.isWatching = true;
  }

  /** A kernel has been given pinned memory, which the program may poll without any call. */
  expectPolling(): void {
    this.mayPoll = true;
    this.watchForIdleness();
  }

  /** The program does nothing, perhaps until a host function or a kernel wakes it. Says whether to go on watching. */
  whileIdle(): boolean {
    const { driver, hostFunctions } = this.runtime;
    if (this.mayPoll && !driver.isDone()) this.advance([], POLLED_SECONDS);
    else if (hostFunctions.turns.length > 0) this.advance([]);
    else hostFunctions.releaseReturned();
    this.mayPoll &&= !driver.isDone();
    return (this.isWatching = this.mayPoll || hostFunctions.isPending);
  }

  private waitFor(event: number | undefined): void {
    const { driver, hostFunctions } = this.runtime;
    while (!driver.isDone(event)) {
      const hasStartedAny = this.advance(event === undefined ? [] : [event]);
      if (!hasStartedAny && !driver.isDone(event)) hostFunctions.waitForOne();
    }
    this.noteSeen(event);
  }

  /** Runs until one of the events or a host function's turn. Says whether it has started such a function. */
  private advance(events: readonly number[], mostSeconds?: number): boolean {
    const { driver, hostFunctions, memory, mirrors } = this.runtime;
    hostFunctions.releaseReturned();
    memory.pinned.placeAll();
    mirrors.around(() => driver.run([...events, ...hostFunctions.turns], mostSeconds));
    this.runtime.handOverPrinted();
    return hostFunctions.startDue();
  }

  /** Goes by what the program knows, since in a replay on another GPU no more than that need have happened. */
  private noteSeen(event: number | undefined): void {
    const { driver, memory, mirrors, streams } = this.runtime;
    if (streams.areDone) return;
    streams.noteDone(event);
    if (!streams.areDone) return driver.noteSeen(event!);
    driver.synchronize();
    this.mayPoll = false;
    mirrors.checkChanges();
    memory.releaseFreed();
  }
}
