// Making, capturing and launching graphs. graph-nodes.ts has their nodes.
import { wordBytes } from "../program/channel.js";
import { check } from "../runtime/errors.js";
import { type Graph, NODE_TYPES } from "../runtime/graph.js";
import type { Runtime } from "../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  executableGraph,
  graph,
  type Handler,
  ignored,
  int,
  optionalOutput,
  type Output,
  output,
  stream,
  takes,
  word,
} from "../runtime/signature.js";

/** cudaStreamCaptureStatus */
const [NOT_CAPTURED, CAPTURED, INVALIDATED] = [0, 1, 2];
/** cudaGraphExecUpdateResult */
const [UPDATED, TOPOLOGY_CHANGED, TYPE_CHANGED] = [0, 2, 3];
const SET_DEPENDENCIES = 1;

/** The data of edges, which CUDA 13 added to several calls. They only let a kernel start early, so we need not heed them. */
function edgeData(args: Arguments): void {
  if (args.runtime.isRevised) args.next();
}

/** Handles, perhaps the data of their edges, and their count. */
export function nodesWithEdges(args: Arguments): number[] {
  const list = word(args);
  edgeData(args);
  return args.runtime.channel.readWords(list, word(args));
}

function compare(old: Graph, fresh: Graph): number {
  const [before, after] = [old, fresh].map(({ nodes }) => {
    const places = new Map(Array.from(nodes.keys(), (handle, at) => [handle, at]));
    const all = [...nodes.values()];
    return {
      edges: JSON.stringify(all.map((node) => node.after.map((each) => places.get(each)))),
      types: all.map(({ work }) => work.type).join(),
    };
  });
  return before.edges !== after.edges
    ? TOPOLOGY_CHANGED
    : before.types !== after.types
      ? TYPE_CHANGED
      : UPDATED;
}

