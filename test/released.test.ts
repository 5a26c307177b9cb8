// `released/VERSION` holds files that that release wrote or read. They are never edited.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { planRun, readResults, report, run } from "@warplab/harness";
import { describe, expect, test } from "vitest";
import { emptyFolder, inRepository, shell } from "./manual.js";

const linesOf = (path) => readFileSync(path, "utf8").trimEnd().split("\n");

describe.each(readdirSync(inRepository("test/released")))("files of version %s", (version) => {
  const stored = (name = "") => inRepository(`test/released/${version}/${name}`);

  test.each(["capture", "scale.launch.json"])("%s runs, with the results that it expects", async (name) => {
    const { verified, launches } = await run({ workload: stored(name) });
    expect(verified).toBe(true);
    expect(launches).toHaveLength(2);
  });

  test.each(["gtx480.gpu.json", "h100.gpu.json"])("%s keeps every value", async (name) => {
    const { gpu } = await planRun({ workload: "saxpy", gpu: stored(name) });
    expect(gpu).toMatchObject(JSON.parse(readFileSync(stored(name), "utf8")));
  });

  test("a sweep is read whole, reported, and resumed with no line lost", async () => {
    const folder = emptyFolder();
    cpSync(stored(), folder, { recursive: true });
    const sweep = join(folder, "sweep");
    const lines = linesOf(join(sweep, "results.jsonl"));
    const records = [];
    for await (const record of readResults(sweep)) records.push(record);
    expect(records).toEqual(lines.map((line) => JSON.parse(line)));

    const rows = linesOf((await report(sweep)).csv).slice(1);
    expect(rows.map((row) => /,(ok|failed),/.exec(row)[1])).toEqual(["ok", "ok", "failed", "failed"]);

    shell(folder, "warplab sweep scale.launch.json --policy gto --out sweep");
    const kept = ["results.jsonl", "set-aside.jsonl"].flatMap((name) => linesOf(join(sweep, name)));
    expect(kept).toEqual(expect.arrayContaining(lines));
  });
});
