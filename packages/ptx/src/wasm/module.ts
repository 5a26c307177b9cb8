import { ByteWriter, TYPE_CODES, type WasmType } from "./encoding.js";
import { FunctionBuilder } from "./function.js";
import { i32 } from "./ops.js";
import type { I32 } from "./value.js";

export const MAX_PAGES = 65536;

/** A wasm function that is added to a module when its code first calls it. Its name must say all about it. */
export interface Routine {
  readonly name: string;
  readonly parameters: readonly WasmType[];
  readonly results: readonly WasmType[];
  build(f: FunctionBuilder): void;
}

/** A routine whose parameters, and its result if it has one, are 32-bit integers. */
export function routine(
  name: string,
  parameterCount: number,
  build: (f: FunctionBuilder, ...parameters: I32[]) => void,
  results: readonly WasmType[] = [],
): Routine {
  const parameters = Array<WasmType>(parameterCount).fill("i32");
  return { name, parameters, results, build: (f) => build(f, ...(f.parameters as readonly I32[])) };
}

export type HostFunction = (first: number, second: number) => void;

const Section = { Custom: 0, Type: 1, Import: 2, Function: 3, Export: 7, Code: 10 };
const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SHARED_MEMORY = [2, 3, 1, ...new ByteWriter().unsigned(MAX_PAGES).written];
const FUNCTION_TABLE = [1, 0x70, 0, 0];
const HOST_IMPORTS = 1;
const FUNCTION_NAMES = 1;

function writeFunctionType(lists: readonly (readonly WasmType[])[], to: ByteWriter): void {
  to.byte(0x60);
  for (const types of lists) to.list(types, (type) => to.byte(TYPE_CODES[type]));
}

/** Builds a module that imports the device's memory, one way into JavaScript, and perhaps a table. */
export class ModuleBuilder {
  private readonly types = new Map<string, { index: number; lists: (readonly WasmType[])[] }>();
  private readonly indices = new Map<string, number>();
  private readonly routines: Routine[] = [];
  private readonly hosts: HostFunction[] = [];

  constructor(
    readonly memory: WebAssembly.Memory,
    private readonly table?: WebAssembly.Table,
  ) {}

  typeIndex(parameters: readonly WasmType[], results: readonly WasmType[]): number {
    const key = `${parameters}>${results}`;
    if (!this.types.has(key)) this.types.set(key, { index: this.types.size, lists: [parameters, results] });
    return this.types.get(key)!.index;
  }

  indexOf(routine: Routine): number {
    if (!this.indices.has(routine.name)) {
      this.indices.set(routine.name, HOST_IMPORTS + this.routines.push(routine) - 1);
    }
    return this.indices.get(routine.name)!;
  }

  /** The id to hand to `FunctionBuilder.callHost`. */
  host(callback: HostFunction): I32 {
    return i32.const(this.hosts.push(callback) - 1);
  }

  /** Compiles the module, and returns these routines as functions, by name. */
  instantiate(exported: readonly Routine[]): WebAssembly.Exports {
    for (const each of exported) this.indexOf(each);
    const module = new WebAssembly.Module(this.encode(exported));
    const { hosts, memory, table } = this;
    const host = (id: number, first: number, second: number): void => hosts[id](first, second);
    return new WebAssembly.Instance(module, { "": { host, memory, ...(table && { table }) } }).exports;
  }

  private encode(exported: readonly Routine[]): Uint8Array<ArrayBuffer> {
    const { routines } = this;
    const [bodies, body] = [new ByteWriter(), new ByteWriter()];
    // Building one routine may add others.
    for (const each of routines) {
      const f = new FunctionBuilder(this, each.parameters, body.clear());
      each.build(f);
      f.writeTo(bodies);
    }
    const signatures = routines.map((each) => this.typeIndex(each.parameters, each.results));
    const imports = {
      host: [0, this.typeIndex(["i32", "i32", "i32"], [])],
      memory: SHARED_MEMORY,
      ...(this.table && { table: FUNCTION_TABLE }),
    };
    const part = (): ByteWriter => new ByteWriter();
    // For profilers.
    const names = part().list(routines, (each, to) => to.unsigned(this.indexOf(each)).text(each.name));
    const sections: [number, ByteWriter][] = [
      [Section.Type, part().list([...this.types.values()], ({ lists }, to) => writeFunctionType(lists, to))],
      [
        Section.Import,
        part().list(Object.entries(imports), ([name, kind], to) => to.text("").text(name).bytes(kind)),
      ],
      [Section.Function, part().list(signatures, (index, to) => to.unsigned(index))],
      [
        Section.Export,
        part().list(exported, (each, to) => to.text(each.name).byte(0).unsigned(this.indexOf(each))),
      ],
      [Section.Code, part().unsigned(routines.length).append(bodies.written)],
      [Section.Custom, part().text("name").byte(FUNCTION_NAMES).sized(names.written)],
    ];
    return sections.reduce(
      (all, [id, contents]) => all.byte(id).sized(contents.written),
      part().bytes(HEADER),
    ).written;
  }
}
