import { unknownName } from "@warplab/core/internal";
import type { Argument, DeviceBuffer, ElementType, Field } from "@warplab/device";
import { readScalar } from "./arrays.js";
import type { Place } from "./place.js";
import type { LaunchSpec } from "./schema.js";

type ArgumentSpec = NonNullable<LaunchSpec["args"]>[number];
type FieldSpec = Exclude<ArgumentSpec, number | unknown[]>;

/** A buffer's name, or a typed value. */
type CheckedField = string | Field;
export type CheckedArgument = number | bigint | CheckedField | CheckedField[];

export function requireName(
  what: string,
  name: string,
  known: ReadonlyMap<string, unknown>,
  place: Place,
): void {
  if (!known.has(name)) place.fail(unknownName(what, name, [...known.keys()]));
}

function readField(spec: FieldSpec, buffers: ReadonlyMap<string, unknown>, place: Place): CheckedField {
  if (typeof spec === "string") {
    requireName("buffer", spec, buffers, place);
    return spec;
  }
  const types = Object.keys(spec) as ElementType[];
  if (types.length !== 1)
    place.fail('A typed value has one key, as in { "f32": 2.5 }. Write a struct as a list of them.');
  const [type] = types;
  return { [type]: readScalar(spec[type]!, type, place.at(type)) };
}

export function readArgument(
  spec: ArgumentSpec,
  buffers: ReadonlyMap<string, unknown>,
  place: Place,
): CheckedArgument {
  if (typeof spec === "number") return place.exactly(spec);
  if (Array.isArray(spec)) return spec.map((field, index) => readField(field, buffers, place.at(index)));
  return readField(spec, buffers, place);
}

export function bindArgument(
  argument: CheckedArgument,
  buffers: ReadonlyMap<string, DeviceBuffer>,
): Argument {
  const bind = (field: CheckedField): Field => (typeof field === "string" ? buffers.get(field)! : field);
  if (typeof argument === "number" || typeof argument === "bigint") return argument;
  return Array.isArray(argument) ? argument.map(bind) : bind(argument);
}

/** A kernel's name in the module. One that is not `extern "C"` may go by its name in the source, if no other shares it. */
export function findKernel(name: string, kernelNames: readonly string[], place: Place): string {
  if (kernelNames.includes(name)) return name;
  const mangled = kernelNames.filter((known) => known.startsWith(`_Z${name.length}${name}`));
  if (mangled.length === 1) return mangled[0];
  if (mangled.length > 1)
    place.fail(`Several kernels are called ${name}. Choose from: ${mangled.join(", ")}.`);
  place.fail(unknownName("kernel", name, kernelNames));
}
