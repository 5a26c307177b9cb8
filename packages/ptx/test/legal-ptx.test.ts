// PTX that ptxas accepts, and that few compilers write.
import { describeGpu } from "@warplab/device";
import { describe, expect, test } from "vitest";
import { HEADER, range, run, withDevice } from "./kernels.js";

test.each([
  [[5, 1, 1], [1, 1, 1], 1],
  [[5, 1, 1], [1, 2, 1], 2],
  [[5, 4, 3], [1, 1, 1], 3],
])("%%envreg describes a grid of %j blocks of %j to OpenCL's code", (grid, block, dimensions) => {
  const body = range(32, (i) => `mov.b32 %r0, %envreg${i}; st.global.u32 [%out + ${4 * i}], %r0;`).join("\n");
  for (const gpu of ["gtx480", "h100"])
    expect(run(body, { gpu, grid, block }).out).toEqual([
      ...Array(6).fill(0),
      ...grid,
      dimensions,
      ...Array(22).fill(0),
    ]);
});

test.each([
  ["v8.b32 [%out], {%r1, _, %r2, %r2, _, _, %r1, _}", [1, 9, 2, 2, 9, 9, 1, 9]],
  ["v4.b64 [%out], {_, %d0, _, %d0}", [9, 9, 1, 2, 9, 9, 1, 2]],
])("st.global.%s keeps what lies under each _", (store, expected) => {
  const body = `st.global.u32 [%to], 9; bar.sync 0; mov.u32 %r1, 1; mov.u32 %r2, 2; mov.b64 %d0, {%r1, %r2}; st.global.${store};`;
  for (const gpu of ["gtx480", "h100"]) expect(run(body, { gpu, block: 8, length: 8 }).out).toEqual(expected);
});

test.each([
  ["_ for a call's result", "call (_), seven, (); call (%r0), seven, ();", 7],
  [
    "_ for an atomic's vector",
    "atom.global.v2.f32.add _, [%out], {1.0, 1.0}; ld.global.u32 %r0, [%out + 4];",
    0x3f800000,
  ],
  [
    "a special register as a vector",
    "mov.v4.u32 {%r1, %r2, %r3, %r4}, %nctaid; mad.lo.u32 %r0, %r2, 10, %r4;",
    10,
  ],
  ["its other names", "mov.u32 %r1, %ntid.g; mov.u32 %r2, %ntid.w; add.u32 %r0, %r1, %r2;", 1],
  [
    "a block as its own cluster",
    "mov.u32 %r1, %cluster_nctarank; st.shared::cluster.u32 [word], %r1; fence.acq_rel.cluster; ld.relaxed.cluster.shared.u32 %r0, [word];",
    1,
  ],
  [
    "numbered variables",
    ".local .u32 a<2>; st.local.u32 [a0], 3; st.local.u32 [a1], 4; ld.local.u32 %r0, [a0];",
    3,
  ],
  ["a cache operator on a constant", "ld.const.cg.u32 %r0, [five];", 5],
  ["a unified address", "st.global.u32 [%out], 6; membar.proxy.alias; ld.global.u32 %r0, [%out].unified;", 6],
])("%s", (_, body, value) => {
  const top = ".shared .u32 word; .const .u32 five = 5; .func (.reg .b32 r) seven() { mov.u32 r, 7; ret; }";
  expect(run(`${body} st.global.u32 [%out], %r0;`, { top, block: 1, gpu: "h100" }).out[0]).toBe(value);
});

describe.each([
  ["call far;", /test.ptx:\d+: far is not defined in this module/],
  [
    "call (%d0), __cudaCDP2LaunchDeviceV2, (%out);",
    /cudaLaunchDeviceV2 within a kernel.*dynamic parallelism/,
  ],
])("%s", (call, refusal) => {
  const top =
    ".extern .func far() .noreturn; .extern .func (.param .b64 place) __cudaCDP2LaunchDeviceV2(.param .b64 bytes);";
  const body = `setp.eq.u32 %p0, %t, 20; @%p0 ${call} st.global.u32 [%to], %t;`;

  test.each(["gtx480", "h100"])("stops a run on %s only if a thread makes it", (gpu) => {
    expect(run(body, { top, gpu, block: 20, length: 20 }).out).toEqual(range(20));
    expect(() => run(body, { top, gpu })).toThrow(refusal);
  });
});

