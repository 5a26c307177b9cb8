// The graphs that a program holds, by handle.
import { check } from "./errors.js";
import { Graph, type GraphNode } from "./graph.js";
import type { Runtime } from "./runtime.js";

export class Graphs {
  readonly built = new Map<number, Graph>();
  readonly executable = new Map<number, Graph>();

  constructor(private readonly runtime: Runtime) {}

  add(graph = new Graph(this.runtime), to = this.built): number {
    const handle = this.runtime.newHandle();
    to.set(handle, graph);
    return handle;
  }

  find(handle: number, among = this.built): Graph {
    const graph = among.get(handle);
    check(graph);
    return graph;
  }

  holderOf(node: number): Graph {
    const graph = [...this.built.values()].find(({ nodes }) => nodes.has(node));
    check(graph);
    return graph;
  }

  node(handle: number, graph = this.holderOf(handle)): GraphNode {
    const node = graph.nodes.get(handle);
    check(node);
    return node;
  }

  reset(): void {
    this.built.clear();
    this.executable.clear();
  }
}
