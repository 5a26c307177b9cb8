// The driver's launches, and its questions about a kernel.
import { type Dim3, WARP_SIZE } from "@warplab/core/internal";
import { wordAt } from "../../program/channel.js";
import { check } from "../../runtime/errors.js";
import type { KernelUse } from "../../runtime/kernel-use.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  type Handler,
  int,
  kernel,
  output,
  takes,
  word,
} from "../../runtime/signature.js";
import { attributesOf } from "../kernels.js";
import { type Configuration, launchConfig } from "../launch-config.js";
import { launch, readArguments } from "../launches.js";

const [END, BUFFER_POINTER, BUFFER_SIZE] = [0, 1, 2];

const unsigned = (args: Arguments): number => int(args) >>> 0;
const three = (args: Arguments): Dim3 => [unsigned(args), unsigned(args), unsigned(args)];

export function functionCalls(runtime: Runtime): Calls {
  const { channel } = runtime;
  const wordOf = (address: number): number => wordAt(channel.read(address, 8), 0);

  /** `extra` lists keys and values, which name one buffer with all the arguments. */
  function unpack({ code: { parameters } }: KernelUse, extra: number): Buffer[] {
    const values = new Map<number, number>();
    for (let at = extra, key; (key = wordOf(at)) !== END; at += 16) values.set(key, wordOf(at + 8));
    check(values.has(BUFFER_POINTER) && values.has(BUFFER_SIZE));
    const all = channel.read(values.get(BUFFER_POINTER)!, wordOf(values.get(BUFFER_SIZE)!));
    check(
      parameters.every(({ offset, bytes }) => offset + bytes <= all.length),
      "cudaErrorLaunchOutOfResources",
    );
    return parameters.map(({ offset, bytes }) => all.subarray(offset, offset + bytes));
  }

  function launchWith(config: Configuration, launched: KernelUse, pointers: number, extra: number): void {
    check(pointers === 0 || extra === 0);
    launch(
      runtime,
      config,
      launched,
      extra === 0 ? readArguments(runtime, launched, pointers) : unpack(launched, extra),
    );
  }

  const launchKernel = (isCooperative: boolean): Handler =>
    takes(
      [kernel, three, three, unsigned, word, word, word],
      (launched, grid, block, sharedBytes, streamHandle, pointers, extra) =>
        launchWith(
          { grid, block, sharedBytes, streamHandle, isCooperative },
          launched,
          pointers,
          isCooperative ? 0 : extra,
        ),
    );

  /** The largest block that keeps the most threads on an SM, and the blocks of that size that fill the GPU. */
  const suggestBlock = takes(
    [output, output, kernel, word, word, int],
    (grid, block, used, sharedFor, sharedBytes, limit) => {
      const most = Math.min(limit || Infinity, used.mostThreads);
      let best = { threads: 0, blocks: 0 };
      for (let warps = Math.ceil(most / WARP_SIZE); warps > 0; warps--) {
        const threads = Math.min(most, warps * WARP_SIZE);
        const blocks = used.blocksPerSm(
          threads,
          sharedFor === 0 ? sharedBytes : channel.call(sharedFor, threads),
        );
        if (blocks * threads > best.blocks * best.threads) best = { threads, blocks };
      }
      grid.int(best.blocks * used.gpu.sms);
      block.int(best.threads);
    },
  );
  const getAttribute = takes([output, int, kernel], (value, attribute, used) => {
    const values = Object.values(attributesOf(used));
    check(attribute in values);
    value.int(values[attribute]);
  });

  return {
    cuLaunchKernel: launchKernel(false),
    cuLaunchCooperativeKernel: launchKernel(true),
    cuLaunchKernelEx: takes([launchConfig, kernel, word, word], launchWith),
    cuFuncGetAttribute: getAttribute,
    cuKernelGetAttribute: getAttribute,
    cuOccupancyMaxPotentialBlockSize: suggestBlock,
    cuOccupancyMaxPotentialBlockSizeWithFlags: suggestBlock,
  };
}
