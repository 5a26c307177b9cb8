// While a stream is captured, the work that it is given becomes a graph's nodes, and does not run.
import { check, type ErrorName } from "./errors.js";
import type { Graph, Work } from "./graph.js";
import type { Runtime } from "./runtime.js";
import { type EventState, LEGACY_STREAM, NON_BLOCKING } from "./streams.js";

export interface Capture {
  readonly handle: number;
  readonly graph: Graph;
  readonly origin: number;
  isInvalid: boolean;
}

/** A place in a capture: the nodes that the next one will wait for. */
export interface Frontier {
  readonly capture: Capture;
  nodes: number[];
}

export class StreamCaptures {
  /** By stream. */
  readonly frontiers = new Map<number, Frontier>();
  private readonly recorded = new WeakMap<EventState, Frontier>();

  constructor(private readonly runtime: Runtime) {}

  begin(stream: number, handle: number, graph: Graph, nodes: number[]): void {
    check(stream !== LEGACY_STREAM, "cudaErrorStreamCaptureUnsupported");
    check(!this.frontiers.has(stream), "cudaErrorIllegalState");
    this.frontiers.set(stream, { capture: { handle, graph, origin: stream, isInvalid: false }, nodes });
  }

  /** Returns the graph's handle. */
  end(stream: number): number {
    const own = this.frontiers.get(stream);
    check(own, "cudaErrorIllegalState");
    const { capture } = own;
    check(capture.origin === stream, "cudaErrorStreamCaptureUnmatched");
    const members = [...this.frontiers].filter(([, each]) => each.capture === capture);
    for (const [member] of members) this.frontiers.delete(member);
    check(!capture.isInvalid, "cudaErrorStreamCaptureInvalidated");
    const joined = new Set(own.nodes);
    for (const node of joined) capture.graph.nodes.get(node)!.after.forEach((earlier) => joined.add(earlier));
    check(
      members.every(([, { nodes }]) => nodes.every((node) => joined.has(node))),
      "cudaErrorStreamCaptureUnjoined",
    );
    return capture.handle;
  }

  /** Says whether the stream is captured, in which case the work has become a node. */
  take(stream: number, work: Work): boolean {
    if (this.frontiers.size === 0) return false;
    if (stream === LEGACY_STREAM)
      this.forbid(
        (other) => !(this.runtime.streams.settings(other).flags & NON_BLOCKING),
        "cudaErrorStreamCaptureImplicit",
      );
    const frontier = this.frontiers.get(stream);
    if (!frontier) return false;
    check(!frontier.capture.isInvalid, "cudaErrorStreamCaptureInvalidated");
    frontier.nodes = [frontier.capture.graph.add(work, frontier.nodes)];
    return true;
  }

  submit(stream: number, work: Work): void {
    if (!this.take(stream, work)) work.issue(stream);
  }

  /** Says whether the event now stands for a place in a capture. */
  record(event: EventState, stream: number): boolean {
    const frontier = this.frontiers.get(stream);
    if (frontier) this.recorded.set(event, { ...frontier });
    else this.recorded.delete(event);
    return frontier !== undefined;
  }

  /** Says whether the wait belongs to a capture. The stream then joins that, if it has not yet. */
  wait(stream: number, event: EventState): boolean {
    const [own, other] = [this.frontiers.get(stream), this.recorded.get(event)];
    if (!other || this.frontiers.get(other.capture.origin)?.capture !== other.capture) {
      if (event.mark !== undefined) this.forbid((each) => each === stream, "cudaErrorStreamCaptureIsolation");
      return own !== undefined;
    }
    check(!own || own.capture === other.capture, "cudaErrorStreamCaptureMerge");
    this.frontiers.set(stream, {
      capture: other.capture,
      nodes: [...new Set([...(own?.nodes ?? []), ...other.nodes])],
    });
    return true;
  }

  /** Fails, and spoils the capture, if one of these streams is captured. Nothing can wait for work that does not run. */
  forbid(isMeant: (stream: number) => boolean, error: ErrorName = "cudaErrorStreamCaptureUnsupported"): void {
    const spoilt = [...this.frontiers].filter(([stream]) => isMeant(stream));
    for (const [, { capture }] of spoilt) capture.isInvalid = true;
    check(spoilt.length === 0, error);
  }
}
