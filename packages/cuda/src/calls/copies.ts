import { wordAt } from "../program/channel.js";
import { pitched, range, type Region } from "../region.js";
import { copy, CopyKind, fill, type Order } from "../runtime/copies.js";
import { check } from "../runtime/errors.js";
import type { Runtime } from "../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  defaultStream,
  device,
  int,
  output,
  stackWords,
  stream,
  struct,
  takes,
  word,
} from "../runtime/signature.js";

/** cudaMemcpy3DParms. Each side is an array, a position and a pitched pointer. */
export const Copy3D = { source: 0, destination: 64, extent: 128, kind: 152, bytes: 160 } as const;

export function wordsAt(bytes: Buffer, offset: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => wordAt(bytes, offset + 8 * index));
}

function rows(address: number, pitch: number, width: number, height: number): Region {
  check(width <= pitch || height === 0, height === 1 ? undefined : "cudaErrorInvalidPitchValue");
  return pitched(address, width, height, pitch);
}

/** The slices of a box within a cudaPitchedPtr. */
export function slices(
  pointer: readonly number[],
  [x, y, z]: readonly number[],
  [width, height, depth]: readonly number[],
): Region[] {
  const [address, pitch, , rowsPerSlice] = pointer;
  check(depth <= 1 || y + height <= rowsPerSlice);
  check(width * height * depth < 2 ** 32);
  return Array.from({ length: width * height && depth }, (_, slice) =>
    rows(address + ((z + slice) * rowsPerSlice + y) * pitch + x, pitch, width, height),
  );
}

/** Each call comes twice: as it is, and as …Async with a stream after its other arguments. */
export function withAsyncForms(forms: (order: (args: Arguments) => Order) => Calls): Calls {
  const queued = forms((args) => ({ stream: stream(args), waits: false }));
  return {
    ...forms((args) => ({ stream: defaultStream(args), waits: true })),
    ...Object.fromEntries(Object.entries(queued).map(([name, handler]) => [`${name}Async`, handler])),
  };
}

/** @param parameters A cudaMemcpy3DParms. */
export function copy3D(runtime: Runtime, parameters: Buffer, order: Order): void {
  const extent = wordsAt(parameters, Copy3D.extent, 3);
  const [from, to] = [Copy3D.source, Copy3D.destination].map((side) => {
    const [array, x, y, z, ...pointer] = wordsAt(parameters, side, 8);
    check(array === 0);
    return slices(pointer, [x, y, z], extent);
  });
  to.forEach((slice, index) => copy(runtime, slice, from[index], parameters.readInt32LE(Copy3D.kind), order));
}

export function copyCalls(runtime: Runtime): Calls {
  function withinSymbol(symbol: number, offset: number, bytes: number): Region {
    const variable = runtime.modules.symbol(symbol);
    check(bytes === 0 || offset + bytes <= variable.bytes);
    return range(variable.address + offset, bytes);
  }

  function forms(order: (args: Arguments) => Order): Calls {
    return {
      cudaMemcpy: takes([word, word, word, int, order], (to, from, bytes, kind, when) =>
        copy(runtime, range(to, bytes), range(from, bytes), kind, when),
      ),
      cudaMemcpyPeer: takes([word, device, word, device, word, order], (to, _to, from, _from, bytes, when) =>
        copy(runtime, range(to, bytes), range(from, bytes), CopyKind.deviceToDevice, when),
      ),
      cudaMemcpy2D: takes(
        [word, word, word, word, word, word, int, order],
        (to, toPitch, from, fromPitch, width, height, kind, when) =>
          copy(runtime, rows(to, toPitch, width, height), rows(from, fromPitch, width, height), kind, when),
      ),
      cudaMemcpy3D: takes([struct(Copy3D.bytes), order], (parameters, when) => copy3D(runtime, parameters, when)),
      cudaMemcpyToSymbol: takes(
        [word, word, word, word, int, order],
        (symbol, from, bytes, offset, kind, when) => {
          check(
            kind !== CopyKind.hostToHost && kind !== CopyKind.deviceToHost,
            "cudaErrorInvalidMemcpyDirection",
          );
          copy(runtime, withinSymbol(symbol, offset, bytes), range(from, bytes), kind, when);
        },
      ),
      cudaMemcpyFromSymbol: takes(
        [word, word, word, word, int, order],
        (to, symbol, bytes, offset, kind, when) => {
          check(
            kind !== CopyKind.hostToHost && kind !== CopyKind.hostToDevice,
            "cudaErrorInvalidMemcpyDirection",
          );
          copy(runtime, range(to, bytes), withinSymbol(symbol, offset, bytes), kind, when);
        },
      ),
      cudaMemset: takes([word, int, word, order], (to, value, bytes, when) =>
        fill(runtime, range(to, bytes), value, when),
      ),
      cudaMemset2D: takes([word, word, int, word, word, order], (to, pitch, value, width, height, when) => {
        check(width <= pitch || height <= 1);
        fill(runtime, pitched(to, width, height, pitch), value, when);
      }),
      cudaMemset3D: takes(
        [stackWords(0, 4), int, stackWords(4, 3), order],
        (pointer, value, extent, when) => {
          for (const slice of slices(pointer, [0, 0, 0], extent)) fill(runtime, slice, value, when);
        },
      ),
    };
  }

  return {
    ...withAsyncForms(forms),
    cudaGetSymbolAddress: takes([output, word], (pointer, symbol) =>
      pointer.words(runtime.modules.symbol(symbol).address),
    ),
    cudaGetSymbolSize: takes([output, word], (size, symbol) =>
      size.words(runtime.modules.symbol(symbol).bytes),
    ),
  };
}
