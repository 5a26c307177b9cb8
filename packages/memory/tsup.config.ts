import { defineConfig } from "tsup";
import { toWasm } from "../../tools/to-wasm/plugin.js";
import shared from "../../tsup.config.js";

// The layout of the core's structs comes from its source.
const paths = { "@warplab/core": [`${process.cwd()}/../core/src/index.ts`] };

export default defineConfig({ ...shared, esbuildPlugins: [toWasm("src/index.ts", { paths })] });
