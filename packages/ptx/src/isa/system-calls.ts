// The functions that the CUDA driver supplies to kernels.

import { type Lanes, ZERO } from "../lanes/lanes.js";
import type { Decoder } from "../program/decoder.js";
import { joinWords, locate } from "../runtime/faults.js";
import type { HostWarp } from "../runtime/host-warp.js";
import { formatC, readString, type ThreadMemory } from "../runtime/printf.js";
import { refuseAt } from "../syntax/tokens.js";

/** Takes the arguments' words and returns the result's. */
type SystemCall = (op: Decoder, args: readonly Lanes[]) => readonly Lanes[];

interface Caller extends ThreadMemory {
  readonly warp: HostWarp;
  readonly lane: number;
  word(index: number): number;
  pointer(firstWord: number): bigint;
}

function inEachThread(wordCount: number, run: (caller: Caller) => number): SystemCall {
  return (op, args) => {
    if (args.length !== wordCount) op.refuse("the arguments are not those of CUDA's function of this name.");
    const { frameBase, result: within } = op.scope.owner;
    const inLane = (warp: HostWarp, lane: number): void => {
      const stackTop = warp.input(wordCount, lane) + within.variableBytes;
      const byte = (address: bigint): number =>
        warp.machine.bytes[
          locate(warp, { lane, space: "generic", action: "load", address, bytes: 1, alignment: 1, stackTop })
        ];
      const word = (index: number): number => warp.input(index, lane);
      warp.setResult(
        0,
        lane,
        run({ warp, lane, byte, word, pointer: (first) => joinWords(word(first), word(first + 1)) }),
      );
    };
    return op.effect([...args, frameBase], 1, (site) =>
      site.inJavaScript((warp) => warp.forEachLane((lane) => inLane(warp, lane))),
    );
  };
}

const printf = inEachThread(4, (caller) => {
  if (caller.pointer(0) === 0n) return -1;
  const { text, argumentCount } = formatC(caller, caller.pointer(0), caller.pointer(2));
  caller.warp.launch.settings.print(text);
  return argumentCount;
});

const assertionFailed = inEachThread(9, (caller) => {
  const [condition, file, within] = [0, 2, 5].map((first) => readString(caller, caller.pointer(first)));
  return caller.warp.fault(
    caller.lane,
    `fails the assertion \`${condition}\` at ${file}:${caller.word(4)}, in ${within}.`,
  );
});

const malloc = inEachThread(2, ({ warp, pointer }) =>
  warp.kernel.memory.kernelHeap!.take(Number(pointer(0))),
);

const free = inEachThread(2, ({ warp, lane, pointer }) => {
  const address = pointer(0);
  if (address === 0n || warp.kernel.memory.kernelHeap!.give(Number(address))) return 0;
  return warp.fault(
    lane,
    `frees 0x${address.toString(16)}, which malloc did not give, or which has been freed.`,
  );
});

/** The heap lies below 4 GiB, so a pointer's second word is zero. */
function usingHeap(call: SystemCall): SystemCall {
  return (op, args) => {
    op.scope.owner.kernel.usesHeap = true;
    return [...call(op, args), ZERO];
  };
}

/** Compilers leave such calls on paths that report errors, so the kernel runs until a thread makes the call. */
function refusedIfReached(problem: string): SystemCall {
  return (op) => {
    const { line } = op.operation.origin;
    op.effect([], 0, (site) => site.inJavaScript(({ kernel }) => refuseAt(kernel.file, line, problem)));
    return [];
  };
}

const SYSTEM_CALLS = new Map<string, SystemCall>([
  ["vprintf", printf],
  ["__assertfail", assertionFailed],
  ["malloc", usingHeap(malloc)],
  ["free", usingHeap(free)],
]);

/** What stands in for a function that the module only declares. */
export function externalFunction(name: string): SystemCall {
  const [, ofRuntime] = /^(?:(?:__)?cudaCDP2|cuda)([A-Z]\w*)/.exec(name) ?? [];
  const problem = ofRuntime
    ? `It calls cuda${ofRuntime} within a kernel. Launches from a kernel (dynamic parallelism) are not supported, nor is the rest of that runtime.`
    : `${name} is not defined in this module. Put the PTX that defines it in the same file.`;
  return SYSTEM_CALLS.get(name) ?? refusedIfReached(problem);
}
