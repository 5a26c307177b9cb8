export { readCapture } from "./capture/replay.js";
export { CudaProgram, type ProgramOptions, type ProgramOutcome } from "./cuda-program.js";
export { demangle } from "./program/tools.js";
