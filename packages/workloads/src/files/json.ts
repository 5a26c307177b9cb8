import { InputError } from "@warplab/core";
import {
  findNodeAtLocation,
  type JSONVisitor,
  parseTree,
  printParseErrorCode,
  type Segment,
  visit,
} from "jsonc-parser";
import { readText } from "./read.js";

const MOST_MIB = 32;
const MOST_VALUES = 1_000_000;
const MOST_NESTING = 32;

export type JsonPath = readonly PropertyKey[];

export interface JsonDocument {
  readonly value: unknown;
  /** `file:line` of the value at a path, or of the nearest one around it. */
  placeOf(path: JsonPath): string;
  /** The whole number at a path, where it has more digits than `value` can hold. */
  longIntegerAt(path: JsonPath): bigint | undefined;
}

const SYNTAX_ERRORS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: "Expected a key in double quotes",
  ValueExpected: "Expected a value",
  ColonExpected: "Expected a colon",
  CommaExpected: "Expected a comma",
  CloseBraceExpected: "Expected a closing }",
  CloseBracketExpected: "Expected a closing ]",
  EndOfFileExpected: "Expected the end of the file",
  UnexpectedEndOfComment: "A comment is not closed",
  UnexpectedEndOfString: "A string is not closed",
  InvalidEscapeCharacter: "Write a backslash twice, or use / in a path",
  InvalidUnicode: "Write a backslash twice, or use / in a path",
  InvalidCharacter: "A string holds a tab or another control character",
  InvalidSymbol: 'Expected JSON, in which keys, text, "NaN" and "Infinity" go in straight double quotes',
};

function lineOf(text: string, path: JsonPath): number {
  let node = parseTree(text, [], { allowTrailingComma: true })!;
  for (const step of path) {
    const child = findNodeAtLocation(node, [step as Segment]);
    if (!child) break;
    node = child;
  }
  const { offset } = node.parent?.type === "property" ? node.parent : node;
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** Reads JSON that may have a byte-order mark, comments and trailing commas. A key may appear only once. */
export function readJsonDocument(file: string): JsonDocument {
  const text = readText(file, MOST_MIB);
  const longIntegers = new Map<string, bigint>();
  const outermost: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [outermost];
  let key = "";
  let values = 0;

  function fail(line: number, problem: string): never {
    throw new InputError(`${file}:${line + 1}: ${problem}.`);
  }
  function add(value: unknown, line: number): void {
    if (++values > MOST_VALUES)
      fail(line, `The file has more than the limit of ${MOST_VALUES} values. Keep long arrays in .npy files`);
    const parent = open.at(-1)!;
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  }
  function begin(container: (typeof open)[number], line: number): void {
    add(container, line);
    if (open.push(container) > MOST_NESTING + 1)
      fail(line, `Nesting is deeper than the limit of ${MOST_NESTING}`);
  }

  const visitor: JSONVisitor = {
    onObjectBegin: (_offset, _length, line) => begin({}, line),
    onArrayBegin: (_offset, _length, line) => begin([], line),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty(name, _offset, _length, line) {
      if (name === "__proto__") fail(line, `"${name}" cannot be a key`);
      if (Object.hasOwn(open.at(-1)!, name)) fail(line, `The key "${name}" appears twice. Keep one`);
      key = name;
    },
    onLiteralValue(value, offset, length, line, _column, path) {
      add(value, line);
      if (!Number.isInteger(value) || Number.isSafeInteger(value)) return;
      const digits = text.slice(offset, offset + length);
      if (/^-?\d+$/.test(digits)) longIntegers.set(JSON.stringify(path()), BigInt(digits));
    },
    onError(code, offset, length, line) {
      const found =
        length > 0 ? text.slice(offset, offset + Math.min(length, 40)).split(/[\r\n]/)[0] : "the end";
      fail(line, `${SYNTAX_ERRORS[printParseErrorCode(code)] ?? "This is not valid JSON"} (at ${found})`);
    },
  };
  visit(text, visitor, { allowTrailingComma: true });
  return {
    value: outermost[0],
    placeOf: (path) => `${file}:${lineOf(text, path)}`,
    longIntegerAt: (path) => longIntegers.get(JSON.stringify(path)),
  };
}

export function readJsonFile(path: string): unknown {
  return readJsonDocument(path).value;
}