describe("the output of cuobjdump -ptx", () => {
  const banner = (kind, architecture, options = "") =>
    `\nFatbin ${kind} code:\n================\narch = sm_${architecture}\ncode version = [9,0]\nhost = linux\n${options}\n\n`;
  const unit = (name, architecture, { options = "", extra = "" } = {}) =>
    `${banner("elf", architecture)}${banner("ptx", architecture, `compressed\nptxasOptions = ${options}`)}
${HEADER.replace("90", architecture)}.global .u32 own = ${architecture};
.visible .entry ${name}(.param .u64 out) { .reg .b64 %a; .reg .b32 %r;
ld.param.u64 %a, [out]; ld.global.u32 %r, [own]; st.global.u32 [%a], %r; ${extra} ret; }\n`;
  const dump = `\nmember lib.a:a.o:\n${unit("a", 75)}${unit("a", 90)}${unit("a", 100)}\nmember lib.a:b.o:\n${unit("b", 80, { options: "-dlcm=cg" })}`;

  const launch = (text, gpu, kernel) =>
    withDevice({ gpu: describeGpu(gpu) }, (device) => {
      const out = device.allocate("out", "u32", 1);
      device.load(text, { file: "dump.txt" }).launch(kernel, { grid: 1, block: 1, args: [out] });
      return [device.read(out)[0], device.measurements().stats["l1.bypassed"]];
    });

  test.each([
    ["h100", "a", 90, 0],
    ["gtx480", "a", 75, 0],
    ["h100", "b", 80, 1],
  ])(
    "gives the %s kernel %s of sm_%i, with its module's variables and options",
    (gpu, kernel, ...expected) => {
      expect(launch(dump, gpu, kernel)).toEqual(expected);
    },
  );

  test("has its own lines in messages", () => {
    const text = dump + unit("c", 90, { extra: "trap;" });
    expect(() => launch(text, "h100", "c")).toThrow(`dump.txt:${text.split("\n").length - 1}: trap`);
  });

  test("is refused if it has no PTX, as is a variable that two modules have", () => {
    expect(() => launch(banner("elf", 90), "h100", "a")).toThrow("machine code but no PTX");
    expect(() => withDevice({}, (device) => device.load(dump).symbol("own", "u32"))).toThrow(
      "Several of its modules",
    );
  });
});

describe("a shuffle from a lane that takes no part", () => {
  const body = (
    lanes,
  ) => `add.u32 %r0, %t, 50; shfl.sync.bfly.b32 %r1, %r0, 1, 31, -1; setp.ge.u32 %p0, %t, ${lanes}; @%p0 ret;
    shfl.sync.bfly.b32 %r1, %r0, 1, 31, -1; st.global.u32 [%to], %r1;`;

  test("gives 0 as on an H100, and is noted", () => {
    const { out, notes } = run(body(3));
    expect(out.slice(0, 3)).toEqual([51, 50, 0]);
    expect(notes).toEqual([expect.stringMatching(/thread \(2, 0, 0\) shuffles from a lane[^]*test.ptx:9/)]);
  });

  test("is not noted where only lanes that take part are read", () => expect(run(body(4)).notes).toEqual([]));
});

test("freeing twice within a kernel is a fault", () => {
  const top =
    ".extern .func (.param .b64 place) malloc(.param .b64 bytes); .extern .func free(.param .b64 place);";
  const once = "mov.u64 %d1, 8; call (%d0), malloc, (%d1); call free, (%d0);";
  expect(() => run(once, { top })).not.toThrow();
  expect(() => run(`${once} call free, (%d0);`, { top })).toThrow(/frees 0x\w+, which/);
});
