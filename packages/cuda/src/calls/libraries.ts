// cuBLAS and its kin. A program may set them up and take them down, but their kernels are machine code, which we cannot run.
import { InputError } from "@warplab/core";
import { CLOSED_LIBRARIES } from "../program/native.js";
import { type Handler, ignored, output, takes } from "../runtime/signature.js";

const HANDLE = 1;
/** These leave a handle at their first argument. */
const CREATES = /^(cu(blas|blasLt|dnn|solverDn|solverSp|sparse|tensor)Create|curandCreateGenerator)$/;
/** These have no result, and give no work to the GPU. */
const PREPARES =
  /Destroy|Set(Stream|MathMode|PointerMode|AtomicsMode|Workspace|PseudoRandomGeneratorSeed|GeneratorOffset)$/;

export function libraryHandler(name: string): Handler | undefined {
  if (!CLOSED_LIBRARIES.some((library) => name.startsWith(library))) return undefined;
  if (CREATES.test(name)) return takes([output], (handle) => handle.words(HANDLE));
  if (PREPARES.test(name)) return ignored;
  return () => {
    throw new InputError(
      `The program calls ${name}. That library's kernels are machine code, and the simulator runs only PTX. ` +
        "Use a kernel of your own in its place, or end the run before it with --stop-after.",
    );
  };
}
