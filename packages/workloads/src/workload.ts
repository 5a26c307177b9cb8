import { validate, z } from "@warplab/core/internal";
import type { Device } from "@warplab/device";

export interface WorkloadDefinition<Schema extends z.ZodObject> {
  readonly name: string;
  readonly description: string;
  /** Give each option a `.describe()` and a `.default()`. A function is called when the options are first needed. */
  readonly options?: Schema | (() => Schema);
  /** The files that it reads. A function is called whenever they are asked for. */
  readonly files?: readonly string[] | ((options: z.output<Schema>) => readonly string[]);
  /** Host code. Returns the expectations that do not hold, one sentence each, or nothing if it states none. */
  run(device: Device, options: z.output<Schema>): string[] | null | void;
}

export interface Workload<Schema extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly options: Schema;
  /** The options given so far, without defaults. */
  readonly given: Readonly<Record<string, unknown>>;
  /** The files whose contents decide what it does, so that stored results can be checked for staleness. */
  readonly files: readonly string[];
  /** The same workload with these options. Throws an `InputError` if they are not valid. */
  with(options: Partial<z.input<Schema>>): Workload<Schema>;
  /** Runs it to the end. Returns the expectations that do not hold, or null if it states none. */
  run(device: Device): string[] | null;
}

export function defineWorkload<Schema extends z.ZodObject = z.ZodObject>(
  definition: WorkloadDefinition<Schema>,
): Workload<Schema> {
  const { name, description, options = () => z.object({}) as unknown as Schema, files = [] } = definition;
  let built: Schema | undefined;
  const schema = (): Schema => (built ??= typeof options === "function" ? options() : options);
  const withDefaults = (given: object): z.output<Schema> =>
    validate(schema().strict(), given, `Workload ${name}`) as z.output<Schema>;

  const configure = (given: Readonly<Record<string, unknown>>): Workload<Schema> => ({
    name,
    description,
    given,
    get options() {
      return schema();
    },
    get files() {
      return typeof files === "function" ? files(withDefaults(given)) : files;
    },
    with(more) {
      const all = { ...given, ...more };
      withDefaults(all);
      return configure(all);
    },
    run(device) {
      const problems = definition.run(device, withDefaults(given));
      if (problems != null && !Array.isArray(problems))
        throw new TypeError(
          `Workload ${name}: run() must return a list of problems or nothing, and not be async.`,
        );
      device.synchronize();
      return problems ?? null;
    },
  });
  return configure({});
}

export function isWorkload(value: unknown): value is Workload {
  return typeof value === "object" && value !== null && "given" in value && "run" in value;
}
