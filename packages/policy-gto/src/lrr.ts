import { definePolicy } from "@warplab/core";

export const lrr = definePolicy({
  name: "lrr",
  description: "Loose round robin: go round the warps, skipping those that are not ready.",
  scheduler: () => ({ pick: "next" }),
});
