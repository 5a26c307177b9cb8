import { describeGpu, Device } from "@warplab/device";
import { WORKLOADS } from "@warplab/workloads";
import { expect, test } from "vitest";
import { ODD_SIZES } from "../../workloads/test/odd-sizes.js";
import { bundledPolicies } from "../src/resolve/bundled.js";

const bundled = await bundledPolicies();
const named = (spec) => spec.split("+").map((name) => bundled.find((policy) => policy.name === name));
const specs = [...bundled.map(({ name }) => name), "ccws+zorua+sas", "dwf+zorua"];
const gpu = describeGpu("gtx480", { sms: 2 });

test.each(Object.keys(WORKLOADS))("%s agrees with the CPU under every policy", (name) => {
  const workload = WORKLOADS[name].with(ODD_SIZES[name]);
  for (const spec of specs) {
    const device = new Device({ gpu, policies: named(spec), usual: named("gto") });
    expect(workload.run(device), spec).toEqual([]);
    device.dispose();
  }
});
