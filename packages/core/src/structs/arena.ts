import type { Struct } from "./struct.js";
import { HOST_LINE_BYTES } from "./warm.js";

/** Where an arena gets its room: the memory that kernels run in, so that the timing model can read their outcome. */
export interface ArenaHost {
  readonly memory: WebAssembly.Memory;
  /** Zeroed, and aligned to a line of the host's cache. */
  allocate(bytes: number): number;
  zero(address: number, bytes: number): void;
}

type WasmFunction = (...parameters: never[]) => unknown;

/** What the build makes of a package's compiled methods. */
export type Linker = (arena: Arena) => Record<string, WasmFunction>;

const CHUNK_BYTES = 2 ** 18;
const UNIT_BYTES = 16;
const SLAB_WORDS = 2 ** 12;

/** The records of one simulated GPU, and the compiled code that works on them. */
export class Arena {
  /** It covers all that has been allocated so far. */
  words: Int32Array;
  /** By the number in the first word of their record. The word at address 0 is 0, so that is `undefined`. */
  readonly structs: (Struct | undefined)[] = [undefined];
  readonly table = new WebAssembly.Table({ element: "anyfunc", initial: 0 });

  private next = 0;
  private end = 0;
  /** By size in words, the records that were freed. */
  private readonly spare: number[][] = [];
  /** Where freed structs keep their last values. The garbage collector takes a slab when nobody holds any of them. */
  private slab = new Int32Array(0);
  private slabUsed = 0;
  private readonly linked = new Map<Linker, ReturnType<Linker>>();
  private readonly tabled = new Map<WasmFunction, number>();

  constructor(readonly host: ArenaHost) {
    this.words = new Int32Array(host.memory.buffer);
  }

  /** An array that compiled code can reach. It lasts as long as the arena. */
  ints(length: number): Int32Array {
    const address = this.take(4 * length);
    return new Int32Array(this.words.buffer, address, length);
  }

  /** Sets every element of such an array to 0. Its own `fill` is slow, since the memory is shared. */
  clear(ints: Int32Array): void {
    this.host.zero(ints.byteOffset, ints.byteLength);
  }

  /** Gives a new struct a zeroed record, and returns the index of its first word. */
  place(struct: Struct, size: number): number {
    const reused = this.spare[size]?.pop();
    const at = reused ?? this.take(4 * size) >>> 2;
    if (reused === undefined) this.words[at] = this.structs.length;
    this.structs[this.words[at]] = struct;
    return at;
  }

  /** Takes back a record that compiled code no longer refers to. A policy that holds the struct can still read it. */
  free(struct: Struct): void {
    const { $words: words, $at: at, $size: size } = struct;
    this.detach(struct);
    for (let word = 1; word < size; word++) words[at + word] = 0;
    (this.spare[size] ??= []).push(at);
  }

  /** Lets go of the host's memory. Every struct can still be read, but no compiled method may be called. */
  dispose(): void {
    const numbers: Record<number, number> = { 0: 0 };
    this.structs.forEach((struct, number) => {
      if (struct === undefined || struct.$address === 0) return;
      numbers[struct.$at] = number;
      this.detach(struct);
    });
    this.words = numbers as Int32Array;
  }

  structAt(address: number): Struct | undefined {
    return this.structs[this.words[address >>> 2]];
  }

  link(linker: Linker): ReturnType<Linker> {
    if (!this.linked.has(linker)) this.linked.set(linker, linker(this));
    return this.linked.get(linker)!;
  }

  /** What compiled code knows another module's function as. */
  indexOf(code: WasmFunction): number {
    if (!this.tabled.has(code)) this.tabled.set(code, this.table.grow(1, code));
    return this.tabled.get(code)!;
  }

  private detach(struct: Struct): void {
    const { $words: words, $at: at, $size: size } = struct;
    if (this.slabUsed + size > this.slab.length) {
      this.slab = new Int32Array(Math.max(SLAB_WORDS, size));
      this.slabUsed = 0;
    }
    const { slab, slabUsed } = this;
    for (let word = 0; word < size; word++) slab[slabUsed + word] = words[at + word];
    this.slabUsed += size;
    struct.$words = slab;
    struct.$at = slabUsed;
    struct.$address = 0;
  }

  private take(bytes: number): number {
    const unit = bytes >= HOST_LINE_BYTES ? HOST_LINE_BYTES : UNIT_BYTES;
    let address = Math.ceil(this.next / unit) * unit;
    if (address + bytes >= this.end) {
      const chunkBytes = Math.max(CHUNK_BYTES, bytes);
      address = this.host.allocate(chunkBytes);
      this.end = address + chunkBytes;
      if (this.end > this.words.byteLength) this.words = new Int32Array(this.host.memory.buffer);
    }
    this.next = address + bytes;
    return address;
  }
}
