import { expect, test } from "vitest";
import { list } from "../src/index.js";
import { resolvePolicies } from "../src/resolve/names.js";
import { policyModule, sandbox } from "./helpers.js";

const manifest = (fields = {}) =>
  JSON.stringify({ name: "warplab-policy-mine", type: "module", exports: "./lib.js", ...fields });
const two = `${policyModule({ name: "one", exported: "const one =" })}
export const two = definePolicy({ name: "two", description: "The other." });`;

test("a module with several policies is listed whole, and one is chosen with #", async () => {
  const file = sandbox({ "two.ts": two }).path("two.ts");
  expect((await list("policies", [file])).map(({ name }) => name)).toEqual(["one", "two"]);
  expect(await resolvePolicies(`${file}#two+${file}#one:k=3`)).toMatchObject([
    { name: "two" },
    { given: { k: 3 } },
  ]);
  await expect(resolvePolicies(file)).rejects.toThrow(/exports one, two\. Choose one/);
});

test.each([
  ["exports no policy", { "p/lib.js": "export const x = 1;" }, /exports no policy; it exports x/],
  ["does not parse", { "p/lib.js": "\nexport const = 1;" }, /could not be loaded[^]*lib\.js:2/],
  ["is not built", {}, /no module to load/],
  [
    "needs another core",
    {
      "p/package.json": manifest({ peerDependencies: { "@warplab/core": "^9" } }),
      "p/lib.js": policyModule(),
    },
    /built for @warplab\/core \^9, but this warplab has \d/,
  ],
  [
    "has another API",
    { "p/lib.js": "export default { apiVersion: 99, definition: {} };" },
    /version 99 of the policy API.*Update warplab/,
  ],
])("a package that %s is refused", async (_, files, message) => {
  const error = await resolvePolicies(sandbox({ "p/package.json": manifest(), ...files }).path("p")).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ exitStatus: 2, message: expect.stringMatching(message) });
});

test("a policy that throws is named, with its hook and its own line", async () => {
  const { warplab } = sandbox({ "mine.ts": policyModule({ mark: "options.no.such" }) });
  const { status, stderr } = await warplab("run a.json --policy mine.ts");
  expect(status).toBe(1);
  expect(stderr).toMatch(/^warplab: Policy mine, hook gpu, cycle 0: .*mine\.ts:8\)\n$/);
});

test("an installed package is known by its name and its policy's, and appears in list and help", async () => {
  const { warplab, json } = sandbox({
    "package.json": '{ "dependencies": { "warplab-policy-mine": "*" } }',
    "node_modules/warplab-policy-mine/package.json": manifest({ keywords: ["warplab-policy"] }),
    "node_modules/warplab-policy-mine/lib.js": policyModule({ mark: "options.k" }),
  });
  expect((await json("run a.json --policy warplab-policy-mine:k=7")).stats["mine.mark"]).toBe(7);
  expect(await json("list stats")).toContainEqual({ name: "mine.mark", description: "What the code says" });
  expect((await warplab("run --policy mine --help")).stdout).toMatch(/k=0 +A knob/);
});
