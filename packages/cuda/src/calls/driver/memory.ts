// The driver's copies and fills, and its questions about pointers.
import { wordAt } from "../../program/channel.js";
import { pitched, range, type Region } from "../../region.js";
import { hostAddressOf, isPinned, kernelAddressOf } from "../../runtime/address-space.js";
import { copy, CopyKind, fill, type Order } from "../../runtime/copies.js";
import { check } from "../../runtime/errors.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  int,
  optionalOutput,
  output,
  struct,
  takes,
  word,
} from "../../runtime/signature.js";
import { slices, withAsyncForms, wordsAt } from "../copies.js";

/** CUmemorytype */
const [HOST, DEVICE, ARRAY] = [1, 2, 3];
/** CUpointer_attribute */
const Pointer = {
  context: 1,
  type: 2,
  onDevice: 3,
  onHost: 4,
  isManaged: 8,
  device: 9,
  start: 11,
  bytes: 12,
} as const;
const DIRECTIONS = {
  "": CopyKind.inferred,
  HtoD: CopyKind.hostToDevice,
  DtoH: CopyKind.deviceToHost,
  DtoD: CopyKind.deviceToDevice,
};

export function memoryCalls(runtime: Runtime): Calls {
  const { memory, driver, textures } = runtime;

  /** One side of a CUDA_MEMCPY2D or a CUDA_MEMCPY3D as a cudaPitchedPtr, from the offsets of its memory type and its pitch. */
  function sideOf(fields: Buffer, at: number, pitchAt: number): number[] {
    const type = fields.readInt32LE(at);
    const [pitch, rows] = wordsAt(fields, pitchAt, 2);
    return type === ARRAY
      ? textures.pointerTo(wordAt(fields, at + 24))
      : [wordAt(fields, at + (type === HOST ? 8 : 16)), pitch, 0, rows];
  }

  function copySlices([from, to]: Region[][], order: Order): void {
    to.forEach((slice, at) => copy(runtime, slice, from[at], CopyKind.inferred, order));
  }

  function copy2D(fields: Buffer, order: Order): void {
    const extent = [...wordsAt(fields, 112, 2), 1];
    copySlices(
      [0, 56].map((side) =>
        slices(sideOf(fields, side + 16, side + 48), [...wordsAt(fields, side, 2), 0], extent),
      ),
      order,
    );
  }

  function copy3D(fields: Buffer, order: Order): void {
    const extent = wordsAt(fields, 176, 3);
    copySlices(
      [0, 88].map((side) => slices(sideOf(fields, side + 32, side + 72), wordsAt(fields, side, 3), extent)),
      order,
    );
  }

  function forms(order: (args: Arguments) => Order): Calls {
    const calls: Calls = {
      cuMemcpy2D: takes([struct(128), order], copy2D),
      cuMemcpy2DUnaligned: takes([struct(128), order], copy2D),
      cuMemcpy3D: takes([struct(200), order], copy3D),
    };
    for (const [name, kind] of Object.entries(DIRECTIONS))
      calls[`cuMemcpy${name}`] = takes([word, word, word, order], (to, from, bytes, when) =>
        copy(runtime, range(to, bytes), range(from, bytes), kind, when),
      );
    for (const size of [1, 2, 4]) {
      calls[`cuMemsetD${8 * size}`] = takes([word, int, word, order], (to, value, count, when) =>
        fill(runtime, range(to, count * size), value, when, size),
      );
      calls[`cuMemsetD2D${8 * size}`] = takes(
        [word, word, int, word, word, order],
        (to, pitch, value, count, rows, when) => {
          check(count * size <= pitch || rows <= 1);
          fill(runtime, pitched(to, count * size, rows, pitch), value, when, size);
        },
      );
    }
    return calls;
  }

  /** A variable of a module is device memory too. */
  function holderOf(
    address: number,
  ): { address: number; bytes: number; isPinned: boolean; isManaged: boolean } | undefined {
    const allocation = memory.find(address);
    const found =
      allocation ?? (memory.isDeviceAddress(address) ? driver.device.memory.find(address) : undefined);
    const isManaged = allocation?.kind === "managed" || allocation?.kind === "variable";
    return found && { ...found, isPinned: allocation !== undefined && isPinned(allocation), isManaged };
  }

  return {
    ...withAsyncForms(forms),
    cuMemGetAddressRange: takes([optionalOutput, optionalOutput, word], (start, bytes, address) => {
      const holder = holderOf(address);
      check(holder, "cudaErrorSymbolNotFound");
      start?.words(holder.address);
      bytes?.words(holder.bytes);
    }),
    cuPointerGetAttribute: takes([output, int, word], (value, attribute, address) => {
      const holder = holderOf(address);
      check(holder);
      if (attribute === Pointer.type) return value.int(holder.isPinned ? HOST : DEVICE);
      if (attribute === Pointer.isManaged) return value.int(Number(holder.isManaged));
      if (attribute === Pointer.device) return value.int(0);
      const found = {
        [Pointer.context]: runtime.contexts.current,
        [Pointer.onDevice]: holder.isPinned ? kernelAddressOf(address) : address,
        [Pointer.onHost]: holder.isPinned || holder.isManaged ? hostAddressOf(address) : undefined,
        [Pointer.start]: holder.address,
        [Pointer.bytes]: holder.bytes,
      }[attribute];
      check(found !== undefined);
      value.words(found);
    }),
  };
}
