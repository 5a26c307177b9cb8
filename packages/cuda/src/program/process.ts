// Starts a program, so that its CUDA calls and those of all that it starts come to us.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readlinkSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { InputError } from "@warplab/core";
import { Channel } from "./channel.js";
import { type Executable, RUNTIME_MAJORS } from "./executable.js";
import { FileLog, type ProgramFiles } from "./file-log.js";
import { buildNative, buildStandIn } from "./native.js";
import { RunFolder } from "./run-folder.js";

/** What Node keeps behind a socket. Blocking reads put a copy straight into device memory. */
interface SocketInternals {
  _handle: { fd: number; setBlocking(blocking: boolean): void };
}

/** Node learns of an exit only from its event loop, which does not turn while we simulate. */
function isRunning(id: number): boolean {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${id}/status`, "utf8"));
  } catch {
    return false;
  }
}

const joined = (...paths: (string | undefined)[]): string => paths.filter(Boolean).join(":");

export class ProgramProcess {
  readonly channel: Channel;
  /** The process that makes the CUDA calls: the program, or one that it has started. */
  private caller = 0;
  private readonly callersFiles = new Set<string>();
  private readonly folder = new RunFolder();
  private readonly socket: Duplex;
  private child?: ChildProcess;
  private log?: FileLog;

  constructor(
    private readonly executable: Executable,
    private readonly onFiles?: (files: ProgramFiles) => void,
  ) {
    const doorkeeper = spawn(buildNative("doorkeeper.c", "program"), {
      stdio: ["pipe", "ignore", "inherit"],
      env: { WARPLAB_RUN: this.folder.path },
    });
    this.socket = doorkeeper.stdin as Duplex;
    const handle = (this.socket as unknown as SocketInternals)._handle;
    handle.setBlocking(true);
    spawnSync(buildNative("read-timeout.c", "program"), { stdio: [handle.fd, "ignore", "ignore"] });
    this.channel = new Channel(handle.fd);
  }

  /** @param served The functions that we have. Those that the program imports are exported too, to be refused when called. */
  start(args: readonly string[], output: number, served: readonly string[]): void {
    const { executable, folder } = this;
    const names = [...new Set([...served, ...executable.imports])].sort();
    const standIn = (file: string, major: number, family: RegExp): string =>
      folder.link(
        file,
        buildStandIn(
          file,
          major,
          names.filter((name) => family.test(name)),
        ),
      );
    standIn("libcuda.so.1", 0, /^cu[A-Z]/);
    for (const major of RUNTIME_MAJORS) standIn(`libcudart.so.${major}`, major, /^(__)?cuda/);
    const [forwarder, loader] = ["forwarder", "loader"].map((name) =>
      folder.link(`${name}.so`, buildNative(`${name}.c`, "library")),
    );
    this.log = this.onFiles && new FileLog(folder);
    const env = {
      // CuPy would otherwise take machine code from its cache, and from its own builds of CUB.
      CUPY_ACCELERATORS: "",
      CUPY_COMPILE_WITH_PTX: "1",
      ...process.env,
      ...this.log?.environment,
      WARPLAB_RUN: folder.path,
      LD_AUDIT: joined(loader, process.env.LD_AUDIT),
      LD_PRELOAD: joined(forwarder, this.log?.library, process.env.LD_PRELOAD),
    };
    this.channel.awaitDoorkeeper();
    const child = spawn(executable.path, args, { stdio: ["inherit", output, "inherit"], env });
    if (child.pid === undefined) {
      child.on("error", () => {});
      throw new InputError(`${executable.path} could not be started. Build it for this machine.`);
    }
    this.child = child;
    this.channel.tellDoorkeeper(child.pid);
  }

  /** Returns the path of its program. */
  setCaller(id: number): string {
    const path = readlinkSync(`/proc/${id}/exe`);
    this.caller = id;
    this.callersFiles.add(path);
    return path;
  }

  isAlive(): boolean {
    return isRunning(this.caller);
  }

  kill(): void {
    this.child?.kill("SIGKILL");
    if (this.caller !== this.child?.pid && this.isAlive()) process.kill(this.caller, "SIGKILL");
  }

  /**
   * Waits for the program, if it was started. The status is as a shell reports it: 128 plus the signal, if there was one.
   * Throws an `InputError` if it made CUDA calls that could not reach us.
   */
  async finish(): Promise<{ exitStatus: number; signal?: string } | undefined> {
    const { child, executable } = this;
    try {
      if (!child) return undefined;
      const [code, signal] = (await once(child, "exit")) as [number, NodeJS.Signals | null];
      this.folder.checkRefusals();
      this.onFiles?.(
        this.log!.files([
          executable.source ?? executable.path,
          ...executable.libraries,
          ...this.callersFiles,
        ]),
      );
      return signal ? { exitStatus: 128 + constants.signals[signal], signal } : { exitStatus: code };
    } finally {
      this.socket.destroy();
      this.folder.close();
    }
  }
}
