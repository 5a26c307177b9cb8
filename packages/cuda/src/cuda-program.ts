import { basename } from "node:path";
import { InputError, KernelFault } from "@warplab/core";
import type { Device } from "@warplab/device";
import { bindFunctions } from "./calls/index.js";
import { Recorder } from "./capture/recorder.js";
import { Driver, type OnContents } from "./driver.js";
import { ATTACH, OWNER, ProgramEnded, wordAt } from "./program/channel.js";
import { inspectExecutable } from "./program/executable.js";
import type { ProgramFiles } from "./program/file-log.js";
import { ProgramProcess } from "./program/process.js";
import { roundUp } from "./region.js";
import { OUT_OF_MEMORY } from "./runtime/address-space.js";
import { Runtime } from "./runtime/runtime.js";
import type { Selection } from "./selection.js";

const SLACK_UNIT = 4096;
const MOST_SLACK_SUGGESTED = 2 ** 20;

export interface ProgramOptions {
  /** The launches to time; by default, all. */
  readonly selection?: Selection;
  /** The program is stopped once it has made so many launches, and they have run. */
  readonly stopAfter?: number;
  /** Reads up to so many bytes past either end of a buffer give zeros instead of stopping the run. */
  readonly readSlack?: number;
  /** A new folder, in which to save the run as a workload. */
  readonly capture?: string;
  /** The descriptor that becomes the program's standard output; by default, our own. */
  readonly output?: number;
  readonly onContents?: OnContents;
  /** Called once the program has ended, with the files that it used. */
  onFiles?(files: ProgramFiles): void;
}

export interface ProgramOutcome {
  /** As a shell reports it: 128 plus the signal, if one ended the program. */
  readonly exitStatus: number;
  readonly signal?: string;
  /** Set if the program reached `stopAfter`. Its `exitStatus` is then 0. */
  readonly stoppedAfter?: number;
  readonly notes: readonly string[];
}

/** One run of a compiled CUDA program. It shares this process's standard input, output and error. */
export class CudaProgram {
  private readonly notes = new Set<string>();
  private process?: ProgramProcess;
  private runtime?: Runtime;
  /** Set if it holds a whole run. */
  private recorder?: Recorder;
  private stoppedAfter?: number;

  /** @param command A program, a script that starts some, or a `.cu` file to build. */
  constructor(
    private readonly command: string,
    private readonly args: readonly string[] = [],
    private readonly options: ProgramOptions = {},
  ) {}

  /** For the device's `print`: kernels write to the program's own standard output. */
  readonly print = (text: string): void => {
    this.runtime!.printed += text;
  };

  /** For the device's `onProgress`: ends a long kernel whose program has been killed. */
  readonly stopIfEnded = (): void => {
    if (!this.process!.isAlive()) throw new ProgramEnded();
  };

  /**
   * Starts the program, and serves it until it ends. If this throws, the program has been stopped.
   * @param beforeReply Called before the program goes on from a runtime call.
   */
  run(device: Device, beforeReply?: () => void): void {
    const { args } = this;
    const executable = inspectExecutable(this.command, device.gpu.computeCapability);
    const { capture, selection = {}, readSlack = 0, output = 1, onFiles, onContents } = this.options;
    const command = [basename(executable.path), ...args].join(" ");
    const recorder = capture === undefined ? undefined : new Recorder(capture, { command, readSlack });
    const driver = new Driver(device, { selection, readSlack, recorder, onContents });
    try {
      this.process = new ProgramProcess(executable, onFiles);
      this.process.start(args, output, this.newRuntime(driver).served.symbols);
      this.serve(driver, beforeReply);
      this.runtime!.waits.forAll();
      this.stoppedAfter = driver.selector.launches;
      this.stop();
    } catch (error) {
      if (!(error instanceof ProgramEnded)) {
        this.stop();
        recorder?.discard();
        throw withRemedy(error, this.notes);
      }
    }
    if (!this.runtime!.program) this.notes.add(`${this.command} made no CUDA call.`);
    if (driver.isDone()) return void (this.recorder = recorder);
    recorder?.discard();
    this.notes.add(`The program ended before its GPU work did${recorder ? ", so there is no capture" : ""}.`);
  }

  /** Waits for the program's process, after `run` has returned or thrown, and saves the capture. */
  async finish(): Promise<ProgramOutcome | undefined> {
    const ending = await this.process?.finish().catch((error: unknown) => {
      this.recorder?.discard();
      throw error;
    });
    this.recorder?.save();
    const notes = [...this.notes, this.runtime?.driver.selector.note];
    const { stoppedAfter } = this;
    const outcome = stoppedAfter === undefined ? ending : { exitStatus: 0, stoppedAfter };
    return outcome && { ...outcome, notes: notes.filter((note) => note !== undefined) };
  }

  private newRuntime(driver: Driver): Runtime {
    const runtime = (this.runtime = new Runtime(this.process!.channel, driver, this.notes));
    runtime.served = bindFunctions(runtime);
    return runtime;
  }

  /** A process has made its first call. What an earlier one had is gone with it. */
  private attach(driver: Driver): void {
    if (this.runtime!.program) {
      if (!driver.isDone()) throw new InputError(`${this.runtime!.program} ended before its GPU work did.`);
      this.runtime!.memory.abandon();
      this.newRuntime(driver);
    }
    this.runtime!.program = basename(this.process!.setCaller(this.process!.channel.program.id));
    this.runtime!.memory.open();
  }

  /** Returns only at `stopAfter`. */
  private serve(driver: Driver, beforeReply?: () => void): void {
    const { stopAfter = Infinity } = this.options;
    const { channel } = this.process!;
    for (;;) {
      const message = channel.next();
      let result = 0;
      if (message.function === ATTACH) {
        channel.attach(message);
        this.attach(driver);
      } else if (message.function === OWNER) this.process!.setCaller(wordAt(message.words, 0));
      else result = this.runtime!.serve(message);
      if (driver.selector.launches >= stopAfter) return;
      beforeReply?.();
      channel.reply(result);
    }
  }

  /** Keeps what the program has printed, but lets none of its code run on. */
  private stop(): void {
    try {
      if (!this.runtime?.program || !this.process!.isAlive()) return;
      const { channel } = this.runtime;
      this.runtime.handOverPrinted();
      channel.call(channel.program.fflush, channel.program.stdout);
    } catch (error) {
      if (!(error instanceof ProgramEnded)) throw error;
    } finally {
      this.process?.kill();
    }
  }
}

/** Hardware lets a kernel read a little way beyond a buffer, and published benchmarks do. */
function withRemedy(error: unknown, notes: ReadonlySet<string>): unknown {
  if (error instanceof KernelFault && notes.has(OUT_OF_MEMORY))
    error.message += `\n${OUT_OF_MEMORY} The program may have gone on with a pointer that was never set.`;
  const stray =
    /reads (\d+) bytes? at global .*?(?:just|(\d+) bytes?|at byte \d+) (?:past the end |before the start )?of buffer.*out of bounds/;
  const [, size, distance = 0] = (error instanceof KernelFault && stray.exec(error.message)) || [];
  const slack = roundUp(Number(size) + Number(distance), SLACK_UNIT);
  if (slack <= MOST_SLACK_SUGGESTED)
    (error as Error).message +=
      `\nHardware lets a kernel read a little past a buffer. To allow that, add --read-slack ${slack}.`;
  return error;
}
