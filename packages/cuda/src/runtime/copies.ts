// Copies and fills between any two kinds of memory.
import { fillWith, type Region, sizeOf, spanOf } from "../region.js";
import { hostAddressOf } from "./address-space.js";
import { check } from "./errors.js";
import type { Runtime } from "./runtime.js";

/** cudaMemcpyKind. */
export const CopyKind = {
  hostToHost: 0,
  hostToDevice: 1,
  deviceToHost: 2,
  deviceToDevice: 3,
  inferred: 4,
} as const;

interface Place {
  readonly region: Region;
  /** "pageable" is memory that the runtime knows nothing of. */
  readonly side: "device" | "managed" | "pinned" | "pageable";
}

function locate({ memory, mirrors, driver }: Runtime, given: Region): Place {
  const address = hostAddressOf(given.address);
  const region = { ...given, address };
  const isOnDevice = memory.isDeviceAddress(address);
  const allocation = isOnDevice ? driver.device.memory.find(address) : memory.find(address);
  check(address !== 0 && (allocation || !isOnDevice));
  if (!allocation) return { region, side: "pageable" };
  check(address + spanOf(region) <= allocation.address + allocation.bytes);
  return { region, side: !isOnDevice ? "pinned" : mirrors.onDevice(region) ? "managed" : "device" };
}

function isOnHost({ side }: Place): boolean {
  return side === "pinned" || side === "pageable";
}

function readNow({ channel }: Runtime, region: Region): Uint8Array {
  const bytes = Buffer.allocUnsafe(sizeOf(region));
  channel.readRegion(region, bytes);
  return bytes;
}

export interface Order {
  readonly stream: number;
  /** The call returns only when the work is done. */
  readonly waits: boolean;
}

export function copy(
  runtime: Runtime,
  toRegion: Region,
  fromRegion: Region,
  kind: number,
  order: Order,
): void {
  const { channel, driver, streams, waits } = runtime;
  if (sizeOf(toRegion) === 0) return;
  check(kind >= 0 && kind <= CopyKind.inferred, "cudaErrorInvalidMemcpyDirection");
  const [to, from] = [locate(runtime, toRegion), locate(runtime, fromRegion)];
  // As with unified addressing, the pointers decide; but plain host memory cannot pass for the device's.
  check(to.side !== "pageable" || (kind !== CopyKind.hostToDevice && kind !== CopyKind.deviceToDevice));
  check(from.side !== "pageable" || (kind !== CopyKind.deviceToHost && kind !== CopyKind.deviceToDevice));
  const again = (stream: number): void => copy(runtime, toRegion, fromRegion, kind, { stream, waits: false });
  if (runtime.captures.take(order.stream, { type: "memcpy", issue: again })) return;

  const stream = streams.enter(order.stream);
  if (isOnHost(to) && isOnHost(from)) {
    waits.forStream(stream);
    return channel.writeRegion(to.region, readNow(runtime, from.region));
  }
  if (isOnHost(to)) download(runtime, to, from.region, stream);
  else if (isOnHost(from)) upload(runtime, to.region, from, order);
  else driver.copy(to.region, from.region, stream);
  const isWithinGpu = to.side === "device" && from.side === "device";
  if ((order.waits && !isWithinGpu) || to.side === "pageable") waits.forStream(stream);
}

/** Once a kernel has used pinned memory, its mirror is the true copy for as long as the GPU runs. */
function download({ channel, driver, mirrors }: Runtime, to: Place, from: Region, stream: number): void {
  driver.download(
    from,
    { stream, pinned: to.side === "pinned" },
    (bytes) => mirrors.onDevice(to.region) ?? channel.writeRegion(to.region, bytes),
  );
}

function upload(runtime: Runtime, to: Region, from: Place, { stream, waits }: Order): void {
  const { channel, driver, mirrors } = runtime;
  const pinned = from.side === "pinned";
  // The program may reuse pageable memory as soon as the call returns.
  const staged = waits || pinned ? undefined : readNow(runtime, from.region);
  driver.upload(to, { stream, pinned }, (bytes) => {
    const mirrored = pinned && mirrors.onDevice(from.region);
    const source = mirrored ? driver.pack(mirrored) : staged;
    if (source) bytes.set(source);
    else channel.readRegion(from.region, bytes);
  });
}

/** @param size The bytes of `value` that are repeated. */
export function fill(
  runtime: Runtime,
  region: Region,
  value: number,
  { stream, waits }: Order,
  size = 1,
): void {
  if (sizeOf(region) === 0) return;
  const to = locate(runtime, region);
  check(to.side !== "pageable" && region.address % size === 0);
  const again = (within: number): void =>
    fill(runtime, region, value, { stream: within, waits: false }, size);
  if (runtime.captures.take(stream, { type: "memset", issue: again })) return;
  const pattern = { value: (value >>> 0) % 256 ** size, size: size > 1 ? size : undefined };
  const fillOnHost = (): void =>
    runtime.channel.writeRegion(to.region, fillWith(pattern, new Uint8Array(sizeOf(region))));
  if (to.side === "pinned") runtime.hostFunctions.addStep(stream, fillOnHost);
  else runtime.driver.fill(region, pattern, runtime.streams.enter(stream));
  if (waits && to.side !== "device") runtime.waits.forStream(stream);
}
