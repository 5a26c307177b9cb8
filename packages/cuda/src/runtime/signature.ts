// How the arguments of a runtime function lie in the words that the forwarder sends.
import type { Dim3 } from "@warplab/core";
import { type Channel, wordAt, wordBytes } from "../program/channel.js";
import { check } from "./errors.js";
import type { Graph } from "./graph.js";
import { KernelUse } from "./kernel-use.js";
import type { Runtime } from "./runtime.js";
import type { EventState } from "./streams.js";

export class Arguments {
  private offset = -8;

  constructor(
    readonly runtime: Runtime,
    readonly words: Buffer,
  ) {}

  /** The offset of the next word. */
  next(): number {
    return (this.offset += 8);
  }
}

type Decoder<Value> = (args: Arguments) => Value;

/** Returns nothing for cudaSuccess, or the value of a function that returns no error code. */
export type Handler = (args: Arguments) => number | void;
export type Calls = Record<string, Handler>;

export function takes<const Values extends unknown[]>(
  decoders: { [Index in keyof Values]: Decoder<Values[Index]> },
  handle: NoInfer<(...values: Values) => number | void>,
): Handler {
  return (args) => handle(...(decoders.map((decode) => decode(args)) as Values));
}

/** Where a function leaves a result. */
export class Output {
  constructor(
    private readonly channel: Channel,
    private readonly address: number,
  ) {}

  bytes(bytes: Uint8Array): void {
    this.channel.write(this.address, bytes);
  }

  int(value: number): void {
    this.bytes(new Uint8Array(Int32Array.of(value).buffer));
  }

  float(value: number): void {
    this.bytes(new Uint8Array(Float32Array.of(value).buffer));
  }

  words(...values: number[]): void {
    this.bytes(wordBytes(...values));
  }
}

export function dim3At(bytes: Buffer, offset: number): Dim3 {
  return [bytes.readUInt32LE(offset), bytes.readUInt32LE(offset + 4), bytes.readUInt32LE(offset + 8)];
}

/** A pointer, a handle or a `size_t`. */
export const word: Decoder<number> = (args) => wordAt(args.words, args.next());
export const int: Decoder<number> = (args) => args.words.readInt32LE(args.next());
export const dim3: Decoder<Dim3> = (args) => {
  args.next();
  return dim3At(args.words, args.next() - 8);
};
export const text: Decoder<string> = (args) => {
  const address = word(args);
  check(address !== 0);
  return args.runtime.channel.readString(address);
};
export const graph: Decoder<Graph> = (args) => args.runtime.graphs.find(word(args));
export const executableGraph: Decoder<Graph> = (args) =>
  args.runtime.graphs.find(word(args), args.runtime.graphs.executable);
export const event: Decoder<EventState> = (args) => args.runtime.streams.event(word(args));
export const stream: Decoder<number> = (args) => args.runtime.stream(word(args));
export const kernel: Decoder<KernelUse> = (args) =>
  new KernelUse(args.runtime, args.runtime.modules.kernel(word(args)));
/** For a function without a stream argument. It takes no word. */
export const defaultStream: Decoder<number> = (args) => args.runtime.stream(0);

export const optionalOutput: Decoder<Output | undefined> = (args) => {
  const address = word(args);
  return address === 0 ? undefined : new Output(args.runtime.channel, address);
};

export const output: Decoder<Output> = (args) => {
  const found = optionalOutput(args);
  check(found);
  return found;
};

/** There is one device. */
export const device: Decoder<void> = (args) => check(int(args) === 0, "cudaErrorInvalidDevice");

/** A struct that is passed by its address. */
export function struct(bytes: number): Decoder<Buffer> {
  return (args) => {
    const address = word(args);
    check(address !== 0);
    return args.runtime.channel.read(address, bytes);
  };
}

const REGISTER_WORDS = 6;

/** A struct of more than 16 bytes that is passed by value goes on the stack, and takes no register. */
export function stackWords(first: number, count: number): Decoder<number[]> {
  return ({ words }) =>
    Array.from({ length: count }, (_, index) => wordAt(words, 8 * (REGISTER_WORDS + first + index)));
}

/** A hint that changes no result, and that the simulated GPU has no use for. */
export const ignored: Handler = () => {};
