import type { Claim } from "@warplab/report";
import type { RunRecord, RunRequest } from "../request.js";

export type { Claim };

/** Runs an experiment's simulations. Ask for many at once: they share the cores, and each distinct one runs once. */
export interface Lab {
  /** Rejects if the run fails or its results are wrong. */
  run(request: RunRequest): Promise<RunRecord>;
  /** The same, but undefined where the GPU refuses the launch, as with a block that fits no SM. */
  tryRun(request: RunRequest): Promise<RunRecord | undefined>;
  /** Every workload under every policy: `results[workload][policy]`. */
  table(
    workloads: readonly string[],
    policies: readonly string[],
    common?: Omit<RunRequest, "workload" | "policy">,
  ): Promise<Record<string, Record<string, RunRecord>>>;
}

export interface DetailTable {
  readonly title: string;
  readonly columns: readonly string[];
  /** Numbers are printed with two decimals, unless they are whole and above 9. */
  readonly rows: readonly (readonly (string | number)[])[];
}

export interface Findings {
  readonly claims: readonly Omit<Claim, "paper">[];
  readonly tables?: readonly DetailTable[];
  /** How the experiment departs from the paper's, or why a claim fails. */
  readonly notes?: readonly string[];
}

export interface Experiment {
  /** The paper's title, authors and venue. */
  readonly title: string;
  /** A later round of runs can depend on an earlier one: await that first. */
  run(lab: Lab): Promise<Findings>;
}
