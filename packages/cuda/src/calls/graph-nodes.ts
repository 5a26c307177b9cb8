// Each kind of node is described in the same way when it is added, changed, and changed in an executable graph.
import { wordAt, wordBytes } from "../program/channel.js";
import { pitched, range } from "../region.js";
import { copy, fill } from "../runtime/copies.js";
import { check } from "../runtime/errors.js";
import { doesNothing, type Graph, NODE_TYPES, type Work } from "../runtime/graph.js";
import { KernelUse } from "../runtime/kernel-use.js";
import { type Runtime, unsupported } from "../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  dim3At,
  event,
  executableGraph,
  graph,
  int,
  output,
  takes,
  word,
} from "../runtime/signature.js";
import { copy3D, Copy3D, wordsAt } from "./copies.js";
import { nodesWithEdges } from "./graphs.js";
import { prepareLaunch, readArguments } from "./launches.js";
import { recordingOf, waitFor } from "./streams.js";

/** Where a cudaGraphNodeParams has the parameters of its type. Those of a copy start with 16 bytes more. */
const UNION = 16;
/** In a cudaMemAllocNodeParams. */
const Allocation = { bytes: 104, address: 112 } as const;

export function graphNodeCalls(runtime: Runtime): Calls {
  const { channel, graphs, memory, modules } = runtime;
  const queued = (stream: number): { stream: number; waits: false } => ({ stream, waits: false });

  function read(address: number, bytes: number): Buffer {
    check(address !== 0);
    return channel.read(address, bytes);
  }

  function childGraph(child: Graph): Work {
    const own = child.copy();
    check(own.inOrder());
    return { type: "graph", issue: (stream) => own.launch(stream) };
  }

  /** From the address of their parameters. */
  const described = {
    kernel(address: number): Work {
      const fields = read(address, 56);
      const launched = new KernelUse(runtime, modules.kernel(wordAt(fields, 0)));
      const config = {
        grid: dim3At(fields, 8),
        block: dim3At(fields, 20),
        sharedBytes: fields.readUInt32LE(32),
        streamHandle: 0,
      };
      return prepareLaunch(runtime, config, launched, readArguments(runtime, launched, wordAt(fields, 40)));
    },
    memcpy(address: number): Work {
      const fields = read(address, Copy3D.bytes);
      return { type: "memcpy", issue: (stream) => copy3D(runtime, fields, queued(stream)) };
    },
    memset(address: number): Work {
      const fields = read(address, 40);
      const [[to, pitch, , count, rows], value, size] = [
        wordsAt(fields, 0, 5),
        fields.readUInt32LE(16),
        fields.readUInt32LE(20),
      ];
      check([1, 2, 4].includes(size));
      const region = rows === 1 ? range(to, count * size) : pitched(to, count * size, rows, pitch);
      return { type: "memset", issue: (stream) => fill(runtime, region, value, queued(stream), size) };
    },
    host(address: number): Work {
      const [callback, data] = wordsAt(read(address, 16), 0, 2);
      check(callback !== 0);
      return { type: "host", issue: (stream) => runtime.hostFunctions.addFunction(stream, callback, data) };
    },
    memAlloc(address: number): Work {
      const bytes = wordAt(read(address + Allocation.bytes, 8), 0);
      channel.write(address + Allocation.address, wordBytes(memory.allocate("graph", bytes)));
      return doesNothing("memAlloc");
    },
  };

  function ofAnyType(args: Arguments): Work {
    const address = word(args);
    const type = NODE_TYPES[read(address, 4).readInt32LE(0)];
    if (type === "empty" || type === "memFree") return doesNothing(type);
    if (type === "graph") return childGraph(graphs.find(wordAt(read(address + UNION, 8), 0)));
    if (!(type in described))
      throw unsupported(`a graph's ${type ?? "conditional"} node from cudaGraphAddNode`);
    return described[type as keyof typeof described](address + (type === "memcpy" ? 2 : 1) * UNION);
  }

  /** By the name in `cudaGraphAdd…Node`. Each takes the arguments that follow the node's place. */
  const kinds: Record<string, (args: Arguments) => Work> = {
    KernelNode: (args) => described.kernel(word(args)),
    MemcpyNode: (args) => described.memcpy(word(args)),
    MemsetNode: (args) => described.memset(word(args)),
    HostNode: (args) => described.host(word(args)),
    MemAllocNode: (args) => described.memAlloc(word(args)),
    MemFreeNode: () => doesNothing("memFree"),
    EmptyNode: () => doesNothing("empty"),
    ChildGraphNode: (args) => childGraph(graph(args)),
    EventRecordNode: (args) => recordingOf(runtime, event(args)),
    EventWaitNode: (args) => waitFor(runtime, event(args)),
    MemcpyNode1D(args) {
      const [to, from, bytes, kind] = [word(args), word(args), word(args), int(args)];
      return {
        type: "memcpy",
        issue: (stream) => copy(runtime, range(to, bytes), range(from, bytes), kind, queued(stream)),
      };
    },
  };

  function change(handle: number, work: Work, within?: Graph): void {
    const node = graphs.node(handle, within);
    check(node.work.type === work.type);
    node.work = work;
  }

  const dependencies = (args: Arguments): number[] => channel.readWords(word(args), word(args));
  const calls: Calls = {
    cudaGraphAddNode: takes([output, graph, nodesWithEdges, ofAnyType], (node, to, after, work) =>
      node.words(to.add(work, after)),
    ),
    cudaGraphNodeSetParams: takes([word, ofAnyType], change),
    cudaGraphExecNodeSetParams: takes([executableGraph, word, ofAnyType], (within, node, work) =>
      change(node, work, within),
    ),
  };
  for (const [kind, describe] of Object.entries(kinds)) {
    const setter = kind.replace("Node", kind.startsWith("Event") ? "NodeSetEvent" : "NodeSetParams");
    calls[`cudaGraphAdd${kind}`] = takes([output, graph, dependencies, describe], (node, to, after, work) =>
      node.words(to.add(work, after)),
    );
    calls[`cudaGraph${setter}`] = takes([word, describe], change);
    calls[`cudaGraphExec${setter}`] = takes([executableGraph, word, describe], (within, node, work) =>
      change(node, work, within),
    );
  }
  return calls;
}
