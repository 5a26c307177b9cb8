import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type Options } from "tsup";

type EsbuildPlugin = NonNullable<Options["esbuildPlugins"]>[number];

/** What every run needs. Node takes a millisecond or two for each file, and far more to import CommonJS. */
const BUNDLED_LIBRARIES = [
  "@petamoriken/float16",
  "cli-table3",
  "commander",
  "fastest-levenshtein",
  "jsonc-parser",
  "zod",
];

/** An `import` of one of Node's modules loads all that the module would put off, such as the streams of `fs`. */
const lazyBuiltins: EsbuildPlugin = {
  name: "lazy-builtins",
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: "builtin", sideEffects: false }));
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

/** esbuild heads each file's code with its path, which tells which libraries a bundle holds. */
function licencesOf(code: string): string {
  const folders = new Set(code.match(/(?<=^\/\/ )\S*node_modules\/(@[\w.-]+\/)?[\w.-]+/gm));
  const notice = (folder: string): string => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name))!;
    return `/*! Includes ${folder.split("node_modules/").at(-1)}.\n${readFileSync(join(folder, file), "utf8")}*/\n`;
  };
  return [...folders].map(notice).join("");
}

// Every package builds with this file.
export default defineConfig({
  entry: ["src/index.ts"],
  format: "esm",
  target: "es2023",
  clean: ["!types/**"],
  removeNodeProtocol: false,
  silent: true,
  // Folds constants into the code that uses them. A bundle otherwise loads each one from a variable.
  minifySyntax: true,
  noExternal: BUNDLED_LIBRARIES,
  esbuildOptions(options) {
    options.mainFields = ["module", "main"];
  },
  esbuildPlugins: [lazyBuiltins],
  plugins: [{ name: "licences", renderChunk: (code) => ({ code: code + licencesOf(code) }) }],
});
