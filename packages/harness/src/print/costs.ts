// What a run cost beyond its cycles: time with the host's copies, and energy.
import { ratio, type Stats } from "@warplab/core";
import { ENERGY_PARTS } from "@warplab/device";
import {
  bar,
  bold,
  bytes,
  dim,
  duration,
  pageWidth,
  paint,
  percent,
  plural,
  shorten,
  table,
} from "./text.js";

const LEAST_SHARE = 0.0005;

function joules(amount: number): string {
  const power = Math.min(3, Math.max(0, -Math.floor(Math.log10(amount) / 3)));
  return `${Number((amount * 1000 ** power).toPrecision(3))} ${["J", "mJ", "µJ", "nJ"][power]}`;
}

/** Rows for the totals of a timed run. */
export function costRows(stats: Stats): string[][] {
  const copySeconds = stats["time.uploads"] + stats["time.downloads"];
  const moved = bytes(stats["bus.bytesUploaded"] + stats["bus.bytesDownloaded"]);
  const hidden = stats["time.kernels"] + copySeconds - stats["time.endToEnd"];
  const overlap = hidden > 1e-7 ? `; overlap hides ${duration(hidden)}` : "";
  const copies = `with ${plural(stats["bus.copies"], "host copy", "host copies")} of ${moved}, taking ${duration(copySeconds)}`;
  return [
    [
      "End to end",
      bold(duration(stats["time.endToEnd"])),
      dim(copySeconds > 0 ? copies + overlap : "with no host copies"),
    ],
    [
      "Energy",
      bold(joules(stats.energy)),
      dim(`an estimate, while kernels ran: ${stats.power.toFixed(0)} W`),
    ],
  ];
}

export function energyByPart(stats: Stats): string {
  const rows = Object.entries(ENERGY_PARTS)
    .map(([part, { meaning }]) => ({ part, meaning, share: ratio(stats[`energy.${part}`], stats.energy) }))
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.share - a.share)
    .map(({ part, meaning, share }) => [
      part.replace("Static", " static"),
      percent(share),
      paint("cyan", bar(share, 20)),
      dim(shorten(meaning, Math.max(20, pageWidth() - 45))),
    ]);
  return table(rows, "lrl");
}
