// Ten times the work should take about ten times as long, and only as much more memory as its buffers need.
import { join } from "node:path";
import { input, measureCommand, printRow, scratchFolder } from "./measure.js";

interface Growth {
  /** The smaller amount of work. */
  readonly count: number;
  readonly bufferBytesEach?: number;
  command(count: number): string[];
}

const saxpy = (elements: number): string => `saxpy:elements=${elements}`;
const launches = (count: number): string => input(`generated.ts:steps=1,launches=${count}`);
const SAXPY_BYTES = 2 * Float32Array.BYTES_PER_ELEMENT;

const GROWTHS: Record<string, Growth> = {
  elements: { count: 3_000_000, bufferBytesEach: SAXPY_BYTES, command: (count) => ["run", saxpy(count)] },
  "loop trips": { count: 300, command: (count) => ["run", `mandelbrot:iterations=${count}`] },
  launches: { count: 20_000, command: (count) => ["run", launches(count)] },
  "launches, all queued": { count: 20_000, command: (count) => ["run", `${launches(count)},waits=false`] },
  "kernels in a module": {
    count: 5_000,
    command: (count) => ["run", input(`generated.ts:kernels=${count}`)],
  },
  "length of a kernel": { count: 500, command: (count) => ["run", input(`generated.ts:steps=${count}`)] },
  "elements, profiled": {
    count: 1_000_000,
    bufferBytesEach: SAXPY_BYTES,
    command: (count) => ["profile", saxpy(count)],
  },
  "elements, traced": {
    count: 1_000_000,
    bufferBytesEach: SAXPY_BYTES,
    command: (count) => ["run", saxpy(count), "--trace", join(scratchFolder(), "trace.json")],
  },
  "runs in a sweep": {
    count: 50,
    command(count) {
      const sizes = Array.from({ length: count }, (_, index) => 1000 + index);
      return ["sweep", `saxpy:elements={${sizes.join()}}`, "--out", scratchFolder()];
    },
  },
};

/** The ratio leaves out what a count of 1 takes, which is mostly start-up. */
export function benchScaling(): void {
  printRow("ten times the", "CPU s", "then", "ratio", "peak MB", "then", "buffers +MB");
  for (const [name, { count, bufferBytesEach = 0, command }] of Object.entries(GROWTHS)) {
    const [least, once, tenfold] = [1, count, 10 * count].map((each) => measureCommand(command(each)));
    const ratio = (tenfold.cpuSeconds - least.cpuSeconds) / (once.cpuSeconds - least.cpuSeconds);
    const sizes = [once.peakMb, tenfold.peakMb, (9 * count * bufferBytesEach) / 2 ** 20];
    printRow(
      name,
      ...[once, tenfold].map(({ cpuSeconds }) => cpuSeconds.toFixed(2)),
      ratio.toFixed(1),
      ...sizes.map((mb) => mb.toFixed(0)),
    );
  }
}
