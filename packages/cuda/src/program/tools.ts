import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { InputError } from "@warplab/core";

/** Runs one of the toolchain's programs, with its messages in English. Undefined if it is not installed. */
export function tryTool(
  name: string,
  args: readonly string[],
  input?: string,
): SpawnSyncReturns<string> | undefined {
  const env = { ...process.env, LC_ALL: "C" };
  const result = spawnSync(name, args, { input, env, encoding: "utf8", maxBuffer: Infinity });
  // Ctrl-C reaches the tool too, and its failure must not be kept in the cache as an answer.
  if (result.signal === "SIGINT") throw new InputError(`${name} was interrupted.`);
  return (result.error as NodeJS.ErrnoException | undefined)?.code === "ENOENT" ? undefined : result;
}

/** The same for a program that must be there. */
export function runTool(name: string, args: readonly string[], input?: string): SpawnSyncReturns<string> {
  const result = tryTool(name, args, input);
  if (result) return result;
  throw new InputError(
    `Running a CUDA program needs "${name}" on the PATH. Install gcc and binutils, as for nvcc.`,
  );
}

/** C++ names as they were written, without their parameters. */
export function demangle(names: readonly string[]): string[] {
  const lines = tryTool("c++filt", ["--no-params"], names.join("\n"))?.stdout.split("\n");
  return names.map((name, index) => lines?.[index] || name);
}

const demangled = new Map<string, string>();

/** The same for each such name in a text. */
export function demangleIn(text: string): string {
  return text.replace(/(?<![\w$])_Z\w+/g, (name) => {
    if (!demangled.has(name)) demangled.set(name, demangle([name])[0]);
    return demangled.get(name)!;
  });
}
