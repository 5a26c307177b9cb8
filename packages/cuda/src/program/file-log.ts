// Finds the files that a program uses, whether or not its arguments name them. native/file-log.c writes the log.
import { readFileSync } from "node:fs";
import { buildNative } from "./native.js";
import type { RunFolder } from "./run-folder.js";

const SYSTEM_FILE = /^\/(proc|sys|dev(?!\/shm))\//;

/** As absolute paths. */
export interface ProgramFiles {
  /** The program, its libraries, and what it read or tried to read without having written it first. */
  readonly read: readonly string[];
  readonly written: readonly string[];
  /** The folders whose names it went through. */
  readonly listed: readonly string[];
}

export class FileLog {
  readonly environment: NodeJS.ProcessEnv;
  /** For LD_PRELOAD. */
  readonly library: string;
  private readonly file: string;

  constructor(folder: RunFolder) {
    this.library = folder.link("file-log.so", buildNative("file-log.c", "library"));
    this.file = folder.create("file-log");
    this.environment = { WARPLAB_FILE_LOG: this.file };
  }

  /** @param code The program and its libraries. */
  files(code: readonly string[]): ProgramFiles {
    const [read, written, listed] = [new Set(code), new Set<string>(), new Set<string>()];
    for (const note of readFileSync(this.file, "utf8").split("\0").slice(0, -1)) {
      const [kind, path] = [note[0], note.slice(1).replace(/\/(\.?\/)+/g, "/")];
      if (SYSTEM_FILE.test(path)) continue;
      if (kind === "w") written.add(path);
      else if (kind === "l") listed.add(path);
      else if (!written.has(path)) read.add(path);
    }
    return { read: [...read], written: [...written], listed: [...listed] };
  }
}
