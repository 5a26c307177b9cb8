import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError, unknownName, validate, z } from "@warplab/core/internal";
import type { Device } from "@warplab/device";
import { Driver, type Route } from "../driver.js";
import type { Operation, OperationOf } from "../operations.js";
import { range, type Region, spanOf } from "../region.js";
import { LaunchSelector, selectionOptions } from "../selection.js";
import { CaptureData } from "./data.js";
import { type Capture, CAPTURE_VERSION, captureSchema, DATA_FILE, INDEX_FILE, sha256 } from "./format.js";
import { findSymbols, MovedReplay, obstacleIn, refuseToShare, type Symbols } from "./moved-replay.js";

const replayOptions = selectionOptions.extend({
  check: z.boolean().default(true).describe("Compare what is copied back with what the program got"),
});

function routeOf({ stream, pinned = false }: Partial<Route>): Route | undefined {
  return stream === undefined ? undefined : { stream, pinned };
}

/** What `defineWorkload` takes. */
export interface CapturedWorkload {
  readonly name: string;
  readonly description: string;
  readonly options: typeof replayOptions;
  readonly files: readonly string[];
  run(device: Device, options: z.output<typeof replayOptions>): string[] | null;
  runBeside: CapturedWorkload["run"];
}

function readIndex(path: string): Capture {
  let value;
  try {
    value = JSON.parse(new TextDecoder().decode(readFileSync(path))) as { version?: unknown } | null;
  } catch (error) {
    throw new InputError(`${path} cannot be read: ${(error as Error).message}`);
  }
  if (Number(value?.version) > CAPTURE_VERSION)
    throw new InputError(
      `${path} is a capture of version ${value?.version}, and this warplab reads up to ${CAPTURE_VERSION}. Update warplab.`,
    );
  return validate(captureSchema, value, path, "key");
}

class Replay {
  checked = 0;
  /** The buffer that each download with other bytes than the program's came from. */
  readonly mismatches: string[] = [];

  constructor(
    private readonly data: CaptureData,
    private readonly driver: Driver,
  ) {}

  perform(operation: Operation): void {
    const { driver } = this;
    switch (operation.op) {
      case "load":
        return void driver.load(this.data.ptx(operation.file), operation);
      case "allocate":
        if (driver.allocate(operation.name, operation.bytes) === operation.address) return;
        throw this.data.damaged(`${operation.name} cannot be placed at its address`);
      case "free":
        return driver.free(operation.address);
      case "place":
        return this.placePinned(operation);
      case "unplace":
        return driver.removePinned(operation.address);
      case "launch":
        return driver.launch(
          operation.module,
          operation.kernel,
          operation,
          operation.args.map((hex) => Buffer.from(hex, "hex")),
        );
      case "upload":
        return driver.upload(this.inBounds(operation.to), routeOf(operation), (to) =>
          this.data.read(operation.data, to),
        );
      case "patch":
        return this.patch(operation);
      case "download":
        return this.download(operation);
      case "copy":
        return driver.copy(this.inBounds(operation.to), this.inBounds(operation.from), operation.stream);
      case "fill":
        return driver.fill(this.inBounds(operation.to), operation, operation.stream);
      case "record":
        return void driver.record(operation.stream);
      case "wait":
        return driver.wait(operation.stream, operation.event);
      case "hold":
        return void driver.hold(operation.stream);
      case "release":
        return driver.release(operation.hold);
      case "run":
        return driver.run(operation.events, operation.seconds);
      case "synchronize":
        return driver.synchronize();
    }
  }

  /** It is filled at once: on this GPU a kernel may come to it sooner than it did in the program's run. */
  private placePinned({ name, address, bytes, place, data }: OperationOf<"place">): void {
    if (this.driver.placePinned(name, { address, bytes }, () => {}) !== place)
      throw this.data.damaged(`${name} cannot be placed at its address`);
    if (data !== undefined) this.data.read(data, this.driver.bytes(place, bytes));
  }

  private patch({ to, ...offsets }: OperationOf<"patch">): void {
    const { address, width } = this.inBounds(to);
    const [before, after] = [new Uint8Array(width), new Uint8Array(width)];
    this.data.read(offsets.before, before);
    this.data.read(offsets.data, after);
    this.driver.upload(range(address, width), undefined, (present) =>
      after.forEach((byte, at) => byte !== before[at] && (present[at] = byte)),
    );
  }

  private download(operation: OperationOf<"download">): void {
    const { driver } = this;
    const into = operation.into && this.inBounds(operation.into);
    driver.download(this.inBounds(operation.from), routeOf(operation), (bytes) => {
      this.checked++;
      if (sha256(bytes) !== operation.sha256)
        this.mismatches.push(driver.device.memory.find(operation.from.address)!.name);
      return into;
    });
  }

  private inBounds(region: Region): Region {
    const buffer = this.driver.device.memory.find(region.address);
    if (buffer && region.address + spanOf(region) <= buffer.address + buffer.bytes) return region;
    throw this.data.damaged(`no buffer holds the ${spanOf(region)} bytes at address ${region.address}`);
  }
}

/** Reads a folder that `warplab exec --capture` wrote. */
export function readCapture(folder: string): CapturedWorkload {
  const { command, readSlack, operations } = readIndex(join(folder, INDEX_FILE));
  const modules = operations.flatMap((operation) => (operation.op === "load" ? [operation.file] : []));
  const kernels = [
    ...new Set(operations.flatMap((operation) => (operation.op === "launch" ? [operation.kernel] : []))),
  ];

  function replay(
    device: Device,
    { check, kernel = "" }: z.output<typeof replayOptions>,
    open: (data: CaptureData) => Replay | MovedReplay,
  ): string[] | null {
    if (kernel && !kernels.some((name) => name.includes(kernel)))
      throw new InputError(`${folder}: ${unknownName("kernel", kernel, kernels)}`);
    const data = new CaptureData(folder);
    try {
      const player = open(data);
      for (const operation of operations) player.perform(operation);
      device.synchronize();
      const { checked, mismatches } = player;
      if (!check || checked === 0) return null;
      if (mismatches.length === 0) return [];
      return [
        `${mismatches.length} of ${checked} copies to the host differ from those that the program got, the first from ${mismatches[0]}. ` +
          `If its results depend on the order of threads or on the clock, write ${folder}:check=false.`,
      ];
    } finally {
      data.close();
    }
  }

  let symbols: Symbols | undefined;
  return {
    name: basename(folder),
    description: `A capture of ${command}`,
    options: replayOptions,
    files: [INDEX_FILE, DATA_FILE, ...modules].map((file) => join(folder, file)),
    run: (device, options) =>
      replay(
        device,
        options,
        (data) => new Replay(data, new Driver(device, { selection: options, readSlack })),
      ),
    runBeside: (device, options) =>
      replay(device, options, (data) => {
        const obstacle = obstacleIn(operations);
        if (obstacle) refuseToShare(folder, obstacle);
        symbols ??= findSymbols(operations, data, { gpu: device.gpu, readSlack });
        device.memory.readSlack = Math.max(device.memory.readSlack, readSlack);
        return new MovedReplay(data, device, new LaunchSelector(options), symbols);
      }),
  };
}
