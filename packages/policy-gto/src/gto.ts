import { definePolicy } from "@warplab/core";

export const gto = definePolicy({
  name: "gto",
  description: "Greedy then oldest: issue one warp until it stalls, then the oldest that is ready.",
  scheduler: () => ({ greedy: true, pick: "oldest" }),
});