export function graphCalls(runtime: Runtime): Calls {
  const { captures, channel, graphs } = runtime;
  /** For each clone, the handles of its nodes by those of the original's. */
  const renamings = new WeakMap<Graph, Map<number, number>>();

  function statusOf(asked: number): number {
    const frontier = captures.frontiers.get(asked);
    return !frontier ? NOT_CAPTURED : frontier.capture.isInvalid ? INVALIDATED : CAPTURED;
  }

  /** With no list, it gives the count. With one, the count says how much room there is. */
  function giveList(handles: readonly number[], list: Output | undefined, count: number): void {
    check(count !== 0);
    const room = list ? channel.readWords(count, 1)[0] : handles.length;
    list?.bytes(wordBytes(...Array.from({ length: room }, (_, at) => handles[at] ?? 0)));
    channel.write(count, wordBytes(Math.min(room, handles.length)));
  }

  const changeEdges = (change: (after: number[], earlier: number) => void): Handler =>
    takes([graph, word, nodesWithEdges], (changed, from, to) =>
      channel.readWords(from, to.length).forEach((earlier, at) => {
        check(changed.nodes.has(earlier) && earlier !== to[at]);
        change(graphs.node(to[at], changed).after, earlier);
      }),
    );
  const instantiate = takes([output, graph], (created, source) => {
    check(source.inOrder());
    created.words(graphs.add(source.copy(), graphs.executable));
  });

  return {
    cudaGraphCreate: takes([output, int], (created, flags) => {
      check(flags === 0);
      created.words(graphs.add());
    }),
    cudaGraphClone: takes([output, graph], (created, source) => {
      const handles = new Map(Array.from(source.nodes.keys(), (handle) => [handle, runtime.newHandle()]));
      const clone = source.copy((handle) => handles.get(handle)!);
      renamings.set(clone, handles);
      created.words(graphs.add(clone));
    }),
    cudaGraphNodeFindInClone: takes([output, word, graph], (found, original, clone) =>
      found.words(graphs.node(renamings.get(clone)?.get(original) ?? 0, clone).handle),
    ),
    cudaGraphDestroy: takes([word], (handle) => check(graphs.built.delete(handle))),
    cudaGraphGetNodes: takes([graph, optionalOutput, word], ({ nodes }, list, count) =>
      giveList([...nodes.keys()], list, count),
    ),
    cudaGraphGetRootNodes: takes([graph, optionalOutput, word], ({ nodes }, list, count) =>
      giveList(
        [...nodes.keys()].filter((handle) => nodes.get(handle)!.after.length === 0),
        list,
        count,
      ),
    ),
    cudaGraphNodeGetType: takes([word, output], (handle, type) =>
      type.int(NODE_TYPES.indexOf(graphs.node(handle).work.type)),
    ),
    cudaGraphNodeGetDependencies: takes([word, optionalOutput, edgeData, word], (handle, list, _, count) =>
      giveList(graphs.node(handle).after, list, count),
    ),
    cudaGraphAddDependencies: changeEdges((after, earlier) => {
      check(!after.includes(earlier));
      after.push(earlier);
    }),
    cudaGraphRemoveDependencies: changeEdges((after, earlier) => {
      check(after.includes(earlier));
      after.splice(after.indexOf(earlier), 1);
    }),

    cudaGraphInstantiate: instantiate,
    cudaGraphInstantiateWithFlags: instantiate,
    cudaGraphExecDestroy: takes([word], (handle) => check(graphs.executable.delete(handle))),
    cudaGraphUpload: takes([executableGraph, stream], () => {}),
    cudaGraphLaunch: takes([executableGraph, stream], (launched, within) =>
      captures.submit(within, { type: "graph", issue: (own) => launched.launch(own) }),
    ),
    cudaGraphExecUpdate: takes([executableGraph, graph, output], (old, fresh, outcome) => {
      const result = compare(old, fresh);
      outcome.words(result, 0, 0);
      check(result === UPDATED, "cudaErrorGraphExecUpdateFailure");
      const sources = [...fresh.nodes.values()];
      [...old.nodes.values()].forEach((node, at) => (node.work = sources[at].work));
    }),
    cudaGraphNodeSetEnabled: takes([executableGraph, word, int], (changed, handle, isEnabled) => {
      graphs.node(handle, changed).isEnabled = isEnabled !== 0;
    }),
    cudaDeviceGraphMemTrim: ignored,

    cudaStreamBeginCapture: takes([stream], (captured) => {
      const handle = graphs.add();
      captures.begin(captured, handle, graphs.find(handle), []);
    }),
    cudaStreamBeginCaptureToGraph: takes(
      [stream, word, word, word, word],
      (captured, handle, list, _edges, count) =>
        captures.begin(captured, handle, graphs.find(handle), channel.readWords(list, count)),
    ),
    cudaStreamEndCapture: takes([stream, optionalOutput], (captured, result) => {
      result?.words(0);
      const handle = captures.end(captured);
      result?.words(handle);
    }),
    cudaStreamIsCapturing: takes([stream, output], (asked, status) => status.int(statusOf(asked))),
    cudaStreamGetCaptureInfo: takes(
      [stream, output, optionalOutput, optionalOutput, optionalOutput, word, word],
      (asked, status, id, captured, list, sixth, seventh) => {
        status.int(statusOf(asked));
        const frontier = captures.frontiers.get(asked);
        if (!frontier) return;
        const count = runtime.called.major >= 13 || runtime.called.revision > 2 ? seventh : sixth;
        id?.words(frontier.capture.handle);
        captured?.words(frontier.capture.handle);
        list?.words(channel.place(wordBytes(...frontier.nodes)));
        if (count !== 0) channel.write(count, wordBytes(frontier.nodes.length));
      },
    ),
    cudaStreamUpdateCaptureDependencies: takes([stream, nodesWithEdges, int], (changed, nodes, flags) => {
      const frontier = captures.frontiers.get(changed);
      check(frontier, "cudaErrorIllegalState");
      check(nodes.every((node) => frontier.capture.graph.nodes.has(node)));
      frontier.nodes = [...new Set([...(flags === SET_DEPENDENCIES ? [] : frontier.nodes), ...nodes])];
    }),
    cudaThreadExchangeStreamCaptureMode: ignored,
  };
}
