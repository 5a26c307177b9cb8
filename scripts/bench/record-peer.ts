// npm run record-peer -- DIR SCHEDULER [APP...]
// Runs the applications' small cases on the QV100 of the GPGPU-Sim that is built in DIR, and notes them in corpus/peer/v100.json.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { openGpgpuSim } from "./gpgpu-sim.js";
import { APPS, inRepository, launchFile } from "./measure.js";

const FILE = inRepository("corpus/peer/v100.json");
const [root, scheduler, ...apps] = process.argv.slice(2);
const simulate = openGpgpuSim(resolve(root));

for (const app of apps.length > 0 ? apps : APPS) {
  const run = simulate(launchFile(app, "small"), "v100", scheduler);
  const record = JSON.parse(readFileSync(FILE, "utf8")) as { cases: Record<string, object> };
  record.cases[app] = { ...record.cases[app], [scheduler]: typeof run === "string" ? { error: run } : run };
  writeFileSync(FILE, `${JSON.stringify(record, null, 2)}\n`);
  console.log(app, run);
}
