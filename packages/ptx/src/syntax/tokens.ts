import { InputError } from "@warplab/core";
import { LIMITS } from "../limits.js";

export function refuseAt(file: string, line: number, problem: string): never {
  throw new InputError(`${file}:${line}: ${problem}`);
}

/** Spaces and comments. The C preprocessor leaves lines that start with #. */
const BLANK = /[ \t\r\n\f\v\u00a0\ufeff]+|(?:\/\/|#)[^\n]*|\/\*[^]*?\*\//y;

/** The first that matches is taken. */
const PATTERNS = Object.entries({
  // With its dotted parts, as in ld.shared::cta.u32 and %tid.x.
  word: /(?:[a-zA-Z_$]|%[\w$])[\w$]*(?:(?:\.|::)\w+){0,32}/y,
  symbol: /<<|>>|<=|>=|==|!=|&&|\|\||\/(?!\*)|[-+*%&|^~!<>=?:;,@(){}[\]]/y,
  float: /0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}|(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+/y,
  integer: /0[xX][0-9a-fA-F]+U?|0[bB][01]+U?|\d+U?/y,
  directive: /\.[a-zA-Z_]\w*(?:::\w+){0,4}/y,
  string: /"[^"\n]*"/y,
  unclosedComment: /\/\*/y,
  unknown: /[^]/y,
  end: /$/y,
}).map(([type, pattern]) => ({ type, pattern }));

/** If it does, its `lastIndex` is where the match ends. */
function matchesAt(pattern: RegExp, source: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(source);
}

export interface Token {
  readonly type: string;
  readonly text: string;
  readonly line: number;
  readonly offset: number;
}

/** A cursor over the tokens of a module, from some point on. */
export class Tokens {
  next!: Token;
  private depth = 0;
  /** Where the line of the next token ends. */
  private lineEnd = 0;

  constructor(
    readonly source: string,
    readonly file: string,
    offset = 0,
    line = 1,
  ) {
    this.next = { type: "start", text: "", line, offset };
    this.findLineEnd(offset);
    this.advance();
  }

  /** Where the next token starts in the source. */
  get offset(): number {
    return this.next.offset;
  }

  take(): Token {
    const taken = this.next;
    if (taken.type === "end") this.fail("The file ends too early. Is it cut short?");
    this.advance();
    return taken;
  }

  is(text: string): boolean {
    return this.next.text === text;
  }

  accept(text: string): boolean {
    if (!this.is(text)) return false;
    this.advance();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.unexpected(`"${text}"`);
  }

  takeA(type: string, description: string): string {
    return this.next.type === type ? this.take().text : this.unexpected(description);
  }

  /** Items with commas between them. */
  separated<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    // An array that was pushed to keeps room for 16 more.
    return items.slice();
  }

  /** The same, perhaps none, up to a closing bracket. */
  until<T>(closing: string, item: () => T): T[] {
    const items = this.is(closing) ? [] : this.nested(() => this.separated(item));
    this.expect(closing);
    return items;
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > LIMITS.nesting) this.fail(`Brackets are nested more than ${LIMITS.nesting} deep.`);
    const result = parse();
    this.depth--;
    return result;
  }

  /** Passes over `{ … }` without making tokens of it. */
  skipBraces(): void {
    if (!this.is("{")) this.unexpected('"{"');
    const { source, offset } = this;
    const landmarks = /[{}]|\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)|"[^"\n]*"/g;
    landmarks.lastIndex = offset;
    let depth = 0;
    do {
      const found =
        landmarks.exec(source)?.[0] ?? this.fail('This "{" is never closed. Is the file cut short?');
      if (found === "{") depth++;
      else if (found === "}") depth--;
    } while (depth > 0);
    this.advance(landmarks.lastIndex);
  }

  unexpected(expected: string): never {
    const { type, text } = this.next;
    this.fail(
      `Expected ${expected}, but found ${type === "end" ? "the end of the file" : JSON.stringify(text.slice(0, 60))}.`,
    );
  }

  fail(problem: string): never {
    refuseAt(this.file, this.next.line, problem);
  }

  private findLineEnd(from: number): void {
    const found = this.source.indexOf("\n", from);
    this.lineEnd = found < 0 ? this.source.length : found;
  }

  private advance(offset = this.next.offset + this.next.text.length): void {
    const { source } = this;
    while (matchesAt(BLANK, source, offset)) offset = BLANK.lastIndex;
    let { line } = this.next;
    for (; this.lineEnd < offset; line++) this.findLineEnd(this.lineEnd + 1);
    const { type, pattern } = PATTERNS.find(({ pattern }) => matchesAt(pattern, source, offset))!;
    this.next = { type, text: source.slice(offset, pattern.lastIndex), line, offset };
    if (type === "unclosedComment") this.fail("This comment is never closed.");
  }
}
