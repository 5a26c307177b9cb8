// Finds the PTX to run in what a program gives the runtime or the driver.
import { InputError } from "@warplab/core";
import { type Channel, wordAt } from "../program/channel.js";
import { ptxToRun } from "./choice.js";
import { FAT_HEADER_BYTES, type Image, imagesIn, imagesLength, isFatBinary } from "./fat-binary.js";
import { linkPtx } from "./link.js";

/** `__fatBinC_Wrapper_t`. In its linked version, `units` lists the fat binaries that -rdc put together. */
const Wrapper = { version: 4, data: 8, units: 16, bytes: 24 } as const;
const LINKED_VERSION = 2;
/** How machine code starts, and an archive of it. */
const MACHINE_CODE = ["\x7fELF", "!<ar"];

export interface Code {
  readonly ptx: string;
  /** For ptxas. */
  readonly options: string;
  /** As in `sm_75`. */
  readonly architecture: number;
}

export function fatBinariesAt(channel: Channel, wrapper: number): number[] {
  const fields = channel.read(wrapper, Wrapper.bytes);
  if (fields.readInt32LE(Wrapper.version) !== LINKED_VERSION) return [wordAt(fields, Wrapper.data)];
  const units: number[] = [];
  for (let at = wordAt(fields, Wrapper.units), unit; (unit = wordAt(channel.read(at, 8), 0)); at += 8)
    units.push(unit);
  return units;
}

/** Undefined if none is there. */
export function readFatBinary(channel: Channel, address: number): Buffer | undefined {
  if (!isFatBinary(channel.read(address, 4))) return undefined;
  return channel.read(address, FAT_HEADER_BYTES + imagesLength(channel.read(address, FAT_HEADER_BYTES)));
}

function imagesOf(fatBinary: Buffer): Image[] {
  return imagesIn(fatBinary.subarray(FAT_HEADER_BYTES, FAT_HEADER_BYTES + imagesLength(fatBinary)));
}

/** The part of libcudadevrt that serves launches from a kernel. It is left out, so that they are refused by name. */
export function isDeviceRuntime(fatBinary: Buffer): boolean {
  return imagesOf(fatBinary).some(({ isPtx, text }) => isPtx && text().includes(" cnpSetLastError"));
}

/** @param bytes A fat binary, or PTX. */
export function codeIn(bytes: Buffer, computeCapability: number, program: string): Code {
  if (isFatBinary(bytes)) {
    const { text, options, architecture } = ptxToRun(imagesOf(bytes), computeCapability, program);
    return { ptx: text(), options: options.trim(), architecture };
  }
  if (MACHINE_CODE.includes(bytes.toString("latin1", 0, 4)))
    throw new InputError(
      `${program} loads machine code, and the simulator runs only PTX. Give it the PTX, or a fat binary that holds that.`,
    );
  const [ptx] = bytes.toString().split("\0", 1);
  return { ptx, options: "", architecture: Number(/^\s*\.target\s+sm_(\d+)/m.exec(ptx)?.[1] ?? 0) };
}

export function joinCode(units: readonly Code[]): Code {
  return { ...units[0], ptx: linkPtx(units.map(({ ptx }) => ptx)) };
}
