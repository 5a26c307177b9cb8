// The pieces of WebAssembly's binary format that are not instructions.

export type WasmType = "i32" | "i64" | "f32" | "f64" | "v128";

export const TYPE_CODES: Record<WasmType, number> = {
  i32: 0x7f,
  i64: 0x7e,
  f32: 0x7d,
  f64: 0x7c,
  v128: 0x7b,
};

export class ByteWriter {
  private buffer = new Uint8Array(64);
  length = 0;

  get written(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  clear(): this {
    this.length = 0;
    return this;
  }

  byte(value: number): this {
    if (this.length === this.buffer.length) this.grow(1);
    this.buffer[this.length++] = value;
    return this;
  }

  bytes(values: readonly number[]): this {
    if (this.length + values.length > this.buffer.length) this.grow(values.length);
    for (let i = 0; i < values.length; i++) this.buffer[this.length++] = values[i];
    return this;
  }

  append(block: Uint8Array): this {
    if (this.length + block.length > this.buffer.length) this.grow(block.length);
    this.buffer.set(block, this.length);
    this.length += block.length;
    return this;
  }

  /** Unsigned LEB128. */
  unsigned(value: number): this {
    for (; value >>> 7 !== 0; value >>>= 7) this.byte((value & 0x7f) | 0x80);
    return this.byte(value);
  }

  /** Signed LEB128 of a 32-bit integer. */
  signed(value: number): this {
    for (; value < -64 || value >= 64; value >>= 7) this.byte((value & 0x7f) | 0x80);
    return this.byte(value & 0x7f);
  }

  word(value: number): this {
    return this.byte(value)
      .byte(value >> 8)
      .byte(value >> 16)
      .byte(value >> 24);
  }

  /** Writes again what it wrote from `start` to `end`. */
  repeat(start: number, end: number): this {
    return this.append(this.buffer.subarray(start, end));
  }

  sized(block: Uint8Array): this {
    return this.unsigned(block.length).append(block);
  }

  text(ascii: string): this {
    this.unsigned(ascii.length);
    for (let i = 0; i < ascii.length; i++) this.byte(ascii.charCodeAt(i));
    return this;
  }

  list<T>(items: readonly T[], write: (item: T, to: this) => unknown): this {
    this.unsigned(items.length);
    for (const item of items) write(item, this);
    return this;
  }

  private grow(needed: number): void {
    const larger = new Uint8Array(4 * this.length + needed);
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
