import { namesUsedAsValues } from "../program/calling.js";
import { displacement } from "../program/scope.js";
import { bytesOf, elementBytes, isOpaque } from "../syntax/declarations.js";
import { refuseAt } from "../syntax/tokens.js";
import type {
  Declaration,
  FunctionSyntax,
  Initialiser,
  Literal,
  ModuleSyntax,
  Name,
  Statement,
} from "../syntax/tree.js";
import { literalBits } from "../syntax/types.js";
import type { DeviceMemory } from "./device-memory.js";
import { alignUp, type Extent } from "./heap.js";

const FUNCTION_SPACING = 16;

function isList(values: Initialiser): values is readonly Initialiser[] {
  return Array.isArray(values);
}

export function namesIn(values: Initialiser | undefined): string[] {
  if (!values) return [];
  return isList(values) ? values.flatMap(namesIn) : values.kind === "name" ? [values.name] : [];
}

function namesInitialising(body: readonly Statement[]): string[] {
  return body.flatMap((each) =>
    each.kind === "scope"
      ? namesInitialising(each.body)
      : each.kind === "declaration"
        ? namesIn(each.initialiser)
        : [],
  );
}

/** A module whose global and constant variables are in memory. */
export class ModuleImage {
  readonly symbols = new Map<string, Extent>();
  private readonly placed = new Map<Declaration, Extent>();
  private readonly functionAddresses = new Map<FunctionSyntax | undefined, number>();
  private pointedAt: FunctionSyntax[] | undefined;

  constructor(
    readonly syntax: ModuleSyntax,
    readonly memory: DeviceMemory,
  ) {
    for (const each of new Set(syntax.functions.values())) {
      this.functionAddresses.set(each, FUNCTION_SPACING * (this.functionAddresses.size + 1));
    }
    const stored = [...syntax.variables.values()].filter(
      (each) => (each.space === "global" || each.space === "const") && !each.isExtern && !isOpaque(each),
    );
    // One variable may be initialised with the address of a later one.
    for (const each of stored) this.symbols.set(each.name, this.allocate(each));
    for (const each of stored) this.initialise(each);
  }

  /** As ptxas lays out the module's constant bank. */
  get constantBytes(): number {
    return [...this.syntax.variables.values()]
      .filter(({ space, isExtern }) => space === "const" && !isExtern)
      .reduce((end, each) => alignUp(end, each.alignment) + bytesOf(each), 0);
  }

  get hasLateVariables(): boolean {
    return this.placed.size > this.symbols.size;
  }

  /** Variables that are declared within a function get their room when it is first compiled. */
  place(declaration: Declaration): Extent {
    if (!this.placed.has(declaration)) {
      const { isExtern, name, space } = declaration;
      if (isExtern)
        this.refuse(
          declaration,
          `${name} is defined in another module. Put the PTX that defines it in the same file.`,
        );
      if (space !== "global" && space !== "const")
        this.refuse(declaration, `A .${space} variable must be declared within a function.`);
      this.allocate(declaration);
      this.initialise(declaration);
    }
    return this.placed.get(declaration)!;
  }

  functionAddress(name: string): number | undefined {
    return this.functionAddresses.get(this.syntax.functions.get(name));
  }

  /** The functions whose addresses are taken anywhere in the module. */
  functionsPointedAt(): readonly FunctionSyntax[] {
    if (!this.pointedAt) {
      const { functions, variables } = this.syntax;
      const bodies = [...functions.values()].map((each) => each.body?.() ?? []);
      const names = [...bodies, [...variables.values()]].flatMap((body) => [
        ...namesUsedAsValues(body),
        ...namesInitialising(body),
      ]);
      this.pointedAt = [...new Set(names.flatMap((name) => functions.get(name) ?? []))];
    }
    return this.pointedAt;
  }

  private allocate(declaration: Declaration): Extent {
    const [name, bytes] = [declaration.name, bytesOf(declaration)];
    if (bytes >= 2 ** 32)
      this.refuse(declaration, `${name} is larger than the memory that can be simulated.`);
    const extent = { name, address: this.memory.allocate(name, bytes), bytes };
    this.placed.set(declaration, extent);
    return extent;
  }

  private initialise(declaration: Declaration): void {
    const { initialiser, name, vectorLength, dimensions } = declaration;
    if (!initialiser) return;
    const { address, bytes } = this.placed.get(declaration)!;
    const memory = this.memory.bytes(address, bytes);
    const scalarBytes = elementBytes(declaration) / vectorLength;
    const lengths = [...dimensions, vectorLength];
    const fill = (values: Initialiser, start: number, room: number, depth: number): void => {
      if (!isList(values)) {
        let bits = this.bitsOf(values, declaration);
        for (let i = 0; i < scalarBytes; i++, bits >>= 8n) memory[start + i] = Number(bits & 0xffn);
        return;
      }
      // Scalars may also fill several dimensions from one flat list.
      const stride = values.some(isList) ? room / (lengths[depth] ?? 1) : scalarBytes;
      if (values.length * stride > room)
        this.refuse(declaration, `${name} has more initial values than elements.`);
      values.forEach((value, index) => fill(value, start + index * stride, stride, depth + 1));
    };
    fill(initialiser, 0, bytes, 0);
  }

  private bitsOf(value: Literal | Name, declaration: Declaration): bigint {
    if (value.kind !== "name") {
      return (
        literalBits(value, declaration.type) ??
        this.refuse(declaration, `A float cannot initialise a .${declaration.type}.`)
      );
    }
    const address =
      this.symbols.get(value.name)?.address ??
      this.functionAddress(value.name) ??
      this.refuse(
        declaration,
        `${value.name} is not a function, or a global or constant variable, of this module.`,
      );
    return (
      (BigInt(address) + displacement(value, this.syntax.variables.get(value.name))) >>
      BigInt(8 * (value.byte ?? 0))
    );
  }

  private refuse({ line }: Declaration, problem: string): never {
    refuseAt(this.syntax.file, line, problem);
  }
}
