// Users' code: a .ts or .js file, a package folder, or an installed package.
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError, isWarplabError, unknownName } from "@warplab/core/internal";
import type { Jiti } from "jiti";
import { thrownAt } from "../errors.js";
import {
  enclosingPackage,
  findPackage,
  installedWithKeyword,
  ownPackages,
  readManifest,
} from "./packages.js";

export interface PluginKind<T> {
  readonly noun: "policy" | "workload";
  readonly definer: string;
  is(value: unknown): value is T;
}

export interface Found<T> {
  readonly value: T;
  /** The module that it came from, unless it is bundled. */
  readonly entry?: string;
}

const MODULE_FILE = /\.[cm]?[jt]s$/;
const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*/;

let loader: Promise<Jiti> | undefined;

async function createLoader(): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  const own = ownPackages();
  const alias = Object.fromEntries([...own].map(([name, folder]) => [name, join(folder, "dist/index.js")]));
  return createJiti(import.meta.url, {
    // A file outside any project imports the packages of the warplab that runs it.
    alias: { ...alias, "@warplab/core/internal": alias["@warplab/core"] },
    // Interop puts a proxy around each module, which every use of an import in a hook would go through.
    interopDefault: false,
    // Many users of one machine would share the default place, and so run one another's code.
    fsCache: join(own.get("@warplab/harness")!, "node_modules/.cache/jiti"),
  });
}

async function resolveModule(specifier: string, folder: string): Promise<string | undefined> {
  const jiti = await (loader ??= createLoader());
  const parentURL = pathToFileURL(join(folder, "package.json"));
  const url = jiti.esmResolve(specifier, { parentURL, try: true });
  return url && fileURLToPath(url);
}

/** A folder's source comes before what was built from it, so that an edit counts without a build. */
async function entryOfFolder(folder: string, written: string): Promise<string> {
  const source = join(folder, "src/index.ts");
  if (existsSync(source)) return source;
  const { name, exports, main = "index" } = readManifest(folder);
  const entry = await resolveModule(name && exports ? name : join(folder, main), folder);
  if (entry) return entry;
  throw new InputError(
    `${written} has no module to load. Give it a src/index.ts, or build the file that its package.json names.`,
  );
}

/** The file that a name stands for, or undefined if it is neither a path nor an installed package. */
async function locate(name: string): Promise<string | undefined> {
  const path = resolve(name);
  const isFile = existsSync(path) && statSync(path).isFile();
  if (isFile && MODULE_FILE.test(name)) return realpathSync(path);
  const packageName = PACKAGE_NAME.exec(name)?.[0];
  if (packageName && findPackage(packageName, process.cwd())) {
    const entry = await resolveModule(name, process.cwd());
    if (entry) return entry;
    throw new InputError(`The package ${name} is installed, but its module is missing. Has it been built?`);
  }
  if (isFile) throw new InputError(`${name} is not a .ts or .js module.`);
  if (name !== "" && existsSync(path)) return entryOfFolder(realpathSync(path), name);
  if (MODULE_FILE.test(name) || /^(?!@).*[/\\]/.test(name)) throw new InputError(`There is no file ${name}.`);
  return undefined;
}

async function checkPeerRange(entry: string, written: string): Promise<void> {
  const folder = enclosingPackage(dirname(entry));
  const range = folder && readManifest(folder).peerDependencies?.["@warplab/core"];
  if (!range) return;
  const { default: semver } = await import("semver");
  const { version } = readManifest(ownPackages().get("@warplab/core")!);
  if (semver.validRange(range) && !semver.satisfies(version!, range, { includePrerelease: true })) {
    throw new InputError(
      `${written} is built for @warplab/core ${range}, but this warplab has ${version}. Install versions that match.`,
    );
  }
}

const modules = new Map<string, Promise<Record<string, unknown>>>();
let beforeLoad: ((entry: string) => Promise<void>) | undefined;

