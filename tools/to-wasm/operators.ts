// JavaScript's arithmetic, in WebAssembly's text format. Operands are widened to the larger type, and never narrowed
// unless the source says so. Two things are left to the source: a result that is kept or compared as an Int must fit
// one, and a whole number must not be divided by 0, which traps.
import ts from "typescript";
import { refuse, type WasmType } from "./source.js";

export interface Value {
  readonly code: string;
  readonly type: WasmType;
  readonly constant?: number;
  /** For arithmetic on Ints: the same in 64 bits, where it cannot overflow. */
  readonly exact?: string;
}

const WIDTHS: readonly WasmType[] = ["i32", "i64", "f64"];

/** Adding it leaves a whole number below 2^51 in the low bits of a float, which is much faster than V8's conversion. */
const SHIFTER = 2 ** 52 + 2 ** 51;

const ARITHMETIC: Record<string, string> = { "+": "add", "-": "sub", "*": "mul" };
const COMPARISONS: Record<string, string> = {
  "===": "eq",
  "!==": "ne",
  "<": "lt_s",
  "<=": "le_s",
  ">": "gt_s",
  ">=": "ge_s",
};
const BITWISE: Record<string, string> = {
  "&": "and",
  "|": "or",
  "^": "xor",
  "<<": "shl",
  ">>": "shr_s",
  ">>>": "shr_u",
};

export function literal(constant: number): Value {
  const type = (constant | 0) === constant ? "i32" : Number.isSafeInteger(constant) ? "i64" : "f64";
  return { code: `(${type}.const ${constant})`, type, constant };
}

export function int(code: string): Value {
  return { code, type: "i32" };
}

export function widest(...values: Value[]): WasmType {
  return WIDTHS[Math.max(...values.map(({ type }) => WIDTHS.indexOf(type)))];
}

export function widen(node: ts.Node, { code, type, exact }: Value, to: WasmType): string {
  if (type === to) return code;
  if (exact) return widen(node, { code: exact, type: "i64" }, to);
  if (!WIDTHS.includes(type) || WIDTHS.indexOf(type) > WIDTHS.indexOf(to))
    refuse(node, `an ${type} does not fit an ${to}. Give it a wider type, or cut it with \`| 0\`.`);
  return to === "i64" ? `(i64.extend_i32_s ${code})` : `(f64.convert_${type}_s ${code})`;
}

function low32(node: ts.Node, value: Value): string {
  if (value.type === "f64") refuse(node, "round a Float before taking its bits.");
  return value.type === "i64" ? `(i32.wrap_i64 ${value.code})` : value.code;
}

/** Applies an instruction to the operands' common type. */
export function apply(node: ts.Node, instruction: string, a: Value, b: Value, type = widest(a, b)): Value {
  const name = type === "f64" ? instruction.replace("_s", "") : instruction;
  return { code: `(${type}.${name} ${widen(node, a, type)} ${widen(node, b, type)})`, type };
}

export function binary(node: ts.Node, operator: string, a: Value, b: Value): Value {
  if (operator === "**" && a.constant !== undefined && b.constant !== undefined)
    return literal(a.constant ** b.constant);
  if (operator === "/") return apply(node, "div", a, b, "f64");
  if (operator === "%" && widest(a, b) !== "f64") return apply(node, "rem_s", a, b);
  if (operator in ARITHMETIC) {
    const result = apply(node, ARITHMETIC[operator], a, b);
    return result.type === "i32"
      ? { ...result, exact: apply(node, ARITHMETIC[operator], a, b, "i64").code }
      : result;
  }
  if (operator in COMPARISONS) return int(apply(node, COMPARISONS[operator], a, b).code);
  if (operator === ">>>" && (b.constant ?? 0) % 32 === 0) refuse(node, "its result may not fit an Int.");
  if (operator in BITWISE) return int(`(i32.${BITWISE[operator]} ${low32(node, a)} ${low32(node, b)})`);
  return refuse(node, `there is no ${operator} on these operands.`);
}

export function unary(node: ts.PrefixUnaryExpression, value: Value): Value {
  switch (node.operator) {
    case ts.SyntaxKind.MinusToken:
      if (value.type === "f64") return { code: `(f64.neg ${value.code})`, type: "f64" };
      return value.constant === undefined ? binary(node, "-", literal(0), value) : literal(-value.constant);
    case ts.SyntaxKind.TildeToken:
      return binary(node, "^", value, literal(-1));
    case ts.SyntaxKind.ExclamationToken:
      return binary(node, "===", value, literal(0));
    default:
      return value;
  }
}

/** @param save Returns code that keeps a value in a new local, and that local. */
export function math(
  node: ts.Node,
  name: string,
  [a, b]: readonly Value[],
  save: (value: Value) => [string, Value],
): Value {
  if (name === "imul") return int(`(i32.mul ${low32(node, a)} ${low32(node, b)})`);
  if (name === "clz32") return int(`(i32.clz ${low32(node, a)})`);
  if (name === "round") {
    // Adding a half first would round up the float just below it.
    const [saveA, given] = save({ code: widen(node, a, "f64"), type: "f64" });
    const [saveUp, up] = save(math(node, "ceil", [given], save));
    const isTooFar = binary(node, ">", binary(node, "-", up, literal(0.5)), given);
    return {
      code: `(block (result i64) ${saveA} ${saveUp} ${binary(node, "-", up, isTooFar).code})`,
      type: "i64",
    };
  }
  if (name === "floor" || name === "ceil") {
    const bits = `(i64.reinterpret_f64 (f64.add (f64.${name} ${widen(node, a, "f64")}) (f64.const ${SHIFTER})))`;
    return { code: `(i64.sub ${bits} (i64.reinterpret_f64 (f64.const ${SHIFTER})))`, type: "i64" };
  }
  if (name !== "max" && name !== "min") refuse(node, `Math.${name} is not supported.`);
  if (b === undefined) refuse(node, "it takes two arguments.");
  const type = widest(a, b);
  const [[saveA, first], [saveB, second]] = [a, b].map((one) => save({ code: widen(node, one, type), type }));
  const takesFirst = binary(node, name === "max" ? ">" : "<", first, second).code;
  return {
    code: `(block (result ${type}) ${saveA} ${saveB} (select ${first.code} ${second.code} ${takesFirst}))`,
    type,
  };
}
