// The kernels and variables that a program registers as it starts. A module is loaded on first use.
import { basename } from "node:path";
import type { Dim3 } from "@warplab/core";
import type { Module, PtxasReport } from "@warplab/device";
import { ptxToRun } from "../code/choice.js";
import { FAT_HEADER_BYTES, imagesIn, imagesLength } from "../code/fat-binary.js";
import { linkPtx } from "../code/link.js";
import { reportOn } from "../code/ptxas.js";
import { wordAt } from "../program/channel.js";
import { range } from "../region.js";
import { check } from "./errors.js";
import type { Range } from "./ranges.js";
import type { Runtime } from "./runtime.js";

/** `__fatBinC_Wrapper_t`. In its linked version, `units` lists the fat binaries that -rdc put together. */
const Wrapper = { version: 4, data: 8, units: 16, bytes: 24 } as const;
const LINKED_VERSION = 2;

export interface LoadedModule {
  readonly index: number;
  readonly module: Module;
  readonly architecture: number;
  readonly report: PtxasReport | undefined;
}

export interface Registration {
  /** The address of its module's wrapper. */
  readonly wrapper: number;
  /** Where its name is in the program, until it is first needed. */
  name: number | string;
}

export interface RegisteredKernel extends Registration {
  /** As set with cudaFuncSetAttribute. */
  maxDynamicSharedBytes?: number;
  carveOut?: number;
  cluster?: Dim3;
  allowsLargeClusters?: boolean;
  /** A `cudaFuncCache`. */
  cacheConfig?: number;
}

function byKernel({ kernels }: PtxasReport, figure: "registers" | "spillBytes"): Record<string, number> {
  return Object.fromEntries(Object.entries(kernels).map(([name, usage]) => [name, usage[figure]]));
}

export class Modules {
  /** Both by the address that stands for them in host code. */
  readonly kernels = new Map<number, RegisteredKernel>();
  readonly variables = new Map<number, Registration>();
  /** The `cudaFuncCache` of kernels that have none of their own. */
  cacheConfig = 0;
  private readonly loaded = new Map<number, LoadedModule>();
  /** Host code holds addresses in a module with managed variables, so a reset keeps it. These are its others. */
  private readonly initialValues = new Map<number, Map<number, Uint8Array>>();

  constructor(private readonly runtime: Runtime) {}

  kernel(handle: number): RegisteredKernel {
    const kernel = this.kernels.get(handle);
    const isHandle = handle !== 0 && this.runtime.executable.runtimeMajor >= 13;
    check(kernel, isHandle ? "cudaErrorInvalidResourceHandle" : "cudaErrorInvalidDeviceFunction");
    return kernel;
  }

  symbol(handle: number): Range {
    const variable = this.variables.get(handle);
    check(variable, "cudaErrorInvalidSymbol");
    return this.place(variable);
  }

  /** Returns its address, by which host code then knows it. */
  addManaged(variable: Registration): number {
    const { address, bytes } = this.place(variable);
    if (!this.initialValues.has(variable.wrapper))
      this.initialValues.set(variable.wrapper, this.valuesIn(variable));
    this.initialValues.get(variable.wrapper)!.delete(address);
    if (!this.variables.has(address)) this.runtime.memory.addVariable(address, bytes);
    this.variables.set(address, variable);
    return address;
  }

  nameOf(registration: Registration): string {
    if (typeof registration.name === "number")
      registration.name = this.runtime.channel.readString(registration.name);
    return registration.name;
  }

  load({ wrapper }: Registration): LoadedModule {
    let loaded = this.loaded.get(wrapper);
    if (!loaded) this.loaded.set(wrapper, (loaded = this.loadFromProgram(wrapper)));
    return loaded;
  }

  unload(wrapper: number): void {
    this.loaded.delete(wrapper);
    this.initialValues.delete(wrapper);
  }

  /** Variables start afresh, except for managed ones, which keep their values on hardware too. */
  reset(): void {
    this.cacheConfig = 0;
    for (const wrapper of this.loaded.keys()) {
      const values = this.initialValues.get(wrapper);
      if (!values) this.unload(wrapper);
      values?.forEach((bytes, address) => this.runtime.driver.update(range(address, bytes.length), bytes));
    }
  }

  /** A copy of each variable of the module, by its address. */
  private valuesIn(registration: Registration): Map<number, Uint8Array> {
    const { module } = this.load(registration);
    const variables = module.symbolNames
      .map((name) => module.symbol(name, "u8"))
      .filter(({ bytes }) => bytes > 0);
    return new Map(
      variables.map(({ address, bytes }) => [address, this.runtime.driver.bytes(address, bytes).slice()]),
    );
  }

  private place(variable: Registration): Range {
    return this.load(variable).module.symbol(this.nameOf(variable), "u8");
  }

  private fatBinaries(wrapper: number): number[] {
    const { channel } = this.runtime;
    const fields = channel.read(wrapper, Wrapper.bytes);
    if (fields.readInt32LE(Wrapper.version) !== LINKED_VERSION) return [wordAt(fields, Wrapper.data)];
    const units: number[] = [];
    for (let at = wordAt(fields, Wrapper.units), unit; (unit = wordAt(channel.read(at, 8), 0)); at += 8)
      units.push(unit);
    return units;
  }

  private loadFromProgram(wrapper: number): LoadedModule {
    const { channel, driver, executable, notes } = this.runtime;
    const { computeCapability } = driver.device.gpu;
    const program = basename(executable.path);
    const images = this.fatBinaries(wrapper).map((address) => {
      const length = imagesLength(channel.read(address, FAT_HEADER_BYTES));
      return ptxToRun(imagesIn(channel.read(address + FAT_HEADER_BYTES, length)), computeCapability, program);
    });
    const ptx = linkPtx(images.map((image) => image.text()));
    const ptxasOptions = images[0].options.trim();
    const report = reportOn(ptx, ptxasOptions, computeCapability);
    if (!report)
      notes.add(
        "Register counts and spills are estimates, since ptxas is not on the PATH or refused the PTX.",
      );
    const index = driver.moduleCount;
    const file = `${program.replace(/[^\w.+-]/g, "_")}.${index}.ptx`;
    const module = driver.load(ptx, {
      file,
      registers: report && byKernel(report, "registers"),
      spills: report && byKernel(report, "spillBytes"),
      ptxasOptions: ptxasOptions || undefined,
    });
    return { index, module, architecture: images[0].architecture, report };
  }
}
