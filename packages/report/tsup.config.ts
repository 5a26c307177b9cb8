import { transform } from "esbuild";
import { defineConfig, type Options } from "tsup";
import shared from "../../tsup.config.js";

// We use a part of Plot, d3 and linkedom, which is bundled. Installed whole, they would be sixty packages.
export default defineConfig({
  ...shared,
  entry: ["src/index.ts", "src/numbers.ts"],
  splitting: false,
  // linkedom draws on a canvas if this is installed. Our charts are SVG.
  external: ["canvas"],
  // Minifying saves half a megabyte. It comes last, since the licences are found by the bundle's comments.
  plugins: [
    ...(shared as Options).plugins!,
    {
      name: "minify",
      renderChunk: async (code) => ({
        code: (await transform(code, { minify: true, format: "esm", legalComments: "inline" })).code,
      }),
    },
  ],
});
