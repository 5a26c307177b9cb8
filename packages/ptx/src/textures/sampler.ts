// What a fetch gives, by the rules that an H200's texture unit was found to follow.

import { levelOf, rowBytes, type Texture } from "./texture.js";

/** Weights are whole numbers that add up to this. */
const ONE = 256;
/** A normalized coordinate is cut to so many steps. */
const STEPS = 2 ** 21;
const OUTSIDE = -1;
const NO_TEXEL = 0;

const floats = new Float32Array(1);
const floatBits = new Int32Array(floats.buffer);
const bitsOf = (value: number): number => ((floats[0] = value), floatBits[0]);
export const floatOf = (bits: number): number => ((floatBits[0] = bits), floats[0]);

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
const share = (whole: number, weight: number): number => (whole * weight + ONE / 2) >> 8;

function halfValue(bits: number): number {
  const [exponent, mantissa] = [(bits >> 10) & 31, bits & 1023];
  const size =
    exponent === 31
      ? mantissa
        ? NaN
        : Infinity
      : (mantissa + (exponent ? 1024 : 0)) * 2 ** (Math.max(exponent, 1) - 25);
  return bits & 0x8000 ? -size : size;
}

function roundToHalf(value: number): number {
  const unit = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -14) - 10);
  return Number.isFinite(value) ? Math.sign(value) * Math.round(Math.abs(value) / unit) * unit : value;
}

export class Sampler {
  /** The bits of each channel. */
  readonly result = new Int32Array(4);
  /** Added to the place of each texel, by axis. */
  readonly offsets = [0, 0, 0];
  private readonly sums = new Float64Array(4);
  private readonly levels: Texture[];

  /** @param touch Is told the address of each texel that is read. */
  constructor(
    private readonly memory: DataView,
    readonly texture: Texture,
    private readonly touch: (address: number) => void,
  ) {
    this.levels = Array.from({ length: texture.levels }, (_, level) => levelOf(texture, level));
  }

  /** By whole coordinates. There are zeros outside. */
  fetch([x, y, z]: readonly number[]): void {
    const { width, height, depth } = this.texture;
    const isInside = x >>> 0 < width && y >>> 0 < height && z >>> 0 < depth;
    if (isInside) this.copy(this.addressOf(this.texture, x, y, z));
    else this.result.fill(0);
  }

  /**
   * @param axes How many of the coordinates count. If not three, the third is a slice's number.
   * @param detail The level to read.
   */
  sample(place: readonly number[], axes: number, detail: number): void {
    const { texture, levels, sums } = this;
    const level = clamp(
      clamp(detail + texture.levelBias, texture.leastLevel, texture.mostLevel) || 0,
      0,
      levels.length - 1,
    );
    const steps = texture.filtersLevels ? Math.floor(level * ONE) : Math.floor(level + 0.5) * ONE;
    const [first, weight] = [steps >> 8, steps % ONE];
    if (!texture.isFiltered && weight === 0) return this.copy(this.nearest(levels[first], place, axes));
    sums.fill(0);
    this.addLevel(levels[first], place, axes, ONE - weight);
    if (weight > 0) this.addLevel(levels[first + 1], place, axes, weight);
    for (let channel = 0; channel < 4; channel++)
      this.result[channel] = bitsOf(this.rounded(sums[channel] / ONE));
  }

  /** A surface's bytes, to read or to write. */
  bytesAt(address: number, length: number): Uint8Array {
    this.touch(address);
    return new Uint8Array(this.memory.buffer, address, length);
  }

  /** One channel of the four texels that a filter would read. */
  gather(place: readonly number[], channel: number): void {
    const { texture } = this;
    const [x, y] = [0, 1].map((axis) => this.steps(texture, place, axis) >> 8);
    const values = [
      [0, 1],
      [1, 1],
      [1, 0],
      [0, 0],
    ].map(([right, down]) => {
      this.copy(this.texelAt(texture, x + right, y + down, place[2], 2));
      return this.result[channel];
    });
    this.result.set(values);
  }

  private addLevel(level: Texture, place: readonly number[], axes: number, weight: number): void {
    if (!level.isFiltered) return this.add(this.nearest(level, place, axes), weight);
    const [x, y] = [this.steps(level, place, 0), axes > 1 ? this.steps(level, place, 1) : 0];
    const z = axes > 2 ? this.steps(level, place, 2) : place[2] * ONE;
    const far = share(weight, z & 255);
    for (let slice = 0; slice < (far > 0 ? 2 : 1); slice++) {
      const whole = slice === 0 ? weight - far : far;
      const right = share(whole, x & 255);
      const [upperLeft, lowerRight] = [share(whole - right, ONE - (y & 255)), share(right, y & 255)];
      const weights = [upperLeft, right - lowerRight, whole - right - upperLeft, lowerRight];
      for (let corner = 0; corner < 4; corner++)
        if (weights[corner] > 0)
          this.add(
            this.texelAt(level, (x >> 8) + (corner & 1), (y >> 8) + (corner >> 1), (z >> 8) + slice, axes),
            weights[corner],
          );
    }
  }

