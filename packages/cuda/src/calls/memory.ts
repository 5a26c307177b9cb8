import { roundUp } from "../region.js";
import {
  type Allocation,
  DEVICE_SPACE_END,
  hostAddressOf,
  isPinned,
  kernelAddressOf,
} from "../runtime/address-space.js";
import { check } from "../runtime/errors.js";
import { doesNothing } from "../runtime/graph.js";
import type { Runtime } from "../runtime/runtime.js";
import {
  type Calls,
  device,
  int,
  type Output,
  output,
  stackWords,
  stream,
  takes,
  word,
} from "../runtime/signature.js";

const PITCH_UNIT = 512;
const HOST_ALLOC_MAPPED = 2;
const [HOST_ALLOC_FLAGS, REGISTER_FLAGS] = [7, 15];
const [ATTACH_GLOBAL, ATTACH_HOST] = [1, 2];
const DEFAULT_POOL = 1;
const NO_DEVICE = -2;
/** cudaMemoryType. */
const [UNREGISTERED, HOST, DEVICE, MANAGED] = [0, 1, 2, 3];
const MEMORY_TYPES = {
  device: DEVICE,
  graph: DEVICE,
  managed: MANAGED,
  variable: MANAGED,
  pinned: HOST,
  registered: HOST,
};

export function memoryCalls(runtime: Runtime): Calls {
  const { memory } = runtime;

  function allocate(pointer: Output, bytes: number): void {
    pointer.words(memory.allocate("device", bytes));
  }

  function allocateHost(pointer: Output, bytes: number, flags = 0): void {
    check((flags & ~HOST_ALLOC_FLAGS) === 0);
    pointer.words(memory.allocate("pinned", bytes, flags));
  }

  function allocateInStream(pointer: Output, bytes: number, within: number): void {
    const isCaptured = runtime.captures.take(within, doesNothing("memAlloc"));
    pointer.words(isCaptured ? memory.allocate("graph", bytes) : memory.allocateInStream(bytes, within));
  }

  function startingAt(address: number, ...kinds: Allocation["kind"][]): Allocation {
    const allocation = memory.find(address);
    check(allocation?.address === address && kinds.includes(allocation.kind));
    return allocation;
  }

  function free(address: number, ...kinds: Allocation["kind"][]): void {
    if (address !== 0 && memory.find(address)?.kind !== "graph") memory.free(startingAt(address, ...kinds));
  }

  function describePointer(attributes: Output, address: number): void {
    const allocation = memory.find(address);
    const isVariable = memory.isDeviceAddress(address) && runtime.driver.device.memory.find(address);
    const type = allocation ? MEMORY_TYPES[allocation.kind] : isVariable ? DEVICE : UNREGISTERED;
    const onDevice = type === UNREGISTERED ? 0 : type === HOST ? kernelAddressOf(address) : address;
    const deviceIndex = type === UNREGISTERED ? NO_DEVICE : 0;
    attributes.words(type + deviceIndex * 2 ** 32, onDevice, type === DEVICE ? 0 : hostAddressOf(address));
  }

  return {
    cudaMalloc: takes([output, word], allocate),
    cudaMallocAsync: takes([output, word, stream], allocateInStream),
    cudaMallocFromPoolAsync: takes([output, word, word, stream], (pointer, bytes, _pool, within) =>
      allocateInStream(pointer, bytes, within),
    ),
    cudaMallocPitch: takes([output, output, word, word], (pointer, pitch, width, rows) => {
      allocate(pointer, roundUp(width, PITCH_UNIT) * rows);
      pitch.words(roundUp(width, PITCH_UNIT));
    }),
    cudaMalloc3D: takes([output, stackWords(0, 3)], (pitchedPointer, [width, rows, slices]) => {
      const pitch = roundUp(width, PITCH_UNIT);
      pitchedPointer.words(memory.allocate("device", pitch * rows * slices), pitch, width, rows);
    }),
    cudaMallocManaged: takes([output, word, int], (pointer, bytes, flags) => {
      check(flags === ATTACH_GLOBAL || flags === ATTACH_HOST);
      pointer.words(memory.allocate("managed", bytes));
    }),
    cudaFree: takes([word], (address) => free(address, "device", "managed")),
    cudaFreeAsync: takes([word, stream], (address, within) => {
      check(memory.find(address)?.kind !== "managed", "cudaErrorNotSupported");
      if (memory.find(address)?.kind === "graph") runtime.captures.take(within, doesNothing("memFree"));
      else if (address !== 0) memory.freeInStream(startingAt(address, "device"), within);
    }),

    cudaMallocHost: takes([output, word], allocateHost),
    cudaHostAlloc: takes([output, word, int], allocateHost),
    cudaFreeHost: takes([word], (address) => free(address, "pinned")),
    cudaHostRegister: takes([word, word, int], (address, bytes, flags) => {
      check((flags & ~REGISTER_FLAGS) === 0);
      memory.register(address, bytes, flags);
    }),
    cudaHostUnregister: takes([word], (address) => {
      check(address === 0 || memory.find(address), "cudaErrorHostMemoryNotRegistered");
      memory.free(startingAt(address, "registered"));
    }),
    cudaHostGetDevicePointer: takes([output, word, int], (pointer, address, flags) => {
      const allocation = memory.find(address);
      check(flags === 0 && allocation && isPinned(allocation));
      pointer.words(kernelAddressOf(address));
    }),
    cudaHostGetFlags: takes([output, word], (flags, address) => {
      const allocation = memory.find(address);
      check(allocation && allocation.kind !== "device");
      // With unified addressing all pinned memory is mapped.
      flags.int(allocation.flags | HOST_ALLOC_MAPPED);
    }),

    cudaPointerGetAttributes: takes([output, word], describePointer),
    cudaMemGetInfo: takes([output, output], (freeBytes, total) => {
      freeBytes.words(memory.freeBytes);
      total.words(DEVICE_SPACE_END);
    }),
    cudaDeviceGetDefaultMemPool: takes([output, device], (pool) => pool.words(DEFAULT_POOL)),
    cudaDeviceGetMemPool: takes([output, device], (pool) => pool.words(DEFAULT_POOL)),
  };
}
