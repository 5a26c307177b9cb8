export { gpus, launchShapes, programs, scenarios } from "./arbitraries.js";
export { bench, type BenchOptions, type BenchResult } from "./bench.js";
export {
  checkBounds,
  checkEqual,
  checkNeverWorse,
  findWorstCase,
  type LossOptions,
  type WorstCase,
} from "./compare.js";
export {
  checkContract,
  type Clause,
  CLAUSES,
  type ContractOptions,
  type ContractReport,
} from "./contract.js";
export type { Step } from "./program.js";
export { checkProperty, PropertyFailure, type PropertyOptions, type PropertyReport } from "./property.js";
export {
  formatScenario,
  type GpuChoice,
  type LaunchShape,
  type Outcome,
  type Policies,
  runScenario,
  type Scenario,
} from "./scenario.js";
