import { describe, expect, test } from "vitest";
import { run } from "./kernels.js";

const top = ".shared .align 128 .b8 tile[2048];";
/** Each thread has 16 bytes of `out`, which start with a 7, and 16 in each half of the tile. */
const SET_UP = `mov.u32 %r2, %tid.x; mov.u32 %r3, tile; mad.lo.u32 %r3, %r2, 16, %r3;
  mad.wide.u32 %d1, %r2, 16, %out; mov.u32 %r0, 7; st.global.u32 [%d1], %r0;`;
const copy = (offset, bytes = 16) => `cp.async.ca.shared.global [%r3+${offset}], [%d1], ${bytes};`;
const COMMIT = "cp.async.commit_group;";
const wait = (pending) => `cp.async.wait_group ${pending};`;
const read = (offset) => `\nld.shared.u32 %r1, [%r3+${offset}]; st.global.u32 [%d1+4], %r1;`;
const TWO_GROUPS = copy(0) + COMMIT + copy(1024) + COMMIT;
const EARLY = /which a cp.async may still be writing.*\n {2}at test.ptx:\d+: (ld|atom)/;

describe.each([false, true])("what a cp.async writes, with functional=%s", (functional) => {
  const launch = (body, options) =>
    run(SET_UP + body, { top, block: 64, length: 256, gpu: "h100", functional, ...options });

  test.each([
    ["its group's wait", TWO_GROUPS + wait(1) + read(0)],
    ["a wait for all", `${copy(0)} cp.async.wait_all; ${read(0)}`],
    ["a wait and then a laxer one", TWO_GROUPS + wait(0) + wait(5) + read(1024)],
  ])("may be read after %s", (_, body) => expect(launch(body).out[1]).toBe(7));

  test.each([
    ["no wait", TWO_GROUPS + read(12)],
    ["no commit", copy(0) + wait(0) + read(0)],
    ["a wait that leaves its group", TWO_GROUPS + wait(1) + read(1024)],
    ["no wait, by a matrix load", `${TWO_GROUPS}\nldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [%r3];`],
    ["no wait, by an atomic", `${TWO_GROUPS}\natom.shared.add.u32 %r1, [%r3], 1;`],
    [
      "no wait, by a generic address",
      `${TWO_GROUPS} cvt.u64.u32 %d2, %r3; cvta.shared.u64 %d2, %d2;\nld.u32 %r1, [%d2]; st.global.u32 [%d1], %r1;`,
    ],
    [
      "the wait of another warp",
      `${TWO_GROUPS} setp.lt.u32 %p0, %r2, 32; @%p0 ${wait(0)} bar.sync 0; @!%p0 ret; ${read(512)}`,
    ],
  ])("may not be read after %s", (_, body) => expect(() => launch(body)).toThrow(EARLY));

  test("leaves the words beside it free", () => {
    expect(() => launch(copy(4, 4) + COMMIT + read(0) + read(8))).not.toThrow();
    expect(() => launch(copy(4, 4) + COMMIT + read(4))).toThrow(EARLY);
  });

  test("does not hold up the next block", () => {
    expect(() => launch(read(0) + copy(0), { grid: 64, settings: { sms: 1 } })).not.toThrow();
  });
});
