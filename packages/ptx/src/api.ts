import type { CodeNeeds, Dim3, Execution, Kernel } from "@warplab/core/internal";

export interface PtxModule {
  readonly kernelNames: readonly string[];
  readonly symbolNames: readonly string[];
  /** A `__constant__` or `__device__` variable. */
  symbol(name: string): { address: number; bytes: number };
  /** What the module asks of ptxas for that kernel. */
  requestsOf(kernel: string): KernelRequests;
  /** Refuses, by line, anything in the kernel that cannot be run. */
  compile(kernel: string, options: CompileOptions): CompiledKernel;
}

export interface KernelRequests {
  /** `.maxnreg`, `.minnctapersm` and the like, by name, without the dot. */
  readonly directives: ReadonlyMap<string, readonly number[]>;
  /** Those that `cuobjdump` printed above the module. */
  readonly ptxasOptions: string;
  /** The `__constant__` variables of the kernel's module together. */
  readonly constantBytes: number;
}

/** A cache operator, such as "cg", for the global accesses that have none or, if forced, for all. */
export interface CacheDefault {
  readonly operator: string;
  readonly isForced: boolean;
}

/** The options of ptxas that bear on every kernel's code. */
export interface CodeSettings {
  readonly loads?: CacheDefault;
  readonly stores?: CacheDefault;
  /** False keeps lowering from making one instruction of a float's `mul` and `add`. */
  readonly fusesFloats?: boolean;
  /** False makes lowering stand in for `-O0`. */
  readonly optimises?: boolean;
}

export interface CompileOptions extends CodeNeeds, CodeSettings {
  /** Registers per thread as ptxas reported them. They are estimated from liveness when absent. */
  readonly registers?: number;
  /** The bytes of spill stores that ptxas reported with those registers. They are estimated when absent. */
  readonly spillBytes?: number;
  /** What exceeds this cap is spilled, through local loads and stores whose `ptxCount` is 0. */
  readonly maxRegisters: number;
  /** What a thread's stack gains if the kernel can recurse. */
  readonly recursionBytes?: number;
  /** Without it, coalescing and bank conflicts are not worked out. */
  readonly timing: boolean;
  /** Rearrange the code as ptxas would: fuse, predicate, unroll and hoist loads. Results stay the same. */
  readonly lowering?: boolean;
}

export interface KernelParameter {
  readonly name: string;
  /** As in "u32", "f32" or "b8". */
  readonly type: string;
  readonly bytes: number;
  readonly isArray: boolean;
  /** Where it starts among the parameters. */
  readonly offset: number;
}

export interface LaunchSettings {
  readonly grid: Dim3;
  readonly block: Dim3;
  /** Without it, each block is a cluster of its own. */
  readonly cluster?: Dim3;
  /** Its blocks all run at once, and may wait for one another. */
  readonly cooperative?: boolean;
  readonly dynamicSharedBytes: number;
  /** The bytes of each parameter. */
  readonly args: readonly Uint8Array[];
  /** What special registers tell of the GPU. */
  readonly gpu: {
    readonly sms: number;
    readonly sm: { readonly warps: number; readonly sharedUnit: number };
  };
  /** Receives what `printf` writes. */
  print(text: string): void;
  /** Is told of what hardware leaves undefined, and that does not stop the run. */
  note?(text: string): void;
}

export interface OpenLaunch extends Execution {
  /** Frees the launch's registers, shared memory and stacks. */
  close(): void;
}

export interface CompiledKernel extends Kernel {
  readonly parameters: readonly KernelParameter[];
  /** A thread's local variables and spills, without what recursion adds. */
  readonly localBytes: number;
  readonly canRecurse: boolean;
  /** It calls `malloc` or `free`, so the memory must `provideKernelHeap` first. */
  readonly usesHeap: boolean;
  /** From `.maxntid`. */
  readonly maxThreads?: number;
  /** From `.reqntid`. */
  readonly requiredBlock?: Dim3;
  /** From `.reqnctapercluster`, `.explicitcluster` and `.maxclusterrank`. */
  readonly requiredCluster?: Dim3;
  readonly needsCluster: boolean;
  readonly maxClusterBlocks?: number;
  /** Starts a launch. Several may be open at once. */
  bind(launch: LaunchSettings): OpenLaunch;
}
