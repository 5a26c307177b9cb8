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
  type Handler,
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
  const { textures } = runtime;
  const sides = [Copy3D.source, Copy3D.destination].map((side) => wordsAt(parameters, side, 8));
  // Where an array takes part, widths and its own x count its texels.
  const { channels = 1, channelBytes = 1 } =
    sides.filter(([array]) => array !== 0).map(([array]) => textures.array(array))[0] ?? {};
  const [width, height, depth] = wordsAt(parameters, Copy3D.extent, 3);
  const extent = [width * channels * channelBytes, height, depth];
  const [from, to] = sides.map(([array, x, y, z, ...pointer]) =>
    array === 0
      ? slices(pointer, [x, y, z], extent)
      : slices(textures.pointerTo(array), [x * channels * channelBytes, y, z], extent),
  );
  to.forEach((slice, index) => copy(runtime, slice, from[index], parameters.readInt32LE(Copy3D.kind), order));
}

export function copyCalls(runtime: Runtime): Calls {
  function withinSymbol(symbol: number, offset: number, bytes: number): Region {
    const variable = runtime.modules.symbol(symbol);
    check(bytes === 0 || offset + bytes <= variable.bytes);
    return range(variable.address + offset, bytes);
  }

  /** From an array, a byte of a row, and a row. */
  function inArray(args: Arguments): { address: number; pitch: number } {
    const [start, pitch] = runtime.textures.pointerTo(word(args));
    return { address: start + word(args) + word(args) * pitch, pitch };
  }
  const inMemory = (args: Arguments): { address: number; pitch: number } => ({
    address: word(args),
    pitch: word(args),
  });

  function forms(order: (args: Arguments) => Order): Calls {
    const copy2D = (destination: typeof inMemory, source: typeof inMemory): Handler =>
      takes([destination, source, word, word, int, order], (to, from, width, height, kind, when) =>
        copy(
          runtime,
          rows(to.address, to.pitch, width, height),
          rows(from.address, from.pitch, width, height),
          kind,
          when,
        ),
      );
    return {
      cudaMemcpy: takes([word, word, word, int, order], (to, from, bytes, kind, when) =>
        copy(runtime, range(to, bytes), range(from, bytes), kind, when),
      ),
      cudaMemcpyPeer: takes([word, device, word, device, word, order], (to, _to, from, _from, bytes, when) =>
        copy(runtime, range(to, bytes), range(from, bytes), CopyKind.deviceToDevice, when),
      ),
      cudaMemcpy2D: copy2D(inMemory, inMemory),
      cudaMemcpy2DToArray: copy2D(inArray, inMemory),
      cudaMemcpy2DFromArray: copy2D(inMemory, inArray),
      cudaMemcpy2DArrayToArray: copy2D(inArray, inArray),
      cudaMemcpyToArray: takes([inArray, word, word, int, order], (to, from, bytes, kind, when) =>
        copy(runtime, range(to.address, bytes), range(from, bytes), kind, when),
      ),
      cudaMemcpyFromArray: takes([word, inArray, word, int, order], (to, from, bytes, kind, when) =>
        copy(runtime, range(to, bytes), range(from.address, bytes), kind, when),
      ),
      cudaMemcpy3D: takes([struct(Copy3D.bytes), order], (parameters, when) =>
        copy3D(runtime, parameters, when),
      ),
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
