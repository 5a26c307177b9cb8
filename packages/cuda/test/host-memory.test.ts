import { beforeAll, describe, expect, test } from "vitest";
import { hasNvcc, source, workspace } from "./support.js";

const { nvcc, warplab, expectToPass } = workspace();

describe.skipIf(!hasNvcc)("memory that the host shares with kernels", () => {
  beforeAll(() => {
    nvcc("-arch=sm_75", "-c", source("host-memory.cu"), "-o", "memory.o");
    nvcc("-cudart", "shared", "-nodlink", "memory.o", "-o", "memory");
  }, 120_000);

  test("is right through any pointer, and in replays with the same figures or on another GPU", () => {
    const cases = "ranges stored_pointers one_warp static_array turns";
    const { cycles, stats } = expectToPass("--gpu h100 --capture saved", "./memory", cases);
    const replay = (options) => JSON.parse(warplab(`run saved --json ${options}`).stdout);
    expect(replay("--gpu h100")).toMatchObject({ verified: true, cycles, stats });
    expect(replay("--gpu gtx480")).toMatchObject({ verified: true });
    expect(expectToPass("--gpu h100", "./memory", "ranges").cycles).toBe(
      expectToPass("--gpu h100", "./memory", "ranges").cycles,
    );
  });

  test("keeps what another host thread stores meanwhile", () => {
    expectToPass("", "./memory", "neighbours");
  });

  test("lets a host that polls it talk with a running kernel", () => {
    expectToPass("", "./memory", "polled");
  });

  test("may be a static array of a program that loads at a fixed address", () => {
    nvcc("-cudart", "shared", "-nodlink", "-Xcompiler", "-no-pie", "memory.o", "-o", "fixed");
    expectToPass("", "./fixed", "static_array");
  });

  test("takes room on the device only if a kernel needs it", () => {
    expectToPass("", "./memory", "room");
    expect(warplab("exec ./memory no_room")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("pinned memory of 33554432 bytes"),
    });
  });

  test("has bounds, as any buffer does", () => {
    expect(warplab("exec ./memory overrun")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('just past the end of buffer "pinned1" (40 bytes)'),
    });
    expectToPass("--read-slack 4096", "./memory", "overrun");
  });
});
