import { ByteWriter, TYPE_CODES, type WasmType } from "./encoding.js";
import type { ModuleBuilder, Routine } from "./module.js";
import { i32 } from "./ops.js";
import { type Expression, type I32, Local, Placeholder, type Tuple, type V128, type Value } from "./value.js";

const BLOCK = 0x02;
const LOOP = 0x03;
const IF = 0x04;
const ELSE = 0x05;
const END = 0x0b;
const BRANCH_IF = 0x0d;
const RETURN = 0x0f;
const CALL = 0x10;
const DROP = 0x1a;
const LOCAL_SET = 0x21;
const LOCAL_TEE = 0x22;
const NO_RESULT = 0x40;

const HOST_LINE_BYTES = 64;

/** An instruction that leaves nothing on the stack, such as a store. */
export interface Statement {
  readonly args: readonly Value[];
  readonly code: readonly number[];
  /** An unsigned number that follows the code. */
  readonly immediate?: number;
}

/** A placeholder is mostly a load, and V8 never merges two of those. */
function isWorthSharing(node: Expression): boolean {
  return node.args.length > 0 || node instanceof Placeholder;
}

let statementsWritten = 0;
const header = new ByteWriter();

/** Writes the statements of one function. Within a statement, a shared subexpression is computed once. */
export class FunctionBuilder {
  readonly parameters: readonly Local[];
  /** Gives placeholders their meaning. */
  resolve: (placeholder: Placeholder) => V128 = () => {
    throw new Error("A helper must get its registers as arguments.");
  };

  private readonly localTypes: WasmType[] = [];
  private computed = new Map<Expression, readonly Local[]>();
  /** The number of the statement being written, or 0 between statements. */
  private statement = 0;

  constructor(
    readonly module: ModuleBuilder,
    parameterTypes: readonly WasmType[],
    readonly code: ByteWriter,
  ) {
    this.parameters = parameterTypes.map((type, index) => new Local(type, index));
  }

  local<T extends WasmType>(type: T): Local<T> {
    return new Local(type, this.parameters.length + this.localTypes.push(type) - 1);
  }

  /** A new local that holds the value as it is now. */
  let<T extends WasmType>(value: Value<T>): Local<T> {
    const local = this.local(value.type);
    this.set(local, value);
    return local;
  }

  /** The same for several values, which share their subexpressions. */
  letAll<T extends WasmType>(values: readonly Value<T>[]): Local<T>[] {
    this.pushAll(values);
    return this.popAll(values.map((value) => value.type));
  }

  set<T extends WasmType>(local: Local<T>, value: Value<T>): void {
    this.pushAll([value]);
    this.code.byte(LOCAL_SET).unsigned(local.index);
  }

  do(statement: Statement): void {
    this.pushAll(statement.args);
    this.code.bytes(statement.code);
    if (statement.immediate !== undefined) this.code.unsigned(statement.immediate);
  }

  /** Has the host fetch a range into its cache. Wasm has no prefetch, but a load may trap and so is never dropped. */
  prefetch(address: I32, offset: number, bytes: number): void {
    for (let line = offset; line < offset + bytes; line += HOST_LINE_BYTES)
      this.do({ args: [i32.load(address, line)], code: [DROP] });
  }

  call(routine: Routine, ...args: Value[]): Local[] {
    this.do({ args, code: [CALL], immediate: this.module.indexOf(routine) });
    return this.popAll(routine.results);
  }

  /** Calls JavaScript, which gets the arguments as signed integers. */
  callHost(id: I32, first: I32 = i32.const(0), second: I32 = i32.const(0)): void {
    this.do({ args: [id, first, second], code: [CALL, 0] });
  }

  return(...values: Value[]): void {
    this.do({ args: values, code: [RETURN] });
  }

  if(condition: I32, then: () => void, otherwise?: () => void): void {
    this.pushAll([condition]);
    this.code.byte(IF).byte(NO_RESULT);
    this.arm(then);
    if (otherwise) {
      this.code.byte(ELSE);
      this.arm(otherwise);
    }
    this.code.byte(END);
  }

