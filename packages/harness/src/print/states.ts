import type { WarpState } from "@warplab/core";

export const STATE_NAMES: Record<WarpState, string> = {
  issuing: "issuing",
  issueQueue: "issue queue",
  memoryQueue: "memory queue",
  dependence: "dependence",
  sharedMemory: "shared memory",
  memory: "global memory",
  barrier: "barrier",
  policy: "policy",
};
