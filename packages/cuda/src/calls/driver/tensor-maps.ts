import {
  encodeTensorMap,
  FILLS,
  L2_PROMOTIONS,
  SWIZZLES,
  TENSOR_TYPES,
  tensorMapProblem,
} from "@warplab/device";
import { wordAt } from "../../program/channel.js";
import { type Runtime, unsupported } from "../../runtime/runtime.js";
import { type Calls, int, output, takes, word } from "../../runtime/signature.js";

/** CUDA_ERROR_INVALID_VALUE. The driver's errors do not become the runtime's last error. */
const INVALID_VALUE = 1;
const [MOST_DIMENSIONS, ADDRESS_ALIGNMENT] = [5, 16];

export function tensorMapCalls({ channel }: Runtime): Calls {
  function list(address: number, length: number, bytes: 4 | 8): number[] {
    const all = length > 0 ? channel.read(address, length * bytes) : Buffer.alloc(0);
    return Array.from({ length }, (_, at) => (bytes === 8 ? wordAt(all, 8 * at) : all.readUInt32LE(4 * at)));
  }

  return {
    cuTensorMapEncodeTiled: takes(
      [output, int, int, word, word, word, word, word, int, int, int, int],
      (encoded, type, rank, address, dims, strides, box, steps, interleave, swizzle, promotion, fill) => {
        const modes = {
          type: TENSOR_TYPES[type],
          swizzle: SWIZZLES[swizzle],
          l2Promotion: L2_PROMOTIONS[promotion],
          fill: FILLS[fill],
        };
        const isKnown = Object.values(modes).every((mode) => mode !== undefined);
        if (!isKnown || rank < (interleave ? 3 : 1) || rank > MOST_DIMENSIONS) return INVALID_VALUE;
        if (interleave) throw unsupported("an interleaved tensor map");
        const map = {
          ...modes,
          address,
          dims: list(dims, rank, 8),
          strides: list(strides, rank - 1, 8),
          box: list(box, rank, 4),
          elementStrides: list(steps, rank, 4),
        };
        return tensorMapProblem(map) ? INVALID_VALUE : encoded.bytes(encodeTensorMap(map));
      },
    ),
    cuTensorMapReplaceAddress: takes([output, word], (map, address) =>
      address % ADDRESS_ALIGNMENT === 0 ? map.words(address) : INVALID_VALUE,
    ),
  };
}
