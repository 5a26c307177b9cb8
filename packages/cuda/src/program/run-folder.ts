// The private folder through which a run's processes find the stand-ins and the simulator. native/run.h is the other end.
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "@warplab/core";

export class RunFolder {
  /** It goes through a descriptor, since a socket's path must be short and LD_PRELOAD's may hold no space or colon. */
  readonly path: string;
  private readonly real = mkdtempSync(join(tmpdir(), "warplab-exec-"));
  private readonly descriptor = openSync(this.real, "r");

  constructor() {
    this.path = `/proc/${process.pid}/fd/${this.descriptor}`;
    process.once("exit", this.close);
    this.create("refused");
  }

  /** Both return the new file's path. */
  link(name: string, target: string): string {
    symlinkSync(target, join(this.path, name));
    return join(this.path, name);
  }

  create(name: string): string {
    writeFileSync(join(this.path, name), "");
    return join(this.path, name);
  }

  /** Throws if some process could not reach the simulator. Its calls would have failed, and few programs look at the error. */
  checkRefusals(): void {
    const [culprit] = readFileSync(join(this.path, "refused"), "utf8").split("\n");
    if (!culprit) return;
    throw new InputError(
      `${culprit} uses CUDA in a second process, before the first has ended properly. ` +
        "The simulated GPU serves one process at a time.",
    );
  }

  readonly close = (): void => {
    process.off("exit", this.close);
    closeSync(this.descriptor);
    rmSync(this.real, { recursive: true, force: true });
  };
}
