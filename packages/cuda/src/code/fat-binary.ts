// A fat binary is a header and a list of images, each of them PTX or machine code for one architecture.
import { InputError } from "@warplab/core";
import { decompress as decompressZstd } from "fzstd";
import lz4 from "lz4js";
import { wordAt } from "../program/channel.js";

const MAGIC = 0xba55ed50;
export const FAT_HEADER_BYTES = 16;
const [PTX_KIND, MACHINE_CODE_KIND] = [1, 2];
const [LZ4_FLAG, ZSTD_FLAG] = [0x2000, 0x8000];
const [SPECIFIC_FLAG, FAMILY_FLAG] = [0x100000, 0x200000];
/** Machine code is an ELF file. Up to this version of its ABI, a byte of its flags names the PTX's architecture. */
const Elf = { abiVersion: 8, lastOldAbi: 7, oldSource: 50 } as const;
/** Later a note does. This is its type and owner, which a version and the architecture follow. */
const SOURCE_NOTE = Buffer.from("\xe8\x03\0\0NVIDIA Corp\0", "latin1");

/** Offsets in an image's header. */
const Header = {
  kind: 0,
  headerBytes: 4,
  paddedBytes: 8,
  compressedBytes: 16,
  options: 20,
  architecture: 28,
  flags: 40,
  plainBytes: 56,
} as const;

export interface Image {
  readonly isPtx: boolean;
  /** As in `sm_75`. */
  readonly architecture: number;
  /** As in `sm_90a` and `sm_100f`. */
  readonly suffix: "" | "a" | "f";
  /** What nvcc passed to ptxas, such as `-maxrregcount=32`. */
  readonly options: string;
  text(): string;
  /** Of machine code, the architecture of the PTX that it was made from. */
  sourceArchitecture(): number;
}

export function isFatBinary(bytes: Buffer): boolean {
  return bytes.length >= 4 && bytes.readUInt32LE(0) === MAGIC;
}

/** The length of the images that follow a header. */
export function imagesLength(header: Buffer): number {
  return wordAt(header, 8);
}

function contentsOf(image: Buffer): Buffer {
  const flags = image.readUInt32LE(Header.flags);
  let bytes: Uint8Array = image.subarray(image.readUInt32LE(Header.headerBytes));
  if (flags & (LZ4_FLAG | ZSTD_FLAG)) {
    const compressed = bytes.subarray(0, image.readUInt32LE(Header.compressedBytes));
    bytes = new Uint8Array(wordAt(image, Header.plainBytes));
    if (flags & ZSTD_FLAG) bytes = decompressZstd(compressed);
    else lz4.decompressBlock(compressed, bytes, 0, compressed.length, 0);
  }
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function sourceArchitectureOf(elf: Buffer): number | undefined {
  if (elf[Elf.abiVersion] <= Elf.lastOldAbi) return elf[Elf.oldSource];
  const note = elf.indexOf(SOURCE_NOTE);
  return note < 0 ? undefined : elf.readUInt16LE(note + SOURCE_NOTE.length + 2);
}

function optionsOf(image: Buffer): string {
  const place = image.readUInt32LE(Header.options);
  if (place === 0) return "";
  const start = image.readUInt32LE(place);
  return image.toString("utf8", start, start + image.readUInt32LE(place + 4));
}

export function imagesIn(images: Buffer): Image[] {
  const found: Image[] = [];
  for (let rest = images; rest.length > 0;) {
    const image = rest.subarray(0, rest.readUInt32LE(Header.headerBytes) + wordAt(rest, Header.paddedBytes));
    if (image.length === 0) throw new InputError("The program's device code is damaged. Build it again.");
    rest = rest.subarray(image.length);
    const [kind, flags] = [image.readUInt16LE(Header.kind), image.readUInt32LE(Header.flags)];
    if (kind !== PTX_KIND && kind !== MACHINE_CODE_KIND) continue;
    const architecture = image.readUInt32LE(Header.architecture);
    found.push({
      isPtx: kind === PTX_KIND,
      architecture,
      suffix: flags & SPECIFIC_FLAG ? "a" : flags & FAMILY_FLAG ? "f" : "",
      options: kind === PTX_KIND ? optionsOf(image) : "",
      text: () => contentsOf(image).toString().split("\0", 1)[0],
      sourceArchitecture: () => sourceArchitectureOf(contentsOf(image)) ?? architecture,
    });
  }
  return found;
}
