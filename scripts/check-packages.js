// Checks that each built package is fit to publish.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { packages, readManifest, root } from "./workspaces.js";

const core = readManifest("packages/core");

async function problemsOf({ folder, manifest }) {
  const { messages, pkg } = await publint({ pkgDir: join(root, folder), level: "warning", pack: "npm" });
  const problems = messages.map((message) => formatMessage(message, pkg));
  for (const file of ["README.md", "LICENSE"])
    if (!existsSync(join(root, folder, file))) problems.push(`It has no ${file}.`);
  if (!manifest.exports?.["."]?.types) problems.push("Its exports name no types.");
  const needs = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  if (
    manifest.name.startsWith("@warplab/policy-") &&
    (manifest.dependencies || needs.join() !== "@warplab/core")
  ) {
    problems.push("A policy package needs nothing but its peer, @warplab/core.");
  }
  const range = manifest.dependencies?.[core.name];
  if (range && range !== core.version)
    problems.push(
      `It may use @warplab/core/internal, so it must depend on exactly ${core.version} of the core.`,
    );
  return problems.map((problem) => `${folder}: ${problem}`);
}

const problems = (await Promise.all(packages.map(problemsOf))).flat();
console.log(problems.join("\n") || `All ${packages.length} packages are fit to publish.`);
process.exitCode = problems.length > 0 ? 1 : 0;
