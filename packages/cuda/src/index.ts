export { readCapture } from "./capture/replay.js";
export { CudaProgram, type ProgramOptions, type ProgramOutcome } from "./cuda-program.js";
export type { ProgramFiles } from "./program/file-log.js";
export { demangle, demangleIn } from "./program/tools.js";
