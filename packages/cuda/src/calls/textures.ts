// Arrays, textures and surfaces, for the runtime and for the driver.
import { ADDRESS_MODES, CHANNEL_KINDS } from "@warplab/device";
import { wordAt } from "../program/channel.js";
import { check } from "../runtime/errors.js";
import { type Runtime, unsupported } from "../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  type Handler,
  int,
  optionalOutput,
  output,
  stackWords,
  struct,
  takes,
  word,
} from "../runtime/signature.js";
import {
  type CudaArray,
  type Format,
  type Image,
  PLAIN_SAMPLING,
  type Sampling,
} from "../runtime/textures.js";
import { wordsAt } from "./copies.js";

const [ARRAY, MIPMAPPED, LINEAR] = [0, 1, 2];
const CHANNELS_BYTES = 20;
/** The driver's flags of a texture. */
const Flag = { integers: 1, normalized: 2, sRgb: 0x10, seamless: 0x40 } as const;
const DRIVER_FORMATS: Record<number, Omit<Format, "channels">> = {
  1: { kind: "unsigned", channelBytes: 1 },
  2: { kind: "unsigned", channelBytes: 2 },
  3: { kind: "unsigned", channelBytes: 4 },
  8: { kind: "signed", channelBytes: 1 },
  9: { kind: "signed", channelBytes: 2 },
  10: { kind: "signed", channelBytes: 4 },
  16: { kind: "float", channelBytes: 2 },
  32: { kind: "float", channelBytes: 4 },
};
const OTHER_FORMAT = "a packed or compressed format of texels";

const intsAt = (bytes: Buffer, offset: number, count: number): number[] =>
  Array.from({ length: count }, (_, at) => bytes.readInt32LE(offset + 4 * at));
const intBytes = (...values: number[]): Uint8Array => new Uint8Array(Int32Array.from(values).buffer);

/** From a cudaChannelFormatDesc. */
function formatAt(bytes: Buffer, offset = 0): Format {
  const [bits, y, z, w, number] = intsAt(bytes, offset, 5);
  const [kind, channels] = [CHANNEL_KINDS[number], [bits, y, z, w].filter((each) => each > 0).length];
  if (number > CHANNEL_KINDS.length) throw unsupported(OTHER_FORMAT);
  const isEven = [bits, y, z, w].every((each, at) => each === (at < channels ? bits : 0));
  check(
    kind && isEven && channels !== 3 && [kind === "float" ? 16 : 8, 16, 32].includes(bits),
    "cudaErrorInvalidChannelDescriptor",
  );
  return { kind, channels, channelBytes: bits / 8 };
}

function driverFormatAt(bytes: Buffer, offset: number): Format {
  const [number, channels] = intsAt(bytes, offset, 2);
  if (!(number in DRIVER_FORMATS)) throw unsupported(OTHER_FORMAT);
  check([1, 2, 4].includes(channels));
  return { ...DRIVER_FORMATS[number], channels };
}

function describeFormat({ kind, channels, channelBytes }: Format): Uint8Array {
  return intBytes(
    ...[0, 1, 2, 3].map((at) => (at < channels ? 8 * channelBytes : 0)),
    CHANNEL_KINDS.indexOf(kind),
  );
}

/** The two structs agree on their start, and have these parts at other places. */
function samplingOf(fields: Buffer, border: number, levels: number, flags: number): Sampling {
  if (flags & (Flag.sRgb | Flag.seamless)) throw unsupported("an sRGB texture or a seamless cubemap");
  const [levelBias, leastLevel, mostLevel] = [4, 8, 12].map((at) => fields.readFloatLE(levels + at));
  const modes = intsAt(fields, 0, 3).map((mode) => ADDRESS_MODES[mode]);
  check(modes.every(Boolean));
  return {
    modes,
    isFiltered: fields.readInt32LE(12) !== 0,
    isScaled: !(flags & Flag.integers),
    isNormalized: (flags & Flag.normalized) !== 0,
    filtersLevels: fields.readInt32LE(levels) !== 0,
    border: intsAt(fields, border, 4),
    levelBias,
    leastLevel,
    mostLevel,
  };
}

function sampling(args: Arguments): Sampling {
  const fields = struct(72)(args);
  const isSet = (offset: number): number => Number(fields.readInt32LE(offset) !== 0);
  return samplingOf(
    fields,
    24,
    48,
    (1 - isSet(16)) * Flag.integers +
      isSet(20) * Flag.sRgb +
      isSet(40) * Flag.normalized +
      isSet(68) * Flag.seamless,
  );
}

