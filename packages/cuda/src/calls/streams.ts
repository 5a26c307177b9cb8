import { check, ERRORS } from "../runtime/errors.js";
import type { Work } from "../runtime/graph.js";
import type { Runtime } from "../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  event,
  ignored,
  int,
  optionalOutput,
  type Output,
  output,
  stream,
  takes,
  word,
} from "../runtime/signature.js";
import { type EventState, NON_BLOCKING } from "../runtime/streams.js";

const [EVENT_DISABLE_TIMING, EVENT_INTERPROCESS] = [2, 4];
const EVENT_FLAGS = 7;
/** The one flag of a recording or a wait. */
const EXTERNAL = 1;
/** As on an H100. Priorities are kept, but change nothing. */
const [LEAST_PRIORITY, GREATEST_PRIORITY] = [0, -5];
/** It is an answer, and does not become the thread's last error. */
const [NOT_READY] = ERRORS.cudaErrorNotReady;

export function recordingOf({ streams }: Runtime, recorded: EventState): Work {
  return { type: "eventRecord", issue: (within) => void (recorded.mark = streams.mark(within)) };
}

export function waitFor({ driver, streams }: Runtime, awaited: EventState): Work {
  return {
    type: "waitEvent",
    issue: (waiting) =>
      awaited.mark === undefined ? undefined : driver.wait(streams.enter(waiting), awaited.mark),
  };
}

export function streamCalls(runtime: Runtime): Calls {
  const { captures, streams, driver, hostFunctions, waits } = runtime;

  /** Says whether a recording or a wait is to be a node of the graph that is being captured. */
  function isExternal(within: number, flags: number): boolean {
    check((flags & ~EXTERNAL) === 0);
    check(flags === 0 || captures.frontiers.has(within), "cudaErrorIllegalState");
    return flags === EXTERNAL;
  }

  function uncaptured(args: Arguments): number {
    const given = stream(args);
    captures.forbid((each) => each === given);
    return given;
  }

  function create(handle: Output, flags = 0, wanted = 0): void {
    check((flags & ~NON_BLOCKING) === 0);
    const priority = Math.max(GREATEST_PRIORITY, Math.min(LEAST_PRIORITY, wanted));
    handle.words(streams.create({ flags, priority }));
  }

  function createEvent(handle: Output, flags = 0): void {
    check((flags & ~EVENT_FLAGS) === 0);
    check(!(flags & EVENT_INTERPROCESS) || flags & EVENT_DISABLE_TIMING);
    handle.words(streams.createEvent(flags));
  }

  function timeOf({ mark, flags }: EventState): number {
    check(mark !== undefined && !(flags & EVENT_DISABLE_TIMING), "cudaErrorInvalidResourceHandle");
    // On hardware the event may have happened while host code ran, which here takes no time.
    waits.forEvent(mark);
    return driver.secondsOf(mark) * 1000;
  }

  function query(marks: readonly number[]): number | void {
    if (!marks.every((mark) => waits.query(mark))) return NOT_READY;
  }

  function record(recorded: EventState, within: number, flags = 0): void {
    if (isExternal(within, flags) || !captures.record(recorded, within))
      captures.submit(within, recordingOf(runtime, recorded));
  }

  return {
    cudaDeviceSynchronize() {
      captures.forbid(() => true);
      waits.forAll();
    },

    cudaStreamCreate: takes([output], create),
    cudaStreamCreateWithFlags: takes([output, int], create),
    cudaStreamCreateWithPriority: takes([output, int, int], create),
    cudaDeviceGetStreamPriorityRange: takes([optionalOutput, optionalOutput], (least, greatest) => {
      least?.int(LEAST_PRIORITY);
      greatest?.int(GREATEST_PRIORITY);
    }),
    cudaStreamDestroy: takes([stream], (destroyed) => streams.destroy(destroyed)),
    cudaStreamSynchronize: takes([uncaptured], (awaited) => waits.forStream(awaited)),
    cudaStreamQuery: takes([uncaptured], (asked) => query(streams.marksToQuery(asked))),
    cudaStreamGetFlags: takes([stream, output], (asked, flags) => flags.int(streams.settings(asked).flags)),
    cudaStreamGetPriority: takes([stream, output], (asked, priority) =>
      priority.int(streams.settings(asked).priority ?? 0),
    ),
    cudaStreamGetDevice: takes([stream, output], (_, index) => index.int(0)),
    cudaStreamGetId: takes([stream, output], (asked, id) => id.words(asked)),
    cudaStreamSetAttribute: ignored,
    cudaStreamWaitEvent: takes([stream, event, int], (waiting, awaited, flags) => {
      if (isExternal(waiting, flags) || !captures.wait(waiting, awaited))
        captures.submit(waiting, waitFor(runtime, awaited));
    }),
    cudaLaunchHostFunc: takes([stream, word, word], (within, callback, data) => {
      check(callback !== 0);
      captures.submit(within, {
        type: "host",
        issue: (own) => hostFunctions.addFunction(own, callback, data),
      });
    }),
    cudaStreamAddCallback: takes([word, word, word, int], (handle, callback, data, flags) => {
      check(callback !== 0 && flags === 0);
      captures.forbid((each) => each === runtime.stream(handle));
      hostFunctions.addFunction(runtime.stream(handle), callback, handle, 0, data);
    }),

    cudaEventCreate: takes([output], createEvent),
    cudaEventCreateWithFlags: takes([output, int], createEvent),
    cudaEventDestroy: takes([word], (handle) => streams.destroyEvent(handle)),
    cudaEventRecord: takes([event, stream], record),
    cudaEventRecordWithFlags: takes([event, stream, int], record),
    cudaEventSynchronize: takes([event], ({ mark }) =>
      mark === undefined ? undefined : waits.forEvent(mark),
    ),
    cudaEventQuery: takes([event], ({ mark }) => query(mark === undefined ? [] : [mark])),
    cudaEventElapsedTime: takes([output, event, event], (milliseconds, start, end) =>
      milliseconds.float(timeOf(end) - timeOf(start)),
    ),
  };
}
