import { geometricMean } from "@warplab/core/internal";
import { bufferMb, launchFile, measureRun, millions, printRow, quickest } from "./measure.js";
import type { Peer } from "./peer.js";

/** The headline: each application on `gtx480` under `gto`, beside GPGPU-Sim. */
export function benchApps(apps: readonly string[], peer: Peer): void {
  printRow("", "M instr/s", "x GPGPU-Sim", "peak MB", "buffers MB", "small case s", "its instr/s");
  const rates: number[] = [];
  const ratios: number[] = [];
  for (const app of apps) {
    const { rate: peerRate, source } = peer(app);
    const large = measureRun(launchFile(app, "large"));
    const small = quickest(() => ["run", launchFile(app, "small")]);
    rates.push(large.rate);
    if (peerRate) ratios.push(large.rate / peerRate);
    printRow(
      app,
      millions(large.rate),
      peerRate ? (large.rate / peerRate).toFixed(0) : "-",
      large.peakMb.toFixed(0),
      bufferMb(launchFile(app, "large")).toFixed(0),
      small,
      peerRate?.toFixed(0) ?? "-",
      ` (${source})`,
    );
  }
  const summarise = (name: string, of: (values: number[]) => number): void =>
    printRow(name, millions(of(rates)), ratios.length > 0 ? of(ratios).toFixed(0) : "-");
  summarise("geometric mean", geometricMean);
  summarise("lowest", (values) => Math.min(...values));
}

/** Without timing, and on the H100. Both count the PTX as written: predication would add to the H100's count. */
export function benchModes(apps: readonly string[]): void {
  printRow("M instr/s", "functional", "h100");
  const rows = apps.map((app) => {
    const functional = measureRun(launchFile(app, "large"), ["--functional"]);
    const h100 = measureRun(launchFile(app, "large"), ["--gpu", "h100"]);
    const rates = [functional.rate, functional.result.warpInstructions / h100.cpuSeconds];
    printRow(app, ...rates.map(millions));
    return rates;
  });
  printRow("geometric mean", ...[0, 1].map((mode) => millions(geometricMean(rows.map((row) => row[mode])))));
}

/** Each policy's speed as a share of the first one's. */
export function benchPolicies(apps: readonly string[], policies: readonly string[]): void {
  printRow(`speed / ${policies[0]}`, ...apps.map((app) => app.slice(0, 12)), "geom. mean");
  const ratesOf = (policy: string): number[] =>
    apps.map((app) => measureRun(launchFile(app, "large"), ["--policy", policy]).rate);
  const baseline = ratesOf(policies[0]);
  for (const policy of policies.slice(1)) {
    const shares = ratesOf(policy).map((rate, index) => rate / baseline[index]);
    printRow(policy, ...[...shares, geometricMean(shares)].map((share) => share.toFixed(2)));
  }
}
