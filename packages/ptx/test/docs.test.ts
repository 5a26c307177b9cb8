import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { supportedInstructions } from "../src/isa/index.js";
import { LIMITS } from "../src/limits.js";
import { supportedSpecialRegisters } from "../src/program/special-registers.js";

const path = fileURLToPath(new URL("../../../docs/ptx.md", import.meta.url));
const page = readFileSync(path, "utf8");

test("docs/ptx.md lists what is supported (-u brings it up to date)", async () => {
  const generated = {
    "special registers": supportedSpecialRegisters()
      .map((name) => `\`${name}\``)
      .join(", "),
    instructions: Object.entries(supportedInstructions())
      .map(([family, forms]) => `### ${family}\n\n\`\`\`\n${forms.join("\n")}\n\`\`\``)
      .join("\n\n"),
  };
  const current = page.replace(
    /<!-- ([a-z ]+) -->[^]*?<!-- end -->/g,
    (_, name) => `<!-- ${name} -->\n\n${generated[name]}\n\n<!-- end -->`,
  );
  await expect(current).toMatchFileSnapshot(path);
});

test.each(Object.entries(LIMITS))("it gives the limit on %s", (_, limit) => {
  expect(page).toContain(`| ${limit.toLocaleString("en-US")} `);
});