function driverSampling(args: Arguments): Sampling {
  const fields = struct(56)(args);
  return samplingOf(fields, 40, 24, fields.readInt32LE(16));
}

function noView(args: Arguments): void {
  if (word(args) !== 0) throw unsupported("a view of a texture's resource");
}

function imageOf(args: Arguments, isDriver: boolean): Image {
  const fields = struct(64)(args);
  const [type, address] = [fields.readInt32LE(0), wordAt(fields, 8)];
  if (type === ARRAY || type === MIPMAPPED) return args.runtime.textures.array(address);
  const format = (isDriver ? driverFormatAt : formatAt)(fields, 16);
  const [size, height, pitch] = wordsAt(fields, isDriver ? 24 : 40, 3);
  const shape =
    type === LINEAR
      ? { width: Math.floor(size / format.channels / format.channelBytes), height: 1, pitch: 0 }
      : { width: size, height, pitch };
  check(args.runtime.memory.isDeviceAddress(address));
  return { ...format, ...shape, address, depth: 1, levels: 1, isVolume: false };
}

const array = (args: Arguments): CudaArray => args.runtime.textures.array(word(args));

export function textureCalls({ channel, textures }: Runtime): Calls {
  const format = (args: Arguments): Format => formatAt(struct(CHANNELS_BYTES)(args));
  const image = (args: Arguments): Image => imageOf(args, false);
  const destroy = takes([word], (handle) => textures.destroyObject(handle));
  const free = takes([word], (handle) => textures.freeArray(handle));
  return {
    // A struct of this size is returned through a hidden first argument.
    cudaCreateChannelDesc: takes([word, int, int, int, int, int], (address, ...fields) => {
      channel.write(address, intBytes(...fields));
      return address;
    }),
    cudaMallocArray: takes([output, format, word, word, int], (made, given, width, height, flags) =>
      made.words(textures.addArray(given, [width, height, 0], flags)),
    ),
    cudaMalloc3DArray: takes([output, format, stackWords(0, 3), int], (made, given, extent, flags) =>
      made.words(textures.addArray(given, extent, flags)),
    ),
    cudaMallocMipmappedArray: takes(
      [output, format, stackWords(0, 3), int, int],
      (made, given, extent, levels, flags) => made.words(textures.addArray(given, extent, flags, levels)),
    ),
    cudaGetMipmappedArrayLevel: takes([output, array, int], (found, whole, level) =>
      found.words(textures.level(whole, level)),
    ),
    cudaGetChannelDesc: takes([output, array], (found, asked) => found.bytes(describeFormat(asked))),
    cudaArrayGetInfo: takes(
      [optionalOutput, optionalOutput, optionalOutput, array],
      (channels, extent, flags, asked) => {
        channels?.bytes(describeFormat(asked));
        extent?.words(...asked.extent);
        flags?.int(asked.flags);
      },
    ),
    cudaFreeArray: free,
    cudaFreeMipmappedArray: free,
    cudaCreateTextureObject: takes([output, image, sampling, noView], (made, texels, given) =>
      made.words(textures.addObject(texels, given)),
    ),
    cudaCreateSurfaceObject: takes([output, image], (made, texels) =>
      made.words(textures.addObject(texels, PLAIN_SAMPLING)),
    ),
    cudaDestroyTextureObject: destroy,
    cudaDestroySurfaceObject: destroy,
  };
}

export function driverTextureCalls({ textures }: Runtime): Calls {
  const image = (args: Arguments): Image => imageOf(args, true);
  const createArray = (axes: number): Handler =>
    takes([output, struct(axes === 2 ? 24 : 40)], (made, fields) => {
      const extent = [...wordsAt(fields, 0, axes), 0].slice(0, 3);
      made.words(
        textures.addArray(driverFormatAt(fields, 8 * axes), extent, axes === 2 ? 0 : fields.readInt32LE(32)),
      );
    });
  return {
    cuArrayCreate: createArray(2),
    cuArray3DCreate: createArray(3),
    // The driver reads integers of 32 bits as they are, whatever the flags say.
    cuTexObjectCreate: takes([output, image, driverSampling, noView], (made, texels, given) =>
      made.words(
        textures.addObject(texels, { ...given, isScaled: given.isScaled && texels.channelBytes < 4 }),
      ),
    ),
    cuSurfObjectCreate: takes([output, image], (made, texels) =>
      made.words(textures.addObject(texels, PLAIN_SAMPLING)),
    ),
  };
}
