// Advice on where memory should lie. It changes nothing here, but bad arguments get their errors.
import { check } from "../runtime/errors.js";
import type { Range } from "../runtime/ranges.js";
import type { Runtime } from "../runtime/runtime.js";
import { type Arguments, type Calls, ignored, int, stream, takes, word } from "../runtime/signature.js";
import { LEGACY_STREAM } from "../runtime/streams.js";

const ON_DEVICE = 1;
const [ATTACH_GLOBAL, ATTACH_HOST, ATTACH_SINGLE] = [1, 2, 4];
const [FIRST_ADVICE, LAST_ADVICE] = [1, 6];
/** Setting a preferred location, and setting or clearing an accessor. */
const ADVICE_WITH_LOCATION = [3, 5, 6];

export function hintCalls(runtime: Runtime): Calls {
  /** Whether it names a device that is not there. CUDA 13 takes a `cudaMemLocation`, where 12 took a number. */
  function isAbsent(args: Arguments): boolean {
    const at = args.next();
    const first = args.words.readInt32LE(at);
    return runtime.isRevised ? first === ON_DEVICE && args.words.readInt32LE(at + 4) !== 0 : first > 0;
  }

  const flags = (args: Arguments): number => (runtime.isRevised ? int(args) : 0);

  function checkManaged(address: number, bytes: number): Range {
    const found = runtime.memory.find(address);
    check(found?.kind === "managed" || found?.kind === "variable");
    check(bytes > 0 && address + bytes <= found.address + found.bytes);
    return found;
  }

  return {
    cudaMemPrefetchAsync: takes([word, word, isAbsent, flags, stream], (address, bytes, absent, given) => {
      check(!absent, "cudaErrorInvalidDevice");
      check(given === 0);
      checkManaged(address, bytes);
    }),
    cudaMemAdvise: takes([word, word, int, isAbsent], (address, bytes, advice, absent) => {
      check(advice >= FIRST_ADVICE && advice <= LAST_ADVICE);
      check(!absent || !ADVICE_WITH_LOCATION.includes(advice));
      checkManaged(address, bytes);
    }),
    cudaStreamAttachMemAsync: takes([stream, word, word, int], (within, address, bytes, given) => {
      check(
        given === ATTACH_GLOBAL ||
          given === ATTACH_HOST ||
          (given === ATTACH_SINGLE && within !== LEGACY_STREAM),
      );
      const whole = checkManaged(address, 1);
      check(address === whole.address && (bytes === 0 || bytes === whole.bytes));
    }),
    cudaMemPoolSetAttribute: ignored,
    cudaMemPoolTrimTo: ignored,
  };
}
