import { defineConfig } from "tsup";
import { toWasm } from "../../tools/to-wasm/plugin.js";
import shared from "../../tsup.config.js";

// The layout of the core's structs comes from its source.
const core = `${process.cwd()}/../core/src`;
const paths = { "@warplab/core": [`${core}/index.ts`], "@warplab/core/internal": [`${core}/internal.ts`] };

export default defineConfig({ ...shared, esbuildPlugins: [toWasm("src/index.ts", { paths })] });
