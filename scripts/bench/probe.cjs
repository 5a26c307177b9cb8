// Preloaded into a measured process: reports what the whole process used, on descriptor 3, as it ends.
// It is CommonJS so as not to add the start of Node's module loader to what is measured.
const { writeSync } = process.getBuiltinModule("node:fs");
const { isMainThread } = process.getBuiltinModule("node:worker_threads");

if (isMainThread) process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));
