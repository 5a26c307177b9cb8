import { setFlagsFromString } from "node:v8";

const FLAGS = [
  // Optimising a function takes as long as millions of its bytecodes do. By default it starts after 66 thousand.
  "--interrupt-budget=400000",
  // The heap is small, so the helper threads would mostly spin.
  "--no-parallel-scavenge",
];

/**
 * Suits V8 to a process of about a second. Call it as late as can be: Node's own modules load more slowly once
 * a flag has changed. Later versions of Node have other flags, and a cheap compiler between the two.
 */
export function tuneV8(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString(FLAGS.join(" "));
}