/** Lets a sweep note a plugin's code as it is at the moment of loading. */
export function beforeLoadingPlugins(listener: (entry: string) => Promise<void>): void {
  beforeLoad = listener;
}

async function load(entry: string, written: string): Promise<Record<string, unknown>> {
  await checkPeerRange(entry, written);
  await beforeLoad?.(entry);
  try {
    return await (await (loader ??= createLoader())).import(entry);
  } catch (error) {
    if (isWarplabError(error)) throw error;
    const [problem] = ((error as Partial<Error>).message ?? String(error)).split("\nRequire stack:");
    throw new InputError(`${written} could not be loaded: ${problem.replace(/\s+/g, " ")}${thrownAt(error)}`);
  }
}

/** Everything of a kind that a module exports, its default export first. */
async function exportsOf<T>(
  kind: PluginKind<T>,
  entry: string,
  written: string,
): Promise<{ all: T[]; main?: T }> {
  if (!modules.has(entry)) modules.set(entry, load(entry, written));
  const module = await modules.get(entry)!;
  // CommonJS puts its exports one level down, or is itself the one export.
  const values = [module, module.default, ...Object.values(module), ...Object.values(module.default ?? {})];
  const all = [...new Set(values.filter(kind.is))];
  if (all.length === 0) {
    const names = Object.keys(module).join(", ") || "nothing";
    throw new InputError(
      `${written} exports no ${kind.noun}; it exports ${names}. Export what ${kind.definer} returns.`,
    );
  }
  return { all, main: kind.is(module.default) ? module.default : all.length === 1 ? all[0] : undefined };
}

/** All that a path or package exports of a kind; undefined if the name is neither. */
export async function loadAll<T>(kind: PluginKind<T>, name: string): Promise<Found<T>[] | undefined> {
  const entry = await locate(name);
  return entry ? (await exportsOf(kind, entry, name)).all.map((value) => ({ value, entry })) : undefined;
}

/** What the project's packages with the keyword `warplab-policy` or `warplab-workload` export. */
export async function loadInstalled<T>(kind: PluginKind<T>): Promise<(Found<T> & { from: string })[]> {
  const found = [];
  for (const from of installedWithKeyword(`warplab-${kind.noun}`)) {
    // One broken package must not hide the others. Naming it gives its error.
    const exported = await loadAll(kind, from).catch(() => undefined);
    found.push(...(exported ?? []).map((each) => ({ ...each, from })));
  }
  return found;
}

/** Finds `MODULE`, `MODULE#NAME`, or the name of something that an installed package exports. */
export async function loadPlugin<T extends { name: string }>(
  kind: PluginKind<T>,
  written: string,
  bundledNames: () => Promise<string[]>,
): Promise<Found<T>> {
  const [, module = written, chosen] = existsSync(written) ? [] : (/^(.+)#([^#/\\]+)$/.exec(written) ?? []);
  const entry = await locate(module);
  if (entry) {
    const { all, main } = await exportsOf(kind, entry, module);
    const names = all.map(({ name }) => name);
    const value = chosen ? all.find(({ name }) => name === chosen) : main;
    if (value) return { value, entry };
    if (chosen) throw new InputError(`${module}: ${unknownName(kind.noun, chosen, names)}`);
    throw new InputError(`${module} exports ${names.join(", ")}. Choose one, as in ${module}#${names[0]}.`);
  }
  const installed = await loadInstalled(kind);
  const matches = installed.filter(({ value }) => value.name === written);
  if (matches.length === 1) return matches[0];
  if (matches.length > 1) {
    throw new InputError(
      `"${written}" is ambiguous: write ${matches.map(({ from }) => `${from}#${written}`).join(" or ")}.`,
    );
  }
  const known = [...(await bundledNames()), ...installed.map(({ value }) => value.name)];
  throw new InputError(
    `${unknownName(kind.noun, written, known)} Or name a .ts or .js file, or an installed package.`,
  );
}
