// A texture or a surface is described by 128 bytes of device memory, and its handle is their address.

export const TEXTURE_BYTES = 128;
/** In the orders of CUDA's own enumerations. */
export const ADDRESS_MODES = ["wrap", "clamp", "mirror", "border"] as const;
export const CHANNEL_KINDS = ["signed", "unsigned", "float"] as const;

/** Texels lie row by row, then slice by slice, then level by level. */
export interface Texture {
  readonly address: number;
  readonly width: number;
  readonly height: number;
  /** Slices, layers, or the faces of cubes. */
  readonly depth: number;
  /** The bytes from one row to the next, or 0 if they have no gaps. */
  readonly pitch: number;
  readonly levels: number;
  /** Its levels get fewer slices too. */
  readonly isVolume: boolean;
  readonly kind: (typeof CHANNEL_KINDS)[number];
  readonly channels: number;
  readonly channelBytes: number;
  /** Integers are read as floats from 0, or from -1, to 1. */
  readonly isScaled: boolean;
  /** Coordinates run from 0 to 1. */
  readonly isNormalized: boolean;
  readonly isFiltered: boolean;
  readonly filtersLevels: boolean;
  readonly modes: readonly (typeof ADDRESS_MODES)[number][];
  /** The bits of each channel. */
  readonly border: readonly number[];
  readonly levelBias: number;
  readonly leastLevel: number;
  readonly mostLevel: number;
}

export type Texels = Pick<
  Texture,
  "address" | "width" | "height" | "depth" | "pitch" | "isVolume" | "channels" | "channelBytes"
>;

const MARK = 0x54455831;
const WHOLE = ["address", "width", "height", "depth", "pitch", "levels", "channels", "channelBytes"] as const;
const FLAGS = ["isVolume", "isScaled", "isNormalized", "isFiltered", "filtersLevels"] as const;
const FRACTIONS = ["levelBias", "leastLevel", "mostLevel"] as const;
/** The bits of a level below its point. */
const LEVEL_UNIT = 256;

export function encodeTexture(texture: Texture): Uint8Array {
  const words = new Int32Array(TEXTURE_BYTES / 4);
  words.set([
    MARK,
    ...[...WHOLE, ...FLAGS].map((key) => Number(texture[key])),
    ...FRACTIONS.map((key) => Math.max(-64, Math.min(64, texture[key])) * LEVEL_UNIT),
    CHANNEL_KINDS.indexOf(texture.kind),
    ...texture.modes.map((mode) => ADDRESS_MODES.indexOf(mode)),
    ...texture.border,
  ]);
  return new Uint8Array(words.buffer);
}

/** Undefined if the words describe none. */
export function decodeTexture(words: Int32Array): Texture | undefined {
  let at = 0;
  const next = (): number => words[at++];
  if (next() !== MARK) return undefined;
  return {
    ...Object.fromEntries(WHOLE.map((key) => [key, next() >>> 0])),
    ...Object.fromEntries(FLAGS.map((key) => [key, next() !== 0])),
    ...Object.fromEntries(FRACTIONS.map((key) => [key, next() / LEVEL_UNIT])),
    kind: CHANNEL_KINDS[next()],
    modes: [0, 1, 2].map(() => ADDRESS_MODES[next()]),
    border: [0, 1, 2, 3].map(next),
  } as unknown as Texture;
}

export function rowBytes({ pitch, width, channels, channelBytes }: Texels): number {
  return pitch || width * channels * channelBytes;
}

/** Level `levels` starts where the whole of them end. */
export function levelOf<Kind extends Texels>(texels: Kind, level: number): Kind {
  if (level === 0) return texels;
  const { address, width, height, depth, isVolume } = texels;
  const half = (size: number): number => Math.max(1, size >> 1);
  const next = {
    address: address + rowBytes(texels) * height * depth,
    width: half(width),
    height: half(height),
  };
  return levelOf({ ...texels, ...next, depth: isVolume ? half(depth) : depth }, level - 1);
}
