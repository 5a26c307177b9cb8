import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError, unknownName } from "@warplab/core/internal";
import type { ReportOptions, Row } from "@warplab/report";
import { canonicalJson, type RunRecord } from "./request.js";
import { readResults, RESULTS_FILE, type SweepRecord } from "./sweep/store.js";

/** Says what must be equal for runs to be compared, since one folder may hold several sweeps. */
function rowsOf(records: readonly RunRecord[]): Row[] {
  const descriptions = new Map<string, string[]>();
  return records.map((record) => {
    const { gpu, settings, functional, cold, maxInstructions } = record.request;
    // A GPU file that was edited between two sweeps keeps its name.
    const versions = descriptions.get(record.gpu) ?? [];
    const description = canonicalJson(gpu ?? record.gpu);
    if (!versions.includes(description)) descriptions.set(record.gpu, [...versions, description]);
    const gpuVersion = descriptions.get(record.gpu)!.indexOf(description) + 1;
    const others = { functional, cold, maxInstructions, gpuVersion: gpuVersion > 1 && gpuVersion };
    const fixed = [...Object.entries(settings ?? {}), ...Object.entries(others).filter(([, value]) => value)];
    return { ...record, settings: Object.fromEntries(fixed.filter(([key]) => !(key in record.axes))) } as Row;
  });
}

/** Writes one self-contained HTML page on the runs of a comparison or an experiment. */
export async function writeReport(
  file: string,
  records: readonly RunRecord[],
  options: ReportOptions = {},
): Promise<void> {
  const { reportHtml } = await import("@warplab/report");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, reportHtml(rowsOf(records), options));
}

/** Writes report.html and results.csv into a sweep's folder, and returns their paths. */
export async function report(
  folder: string,
  options: Pick<ReportOptions, "title" | "baseline"> = {},
): Promise<{ html: string; csv: string; runs: number }> {
  const records: SweepRecord[] = [];
  for await (const record of readResults(folder)) records.push({ ...record, launches: [] });
  if (records.length === 0) throw new InputError(`${join(folder, RESULTS_FILE)} holds no run of a sweep.`);
  records.sort((a, b) => a.index - b.index);

  const { title = basename(resolve(folder)), baseline = records[0].policy } = options;
  const policies = [...new Set(records.map(({ policy }) => policy))];
  if (!policies.includes(baseline)) throw new InputError(unknownName("baseline", baseline, policies));
  const [html, csv] = [join(folder, "report.html"), join(folder, "results.csv")];
  await writeReport(html, records, { title, baseline });
  const { resultsCsv } = await import("@warplab/report");
  writeFileSync(csv, resultsCsv(rowsOf(records), { baseline }));
  return { html, csv, runs: records.length };
}
