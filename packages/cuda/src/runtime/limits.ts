// cudaDeviceSetLimit and cudaDeviceGetLimit, which round and refuse values as an H100 does. Those of the stack and the heap have an effect.
import type { GpuDescription } from "@warplab/device";
import { check } from "./errors.js";

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const [STACK, HEAP, SYNCHRONISATION_DEPTH] = [0, 2, 3];

interface Limit {
  readonly usual: number;
  readonly least?: number;
  readonly unit?: number;
  /** A larger value is refused. */
  readonly most?: number;
}

/** By cudaLimit: stack, printf buffer, heap, synchronisation depth, pending launches, L2 fetch, persisting L2. */
function limitsOf({ sms }: GpuDescription): Limit[] {
  return [
    { usual: KIB, unit: 16, most: 512 * KIB - 1 },
    { usual: Math.max(MIB, 64 * KIB * sms), least: 512 * KIB, unit: 256 },
    { usual: 8 * MIB, least: 4 * MIB, unit: 64 * KIB },
    { usual: 2 },
    { usual: 2048, least: 32 },
    { usual: 64, most: 128 },
    { usual: 0 },
  ];
}

export class Limits {
  private readonly limits: readonly Limit[];
  private readonly values = new Map<number, number>();

  constructor(private readonly gpu: GpuDescription) {
    this.limits = limitsOf(gpu);
  }

  get(index: number): number {
    return this.values.get(index) ?? this.limitAt(index).usual;
  }

  set(index: number, value: number): void {
    const { least = 0, unit = 1, most = Infinity } = this.limitAt(index);
    check(value <= most);
    this.values.set(index, Math.ceil(Math.max(value, least) / unit) * unit);
  }

  /** The stack of a launch, unless that is the usual one. The driver raises the limit for a kernel with a larger frame. */
  stackFor(frameBytes: number): number | undefined {
    if (frameBytes > this.get(STACK)) this.values.set(STACK, frameBytes);
    return this.values.get(STACK);
  }

  /** Undefined unless it has been set. */
  get heapBytes(): number | undefined {
    return this.values.get(HEAP);
  }

  reset(): void {
    this.values.clear();
  }

  private limitAt(index: number): Limit {
    check(index in this.limits);
    check(index !== SYNCHRONISATION_DEPTH || this.gpu.computeCapability < 90, "cudaErrorUnsupportedLimit");
    return this.limits[index];
  }
}
