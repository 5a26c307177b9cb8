// A graph is pieces of work and the order among them. To launch it is to give them to streams, as a program would have.
import { check } from "./errors.js";
import type { Runtime } from "./runtime.js";
import { NON_BLOCKING } from "./streams.js";

/** In the order of cudaGraphNodeType. We have no semaphores. */
export const NODE_TYPES = [
  "kernel",
  "memcpy",
  "memset",
  "host",
  "graph",
  "empty",
  "waitEvent",
  "eventRecord",
  "signal",
  "semaphore",
  "memAlloc",
  "memFree",
] as const;

export interface Work {
  readonly type: (typeof NODE_TYPES)[number];
  issue(stream: number): void;
}

export interface GraphNode {
  /** A copy of the graph keeps its nodes' handles, by which the program changes an executable one. */
  readonly handle: number;
  readonly after: number[];
  work: Work;
  isEnabled: boolean;
}

export const doesNothing = (type: Work["type"]): Work => ({ type, issue: () => {} });

export class Graph {
  /** By handle, oldest first. */
  readonly nodes = new Map<number, GraphNode>();
  /** Where its branches run. */
  private readonly sideStreams: number[] = [];

  constructor(private readonly runtime: Runtime) {}

  add(work: Work, after: readonly number[]): number {
    check(after.every((each) => this.nodes.has(each)) && new Set(after).size === after.length);
    const handle = this.runtime.newHandle();
    this.nodes.set(handle, { handle, work, after: [...after], isEnabled: true });
    return handle;
  }

  /** @param rename Gives the handle of each node's copy. */
  copy(rename = (handle: number): number => handle): Graph {
    const copy = new Graph(this.runtime);
    for (const node of this.nodes.values())
      copy.nodes.set(rename(node.handle), {
        ...node,
        handle: rename(node.handle),
        after: node.after.map(rename),
      });
    return copy;
  }

  /** Each node after those that it waits for. Undefined if they form a circle. */
  inOrder(): GraphNode[] | undefined {
    const waiting = new Map(Array.from(this.nodes.values(), (node) => [node, node.after.length]));
    const followers = new Map(Array.from(this.nodes.keys(), (handle) => [handle, [] as GraphNode[]]));
    for (const node of this.nodes.values())
      for (const earlier of node.after) followers.get(earlier)!.push(node);
    const order = [...this.nodes.values()].filter(({ after }) => after.length === 0);
    for (const { handle } of order)
      for (const next of followers.get(handle)!)
        if (waiting.set(next, waiting.get(next)! - 1).get(next) === 0) order.push(next);
    return order.length === this.nodes.size ? order : undefined;
  }

  /** A node goes on in the stream of one that it waits for, if that is the stream's last, and otherwise starts a branch. */
  launch(stream: number): void {
    const { driver, streams } = this.runtime;
    const START = 0;
    /** The stream that each node is the last of, and an event after each node. */
    const [tails, marks] = [new Map([[START, stream]]), new Map([[START, streams.mark(stream)]])];
    let branches = 0;
    for (const node of this.inOrder()!) {
      const after = node.after.length > 0 ? node.after : [START];
      const continued = after.find((earlier) => tails.has(earlier));
      const own =
        tails.get(continued!) ??
        (this.sideStreams[branches++] ??= streams.create({ flags: NON_BLOCKING, implicit: true }));
      for (const earlier of after)
        if (earlier !== continued) driver.wait(streams.enter(own), marks.get(earlier)!);
      if (node.isEnabled) node.work.issue(own);
      tails.delete(continued!);
      tails.set(node.handle, own);
      marks.set(node.handle, streams.mark(own));
    }
    for (const [last, own] of tails) if (own !== stream) driver.wait(streams.enter(stream), marks.get(last)!);
  }
}
