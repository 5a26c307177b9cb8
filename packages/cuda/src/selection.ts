import { z } from "@warplab/core";

export const selectionOptions = z.strictObject({
  kernel: z.string().optional().describe("Time only the kernels whose names contain this"),
  skip: z.int().min(0).default(0).describe("Run this many of those launches without timing first"),
  count: z.int().min(0).optional().describe("Time at most this many launches"),
});
export type Selection = z.input<typeof selectionOptions>;

/** Says for each launch in turn whether it is timed. The others run functionally. */
export class LaunchSelector {
  timedLaunches = 0;
  launches = 0;
  private candidates = 0;

  constructor(private readonly selection: Selection) {}

  isTimed(name: string): boolean {
    const { kernel = "", skip = 0, count = Infinity } = this.selection;
    this.launches++;
    const timed = name.includes(kernel) && this.candidates++ >= skip && this.timedLaunches < count;
    if (timed) this.timedLaunches++;
    return timed;
  }

  get note(): string | undefined {
    if (this.timedLaunches === this.launches) return undefined;
    return `${this.timedLaunches} of ${this.launches} launches were timed; the others ran functionally.`;
  }
}
