// The kernels and variables that a program registers as it starts. A module is loaded on first use.
import { type Dim3, InputError } from "@warplab/core";
import type { Module, PtxasReport } from "@warplab/device";
import {
  type Code,
  codeIn,
  fatBinariesAt,
  isDeviceRuntime,
  joinCode,
  readFatBinary,
} from "../code/loading.js";
import { reportOn } from "../code/ptxas.js";
import { range } from "../region.js";
import { check } from "./errors.js";
import type { Range } from "./ranges.js";
import type { Runtime } from "./runtime.js";

export interface LoadedModule {
  readonly index: number;
  readonly module: Module;
  readonly architecture: number;
  readonly report: PtxasReport | undefined;
  /** The handles that the driver has given out, by name. */
  readonly functions: Map<string, number>;
}

export interface Registration {
  /** The address of its module's wrapper, or the driver's handle for that module. */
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
    const isHandle = handle !== 0 && this.runtime.called.major !== 12;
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
    if (!loaded) this.loaded.set(wrapper, (loaded = this.loadCode(this.registeredCode(wrapper))));
    return loaded;
  }

  /** Loads a module for the driver, and returns its handle. */
  add(code: Code): number {
    const handle = this.runtime.newHandle();
    this.loaded.set(handle, this.loadCode(code));
    return handle;
  }

  known(handle: number): number {
    check(this.loaded.has(handle), "cudaErrorInvalidResourceHandle");
    return handle;
  }

  kernelIn(wrapper: number, name: string): number {
    const { module, functions } = this.loaded.get(wrapper)!;
    check(module.kernelNames.includes(name), "cudaErrorSymbolNotFound");
    if (!functions.has(name)) {
      functions.set(name, this.runtime.newHandle());
      this.kernels.set(functions.get(name)!, { wrapper, name });
    }
    return functions.get(name)!;
  }

  variableIn(wrapper: number, name: string): Range {
    check(this.loaded.get(wrapper)!.module.symbolNames.includes(name), "cudaErrorSymbolNotFound");
    return this.place({ wrapper, name });
  }

  unload(wrapper: number): void {
    this.loaded.get(wrapper)?.functions.forEach((handle) => this.kernels.delete(handle));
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

  private registeredCode(wrapper: number): Code {
    const { channel, driver, program } = this.runtime;
    return joinCode(
      fatBinariesAt(channel, wrapper).flatMap((address, _, all) => {
        const bytes = readFatBinary(channel, address);
        if (!bytes)
          throw new InputError("The program's device code is not a fat binary as CUDA 12 and 13 write it.");
        if (all.length > 1 && isDeviceRuntime(bytes)) return [];
        return codeIn(bytes, driver.device.gpu.computeCapability, program);
      }),
    );
  }

  private loadCode({ ptx, options: ptxasOptions, architecture }: Code): LoadedModule {
    const { driver, program, notes } = this.runtime;
    const report = reportOn(ptx, ptxasOptions, driver.device.gpu.computeCapability);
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
    return { index, module, architecture, report, functions: new Map() };
  }
}
