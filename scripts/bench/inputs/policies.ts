// Policies as a user would write them, with no thought for speed.
import { definePolicy, type Warp } from "@warplab/core";

export const greedy = definePolicy({
  name: "greedy",
  description: "Issue one warp until it stalls, then the oldest.",
  scheduler() {
    let last: Warp | undefined;
    return { pick: (ready) => (last = last && ready.has(last) ? last : ready.oldest()) };
  },
});

export const laggard = definePolicy({
  name: "laggard",
  description: "Look at every ready warp, and issue the one that has issued least.",
  scheduler: () => ({ pick: (ready) => ready.lowest((warp) => warp.issued) }),
});

export const observer = definePolicy({
  name: "observer",
  description: "Count the threads of every instruction that issues.",
  counters: { threads: "Threads that issued" },
  sm: ({ counters }) => ({ onIssue: ({ warp }) => counters.threads.add(warp.size) }),
});
