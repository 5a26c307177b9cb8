// CUDA's arrays, and the textures and surfaces over them. All are plain device memory, so captures need nothing new.
import { encodeTexture, levelOf, rowBytes, type Texture, TEXTURE_BYTES } from "@warplab/device";
import { range } from "../region.js";
import { check } from "./errors.js";
import type { Runtime } from "./runtime.js";

export type Format = Pick<Texture, "kind" | "channels" | "channelBytes">;
export type Image = Format &
  Pick<Texture, "address" | "width" | "height" | "depth" | "pitch" | "levels" | "isVolume">;
export type Sampling = Omit<Texture, keyof Image>;

export interface CudaArray extends Image {
  /** As they were given: an axis that it lacks is 0. */
  readonly extent: readonly number[];
  readonly flags: number;
}

const [LAYERED, CUBEMAP] = [1, 4];

export const PLAIN_SAMPLING: Sampling = {
  isScaled: false,
  isNormalized: false,
  isFiltered: false,
  filtersLevels: false,
  modes: ["clamp", "clamp", "clamp"],
  border: [0, 0, 0, 0],
  levelBias: 0,
  leastLevel: 0,
  mostLevel: 0,
};

export class Textures {
  private readonly arrays = new Map<number, CudaArray>();
  private readonly objects = new Set<number>();

  constructor(private readonly runtime: Runtime) {}

  addArray(format: Format, extent: readonly number[], flags: number, wantedLevels = 1): number {
    const isVolume = (flags & (LAYERED | CUBEMAP)) === 0;
    const [width, height, depth] = extent.map((size) => Math.max(1, size));
    check(extent[0] > 0 && (!(flags & CUBEMAP) || (width === height && depth % 6 === 0)));
    const levels = Math.max(
      1,
      Math.min(wantedLevels, 1 + Math.floor(Math.log2(Math.max(width, height, isVolume ? depth : 1)))),
    );
    const array = { ...format, address: 0, width, height, depth, pitch: 0, levels, isVolume, extent, flags };
    return this.keep({
      ...array,
      address: this.runtime.memory.allocate("device", levelOf(array, levels).address),
    });
  }

  array(handle: number): CudaArray {
    const array = this.arrays.get(handle);
    check(array, "cudaErrorInvalidResourceHandle");
    return array;
  }

  level(array: CudaArray, level: number): number {
    check(level >= 0 && level < array.levels);
    const part = levelOf(array, level);
    const extent = [part.width, part.height, part.depth].map((size, axis) => array.extent[axis] && size);
    return this.keep({ ...part, levels: 1, extent });
  }

  /** Its texels as a cudaPitchedPtr. */
  pointerTo(handle: number): number[] {
    const array = this.array(handle);
    return [array.address, rowBytes(array), array.width, array.height];
  }

  freeArray(handle: number): void {
    if (handle === 0) return;
    const { memory } = this.runtime;
    const allocation = memory.find(this.array(handle).address);
    check(allocation);
    memory.free(allocation);
    this.arrays.delete(handle);
  }

  addObject(image: Image, sampling: Sampling): number {
    const isInteger = image.kind !== "float";
    check(!sampling.isScaled || !isInteger || image.channelBytes < 4, "cudaErrorInvalidNormSetting");
    check(!sampling.isFiltered || !isInteger || sampling.isScaled, "cudaErrorInvalidFilterSetting");
    const handle = this.runtime.memory.allocate("device", TEXTURE_BYTES);
    const bytes = encodeTexture({ ...image, ...sampling, isScaled: sampling.isScaled && isInteger });
    this.runtime.driver.update(range(handle, TEXTURE_BYTES), bytes);
    this.objects.add(handle);
    return handle;
  }

  destroyObject(handle: number): void {
    const { memory } = this.runtime;
    if (this.objects.delete(handle)) memory.free(memory.find(handle)!);
    else check(handle === 0);
  }

  reset(): void {
    this.arrays.clear();
    this.objects.clear();
  }

  private keep(array: CudaArray): number {
    const handle = this.runtime.newHandle();
    this.arrays.set(handle, array);
    return handle;
  }
}
