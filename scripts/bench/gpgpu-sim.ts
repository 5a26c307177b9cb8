// Runs a launch file on a built copy of GPGPU-Sim, through gpgpu-sim-host.cc.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "@warplab/core";
import { Device, type DeviceBuffer, type LaunchOptions, type Module } from "@warplab/device";
import { readLaunchFile } from "@warplab/workloads";
import { inRepository, scratchFolder } from "./measure.js";

const STOPS_FROM_OUTSIDE = ["SIGHUP", "SIGINT", "SIGTERM", "SIGKILL"];

export interface PeerRun {
  readonly warpInstructions: number;
  readonly cycles: number;
  readonly l1Misses: number;
  readonly cpuSeconds: number;
}

/** The folder that tells one build from another, such as `gcc-12.2.0/cuda-11080/release`. */
export function findReleaseBuild(root: string): string {
  const libraries = join(root, "lib");
  const files = existsSync(libraries) ? readdirSync(libraries, { recursive: true, encoding: "utf8" }) : [];
  const library = files.find((file) => file.endsWith("release/libcudart.so"));
  if (!library)
    throw new InputError(`${root} holds no release build of GPGPU-Sim: lib/ has no libcudart.so.`);
  return dirname(library);
}

function compileHost(root: string): string {
  const build = findReleaseBuild(root);
  const cuda = process.env.CUDA_INSTALL_PATH;
  if (!cuda)
    throw new InputError("Set CUDA_INSTALL_PATH as when GPGPU-Sim was built. Its headers need CUDA's.");
  const host = join(scratchFolder(), "host");
  const includes = [join(root, "build", build, "cuda-sim"), join(cuda, "include")];
  execFileSync("g++", [
    ...["-std=c++17", "-O2", "-w", `-DCUDART_VERSION=${/cuda-(\d+)/.exec(build)![1]}`],
    // Not -I: the copy has a file named "new", which would hide the standard header.
    ...["-iquote", root],
    ...includes.map((folder) => `-I${folder}`),
    ...[inRepository("scripts/bench/gpgpu-sim-host.cc"), "-o", host],
    ...[join(root, "lib", build, "libcudart.so"), `-Wl,-rpath,${join(root, "lib", build)}`],
  ]);
  return host;
}

function launchStep(
  device: Device,
  module: Module,
  name: string,
  { grid, block, args = [] }: LaunchOptions,
): string {
  const { registers, sharedBytes, parameters } = module.kernel(name);
  const shape = [grid, block].flatMap((extent) => [extent, 1, 1].flat().slice(0, 3));
  const values = parameters.flatMap(({ type, bytes }, index) => {
    const argument = args[index];
    if (typeof argument !== "object") return [type, bytes, argument];
    const buffer = device.buffers.find(({ address }) => "u64" in argument && argument.u64 === address);
    if (buffer) return ["buffer", bytes, buffer.name];
    throw new InputError(`Kernel ${name}: only plain numbers and buffers can be passed to GPGPU-Sim.`);
  });
  return ["launch", name, registers, sharedBytes, ...shape, ...values].join(" ");
}

/** Lets the launch file set a device up, notes its launches in place of making them, and saves what they would see. */
function writeJob(launchFile: string, folder: string): string[] {
  const device = new Device();
  const launches: string[] = [];
  const symbols: DeviceBuffer[] = [];
  const load = device.load.bind(device);
  device.load = (ptx, options) => {
    writeFileSync(join(folder, "module.ptx"), ptx);
    const module = load(ptx, options);
    symbols.push(...module.symbolNames.map((name) => module.symbol(name, "u8")));
    module.launch = (name, launch) => void launches.push(launchStep(device, module, name, launch));
    return module;
  };
  readLaunchFile(launchFile).run(device);

  const save = (action: string, { name, address, bytes }: DeviceBuffer): string => {
    writeFileSync(join(folder, `${action}.${name}`), device.memory.bytes(address, bytes));
    return `${action} ${name} ${action}.${name}`;
  };
  const copies = [
    ...device.buffers.map((buffer) => save("buffer", buffer)),
    ...symbols.map((symbol) => save("symbol", symbol)),
  ];
  device.dispose();
  return [...copies, ...launches];
}

/** The copy's tested configuration for each of our presets. */
const CONFIGURATIONS = { gtx480: "SM2_GTX480", v100: "SM7_QV100" };
export type PeerGpu = keyof typeof CONFIGURATIONS;

function writeConfiguration(root: string, folder: string, gpu: PeerGpu, scheduler: string): void {
  cpSync(join(root, "configs/tested-cfgs", CONFIGURATIONS[gpu]), folder, { recursive: true });
  const file = join(folder, "gpgpusim.config");
  // Version 4.2 refuses this option of its own GTX 480's, which is for the power model of earlier ones.
  const shipped = readFileSync(file, "utf8").replace(/^-gpuwattch_xml_file.*/m, "");
  writeFileSync(file, `${shipped}\n-gpgpu_scheduler ${scheduler}\n-power_simulation_enabled 0\n`);
}

/** Gives a function that runs a launch file on the copy, and returns its figures or why it failed. */
export function openGpgpuSim(
  root: string,
): (launchFile: string, gpu?: PeerGpu, scheduler?: string) => PeerRun | string {
  const host = compileHost(root);
  return (launchFile, gpu = "gtx480", scheduler = "gto") => {
    const folder = scratchFolder();
    writeConfiguration(root, folder, gpu, scheduler);
    const { status, signal, stdout, stderr } = spawnSync(host, {
      cwd: folder,
      input: writeJob(launchFile, folder).join("\n"),
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
    // That says nothing of what it can run, so it must not be kept as its result.
    if (signal && STOPS_FROM_OUTSIDE.includes(signal)) throw new Error(`GPGPU-Sim was stopped by ${signal}.`);
    if (status !== 0)
      return `${signal ?? `status ${status}`}: ${(stderr || stdout).trim().split("\n").at(-1)}`;
    // The totals are printed after each launch.
    const last = (name: string): number =>
      Number([...stdout.matchAll(new RegExp(`^\\s*${name} = (\\S+)`, "gm"))].at(-1)![1]);
    return {
      warpInstructions: last("gpgpu_n_tot_w_icount"),
      cycles: last("gpu_tot_sim_cycle"),
      l1Misses: last("L1D_total_cache_misses"),
      cpuSeconds: last("cpu_seconds"),
    };
  };
}
