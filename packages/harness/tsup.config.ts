import { defineConfig, type Options } from "tsup";
import shared from "../../tsup.config.js";

const library = shared as Options;

/** Commander loads `child_process` for commands that are programs of their own. We have none. */
const noChildProcesses: NonNullable<Options["esbuildPlugins"]>[number] = {
  name: "no-child-processes",
  setup(build) {
    build.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes("commander") ? { path, namespace: "empty" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "" }));
  },
};

export default defineConfig([
  { ...library, clean: ["!types/**", "!entries/**"] },
  // Each program is one CommonJS file. There a part runs, and loads its packages, only once it is imported,
  // and Node's asynchronous loader never starts.
  {
    ...library,
    entry: ["src/entries/*.ts"],
    outDir: "dist/entries",
    clean: true,
    format: "cjs",
    shims: true,
    external: ["@colors/colors"],
    esbuildPlugins: [noChildProcesses],
    esbuildOptions(options) {
      options.supported = { "dynamic-import": false };
    },
  },
]);