  /** A coordinate in texels. */
  private scaled(level: Texture, place: readonly number[], axis: number): number {
    const [value, size] = [
      place[axis] || 0,
      axis === 0 ? level.width : axis === 1 ? level.height : level.depth,
    ];
    const repeats = level.isNormalized && (level.modes[axis] === "wrap" || level.modes[axis] === "mirror");
    const texels = level.isNormalized
      ? (Math.floor((repeats ? value % 2 : value) * STEPS) / STEPS) * size
      : value;
    return clamp(texels || 0, -(2 ** 22), 2 ** 22) + this.offsets[axis];
  }

  /** From the centre of the first texel, in 256ths of one. */
  private steps(level: Texture, place: readonly number[], axis: number): number {
    return Math.floor((this.scaled(level, place, axis) - 0.5) * ONE + 0.5);
  }

  private nearest(level: Texture, place: readonly number[], axes: number): number {
    const along = (axis: number): number =>
      axis < axes ? Math.floor(this.scaled(level, place, axis)) : place[axis];
    return this.texelAt(level, along(0), along(1), along(2), axes);
  }

  private texelAt(level: Texture, x: number, y: number, z: number, axes: number): number {
    const column = this.within(x, level.width, 0);
    const row = axes > 1 ? this.within(y, level.height, 1) : 0;
    const slice = axes > 2 ? this.within(z, level.depth, 2) : Math.min(z, level.depth - 1);
    return column === OUTSIDE || row === OUTSIDE || slice === OUTSIDE
      ? NO_TEXEL
      : this.addressOf(level, column, row, slice);
  }

  /** Only normalized coordinates wrap or mirror. */
  private within(index: number, size: number, axis: number): number {
    if (index >= 0 && index < size) return index;
    const mode = this.texture.modes[axis];
    if (mode === "border") return OUTSIDE;
    if (mode === "clamp" || !this.texture.isNormalized) return clamp(index, 0, size - 1);
    const turn = index - 2 * size * Math.floor(index / (2 * size));
    return turn < size ? turn : mode === "wrap" ? turn - size : 2 * size - 1 - turn;
  }

  private addressOf(level: Texture, x: number, y: number, z: number): number {
    const address =
      level.address + (z * level.height + y) * rowBytes(level) + x * level.channels * level.channelBytes;
    this.touch(address);
    return address;
  }

  /** A channel's number as it is stored. */
  private stored(address: number, channel: number): number {
    const { memory } = this;
    const { kind, channelBytes } = this.texture;
    const at = address + channel * channelBytes;
    if (channelBytes === 4) return kind === "float" ? memory.getFloat32(at, true) : memory.getInt32(at, true);
    if (kind === "float") return halfValue(memory.getUint16(at, true));
    if (kind === "signed") return channelBytes === 1 ? memory.getInt8(at) : memory.getInt16(at, true);
    return channelBytes === 1 ? memory.getUint8(at) : memory.getUint16(at, true);
  }

  private valueAt(address: number, channel: number): number {
    const { kind, channelBytes, isScaled, border } = this.texture;
    if (address === NO_TEXEL) return floatOf(border[channel]);
    const number = this.stored(address, channel);
    return isScaled
      ? Math.max(-1, number / (2 ** (8 * channelBytes - Number(kind === "signed")) - 1))
      : number;
  }

  private copy(address: number): void {
    const { kind, channels, channelBytes, isScaled, border } = this.texture;
    this.result.fill(0);
    for (let channel = 0; channel < channels; channel++) {
      if (address === NO_TEXEL) this.result[channel] = border[channel];
      else if (channelBytes === 4) this.result[channel] = this.memory.getInt32(address + 4 * channel, true);
      else
        this.result[channel] =
          isScaled || kind === "float"
            ? bitsOf(this.valueAt(address, channel))
            : this.stored(address, channel);
    }
  }

  private add(address: number, weight: number): void {
    for (let channel = 0; channel < this.texture.channels; channel++)
      this.sums[channel] += weight * this.valueAt(address, channel);
  }

  /** A filter of narrow channels gives 16 bits. */
  private rounded(value: number): number {
    const { kind, channelBytes } = this.texture;
    if (kind === "float") return channelBytes === 2 ? roundToHalf(value) : value;
    const most = kind === "signed" ? 0x7fff : 0xffff;
    return Math.round(value * most) / most;
  }
}

/** The face of a cube that a direction points at, after the two coordinates on it. */
export function onCube(x: number, y: number, z: number): [s: number, t: number, face: number] {
  const most = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  const axis = Math.abs(z) === most ? 2 : Math.abs(y) === most ? 1 : 0;
  const sign = [x, y, z][axis] < 0 ? -1 : 1;
  const [s, t] = [
    [-sign * z, -y],
    [x, sign * z],
    [sign * x, -y],
  ][axis];
  return [(s / most + 1) / 2, (t / most + 1) / 2, 2 * axis + Number(sign < 0)];
}
