// Expressions, as graphs that are cheap to build and turn into code only where they are used.

import type { WasmType } from "./encoding.js";
import type { FunctionBuilder } from "./function.js";

interface Node {
  /** Code must reach them only through this, since `substitution` replaces it. */
  readonly args: readonly Expression[];
  /** `FunctionBuilder`'s notes: the last statement that used this, and the last that used it more than once. */
  usedIn?: number;
  sharedIn?: number;
  /** The last `PlaceholderSearch` that came by. */
  visitedIn?: number;
}

export interface Value<T extends WasmType = WasmType> extends Node {
  readonly type: T;
  /** The value of an `i32`, or of every 32-bit lane of a `v128`, if it is known. */
  readonly constant?: number;
  /** Leaves the value on the stack. */
  emit(f: FunctionBuilder): void;
}

/** Several values that are computed together. */
export interface Tuple extends Node {
  emitAll(f: FunctionBuilder): readonly Local[];
}

export type Expression = Value | Tuple;
export type I32 = Value<"i32">;
export type V128 = Value<"v128">;

const NO_ARGS: readonly never[] = [];

/** One wasm instruction, applied to its arguments. */
export class Primitive<T extends WasmType> implements Value<T> {
  usedIn = 0;
  sharedIn = 0;
  visitedIn = 0;

  constructor(
    readonly type: T,
    readonly code: readonly number[],
    readonly args: readonly Value[],
    /** An unsigned number that follows the code, such as a load's offset. */
    readonly immediate?: number,
  ) {}

  emit(f: FunctionBuilder): void {
    for (let i = 0; i < this.args.length; i++) f.push(this.args[i]);
    f.code.bytes(this.code);
    if (this.immediate !== undefined) f.code.unsigned(this.immediate);
  }
}

export class IntConstant implements I32 {
  readonly type = "i32";
  readonly args = NO_ARGS;

  constructor(readonly constant: number) {}

  emit(f: FunctionBuilder): void {
    f.code.byte(0x41).signed(this.constant);
  }
}

export class VectorConstant implements V128 {
  readonly type = "v128";
  readonly args = NO_ARGS;
  readonly constant: number | undefined;

  constructor(private readonly words: readonly number[]) {
    const first = words[0];
    this.constant = first === words[1] && first === words[2] && first === words[3] ? first | 0 : undefined;
  }

  emit(f: FunctionBuilder): void {
    f.code.byte(0xfd).byte(0x0c);
    for (let i = 0; i < this.words.length; i++) f.code.word(this.words[i]);
  }
}

export class Local<T extends WasmType = WasmType> implements Value<T> {
  readonly args = NO_ARGS;

  constructor(
    readonly type: T,
    readonly index: number,
  ) {}

  emit(f: FunctionBuilder): void {
    f.code.byte(0x20).unsigned(this.index);
  }
}

/** Lanes whose meaning depends on where they are used, such as a register's. See `FunctionBuilder.resolve`. */
export class Placeholder implements V128 {
  readonly type = "v128";
  readonly args = NO_ARGS;
  readonly constant = undefined;
  usedIn = 0;
  sharedIn = 0;
  visitedIn = 0;

  emit(f: FunctionBuilder): void {
    f.push(f.resolve(this));
  }
}

/** The first `count` members of a tuple of vectors. */
export function membersOf(tuple: Tuple, count: number): V128[] {
  return Array.from({ length: count }, (_, index) => ({
    type: "v128",
    args: [tuple],
    emit(f) {
      f.push(f.members(this.args[0] as Tuple)[index]);
    },
  }));
}

/** Rebuilds expressions with their placeholders replaced. What they shared stays shared. */
export function substitution(replace: (placeholder: Placeholder) => V128): (value: V128) => V128 {
  const done = new Map<Expression, Expression>();
  const rebuild = (node: Expression): Expression => {
    if (node instanceof Placeholder) return replace(node);
    if (node.args.length === 0) return node;
    if (!done.has(node)) {
      const args = node.args.map(rebuild);
      const isSame = args.every((arg, index) => arg === node.args[index]);
      done.set(
        node,
        isSame
          ? node
          : node instanceof Primitive
            ? new Primitive(node.type, node.code, args as Value[], node.immediate)
            : { ...node, args },
      );
    }
    return done.get(node)!;
  };
  return rebuild as (value: V128) => V128;
}

let searches = 0;

/** Finds the placeholders of a class that expressions depend on, once each. Only the newest search may be used. */
export class PlaceholderSearch<T extends Placeholder> {
  readonly found: T[] = [];
  private readonly number = ++searches;

  constructor(private readonly kind: abstract new (...args: never[]) => T) {}

  visit(node: Expression): void {
    if (node.visitedIn === this.number) return;
    if (node instanceof this.kind) this.found.push(node);
    else if (node.args.length === 0) return;
    node.visitedIn = this.number;
    this.visitAll(node.args);
  }

  visitAll(nodes: readonly Expression[]): void {
    for (let i = 0; i < nodes.length; i++) this.visit(nodes[i]);
  }
}