  /** Runs the body if no condition is zero. Each is a branch of its own, which V8 compiles better than their `and`. */
  ifAll(conditions: readonly I32[], then: () => void): void {
    if (conditions.length === 0) then();
    else this.if(conditions[0], () => this.ifAll(conditions.slice(1), then));
  }

  /** Runs the body, and again for as long as what it returns is not zero. */
  repeat(body: () => I32): void {
    this.code.byte(LOOP).byte(NO_RESULT);
    this.do({ args: [body()], code: [BRANCH_IF, 0, END] });
  }

  /** Runs the body, which may call `leaveIf`, outside any `if` or loop of its own, to skip its rest. */
  block(body: (leaveIf: (condition: I32) => void) => void): void {
    this.code.byte(BLOCK).byte(NO_RESULT);
    body((condition) => this.do({ args: [condition], code: [BRANCH_IF, 0] }));
    this.code.byte(END);
  }

  /** Runs the body for the index of each set bit, lowest first. At least one must be set. */
  forEachBit(bits: I32, body: (index: I32) => void): void {
    const rest = this.let(bits);
    this.repeat(() => {
      body(this.let(i32.ctz(rest)));
      this.set(rest, i32.and(rest, i32.sub(rest, i32.const(1))));
      return rest;
    });
  }

  /** For statements that are needed in several places: only the first call works their code out, and later ones copy it. */
  reusable<T>(write: () => T): () => T {
    let first: { start: number; result: T; end: number } | undefined;
    return () => {
      if (first) this.code.repeat(first.start, first.end);
      else first = { start: this.code.length, result: write(), end: this.code.length };
      return first.result;
    };
  }

  /** For a `Value`'s own `emit`: leaves one of its arguments on the stack. */
  push(value: Value): void {
    if (value.sharedIn !== this.statement) return value.emit(this);
    const known = this.computed.get(value);
    if (known) return known[0].emit(this);
    value.emit(this);
    const local = this.local(value.type);
    this.code.byte(LOCAL_TEE).unsigned(local.index);
    this.computed.set(value, [local]);
  }

  members(tuple: Tuple): readonly Local[] {
    const members = this.computed.get(tuple) ?? tuple.emitAll(this);
    this.computed.set(tuple, members);
    return members;
  }

  /** Adds the function to the code section. */
  writeTo(section: ByteWriter): void {
    const body = this.code.byte(END).written;
    const locals = header.clear().list(this.localTypes, (type, to) => to.byte(1).byte(TYPE_CODES[type]));
    section
      .unsigned(locals.length + body.length)
      .append(locals.written)
      .append(body);
  }

  private pushAll(values: readonly Value[]): void {
    const isOutermost = this.statement === 0;
    if (isOutermost) {
      this.statement = ++statementsWritten;
      for (let i = 0; i < values.length; i++) this.noteUse(values[i]);
    }
    for (let i = 0; i < values.length; i++) this.push(values[i]);
    if (!isOutermost) return;
    if (this.computed.size > 0) this.computed.clear();
    this.statement = 0;
  }

  private popAll<T extends WasmType>(types: readonly T[]): Local<T>[] {
    const locals = types.map((type) => this.local(type));
    for (let i = locals.length - 1; i >= 0; i--) this.code.byte(LOCAL_SET).unsigned(locals[i].index);
    return locals;
  }

  private noteUse(node: Expression): void {
    if (!isWorthSharing(node)) return;
    if (node.usedIn === this.statement) node.sharedIn = this.statement;
    else for (let i = 0; i < node.args.length; i++) this.noteUse(node.args[i]);
    node.usedIn = this.statement;
  }

  /** What one arm of an `if` computes is not there for the code after it. */
  private arm(body: () => void): void {
    const before = this.computed;
    if (this.statement === 0) return body();
    this.computed = new Map(before);
    body();
    this.computed = before;
  }
}
