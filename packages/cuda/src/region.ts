/** Rows of `width` bytes that start `pitch` apart. A plain range of bytes is one row. */
export interface Region {
  readonly address: number;
  readonly width: number;
  readonly rows: number;
  readonly pitch: number;
}

export function range(address: number, bytes: number): Region {
  return { address, width: bytes, rows: 1, pitch: bytes };
}

/** Rows without gaps become one, which moves in one piece. */
export function pitched(address: number, width: number, rows: number, pitch: number): Region {
  return pitch === width ? range(address, width * rows) : { address, width, rows, pitch };
}

/** Its bytes, without the gaps. */
export function sizeOf(region: Region): number {
  return region.width * region.rows;
}

/** From its first byte to its last, with the gaps. */
export function spanOf(region: Region): number {
  return (region.rows - 1) * region.pitch + region.width;
}

export function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit) * unit;
}

/** A value of so many bytes, by default one. */
export interface Pattern {
  readonly value: number;
  readonly size?: number;
}

export function fillWith({ value, size = 1 }: Pattern, bytes: Uint8Array): Uint8Array {
  const pattern = new Uint8Array(Uint32Array.of(value).buffer, 0, size);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).fill(pattern);
}
