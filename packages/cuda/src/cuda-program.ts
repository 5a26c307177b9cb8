import { basename } from "node:path";
import { KernelFault } from "@warplab/core";
import type { Device } from "@warplab/device";
import { bindFunctions } from "./calls/index.js";
import { Recorder } from "./capture/recorder.js";
import { Driver } from "./driver.js";
import { Channel, OWNER, ProgramEnded, wordAt } from "./program/channel.js";
import { type Executable, inspectExecutable } from "./program/executable.js";
import type { ProgramFiles } from "./program/file-log.js";
import { type ProgramProcess, startProgram } from "./program/process.js";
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
  private readonly executable: Executable;
  private process?: ProgramProcess;
  private runtime?: Runtime;
  /** Set if it holds a whole run. */
  private recorder?: Recorder;
  private stoppedAfter?: number;

  /** Throws an `InputError` if the program cannot run on a simulated GPU. */
  constructor(
    command: string,
    private readonly args: readonly string[] = [],
    private readonly options: ProgramOptions = {},
  ) {
    this.executable = inspectExecutable(command);
  }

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
    const { executable, args } = this;
    const { capture, selection = {}, readSlack = 0, output = 1, onFiles } = this.options;
    const command = [basename(executable.path), ...args].join(" ");
    const recorder = capture === undefined ? undefined : new Recorder(capture, { command, readSlack });
    const driver = new Driver(device, { selection, readSlack, recorder });
    try {
      this.process = startProgram(executable, args, output, onFiles);
      this.serve(new Channel(this.process.descriptor), driver, beforeReply);
      this.runtime!.waits.forAll();
      this.stoppedAfter = driver.selector.launches;
      this.stop();
    } catch (error) {
      if (!(error instanceof ProgramEnded)) {
        this.stop();
        recorder?.discard();
        throw withRemedy(error, this.runtime);
      }
    }
    if (driver.isDone()) return void (this.recorder = recorder);
    recorder?.discard();
    this.runtime!.notes.add(
      `The program ended before its GPU work did${recorder ? ", so there is no capture" : ""}.`,
    );
  }

  /** Waits for the program's process, after `run` has returned or thrown, and saves the capture. */
  async finish(): Promise<ProgramOutcome | undefined> {
    const ending = await this.process?.finish().catch((error: unknown) => {
      this.recorder?.discard();
      throw error;
    });
    this.recorder?.save();
    const notes = [...(this.runtime?.notes ?? []), this.runtime?.driver.selector.note];
    const { stoppedAfter } = this;
    const outcome = stoppedAfter === undefined ? ending : { exitStatus: 0, stoppedAfter };
    return outcome && { ...outcome, notes: notes.filter((note) => note !== undefined) };
  }

  /** Returns only at `stopAfter`. */
  private serve(channel: Channel, driver: Driver, beforeReply?: () => void): void {
    const { stopAfter = Infinity } = this.options;
    const runtime = (this.runtime = new Runtime(channel, driver, this.executable));
    runtime.functions = bindFunctions(runtime, this.executable.imports);
    for (let result = 0; driver.selector.launches < stopAfter;) {
      channel.reply(result);
      const message = channel.next();
      if (message.function === OWNER) this.process!.caller = wordAt(message.words, 0);
      else result = runtime.serve(message);
      beforeReply?.();
    }
  }

  /** Keeps what the program has printed, but lets none of its code run on. */
  private stop(): void {
    try {
      this.runtime?.handOverPrinted();
      this.runtime?.channel.call(this.runtime.channel.program.fflush, this.runtime.channel.program.stdout);
    } catch (error) {
      if (!(error instanceof ProgramEnded)) throw error;
    } finally {
      this.process?.kill();
    }
  }
}

/** Hardware lets a kernel read a little way beyond a buffer, and published benchmarks do. */
function withRemedy(error: unknown, runtime: Runtime | undefined): unknown {
  if (error instanceof KernelFault && runtime?.notes.has(OUT_OF_MEMORY))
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
