import type { Device, DeviceBuffer } from "@warplab/device";

const SAMPLES = 101;

/** Checks elements from all over the buffer. Checking each would take longer than the simulation that is timed. */
export function checkSamples(
  device: Device,
  buffer: DeviceBuffer,
  want: (index: number) => number,
): string[] {
  const got = device.view(buffer);
  return Array.from({ length: SAMPLES }, (_, sample) => Math.floor((sample * buffer.length) / SAMPLES))
    .filter((index) => got[index] !== want(index))
    .map((index) => `${buffer.name}[${index}] is ${got[index]}, not ${want(index)}.`);
}
