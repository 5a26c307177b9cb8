// The driver's contexts. There is one device, so all of them share its memory, modules and streams.
import { check } from "./errors.js";
import type { Runtime } from "./runtime.js";

export const PRIMARY_CONTEXT = 0x10;

export class Contexts {
  /** The driver's calls need `cuInit`, or some call of the runtime's, before them. */
  isInitialised = false;
  /** How often each has been retained. The runtime holds the primary one once. */
  private readonly holders = new Map<number, number>();
  private isHeldByRuntime = false;
  private next = PRIMARY_CONTEXT + 1;

  constructor(private readonly runtime: Runtime) {}

  /** The calling thread's, or 0. */
  get current(): number {
    return this.runtime.thread.contexts.at(-1) ?? 0;
  }

  isActive(context: number): boolean {
    return this.holders.has(context);
  }

  known(context: number): number {
    check(context === PRIMARY_CONTEXT || this.isActive(context), "cudaErrorDeviceUninitialized");
    return context;
  }

  /** The runtime makes the primary context current wherever none is. */
  useForRuntime(): void {
    if (!this.isHeldByRuntime) this.retain(PRIMARY_CONTEXT);
    this.isInitialised = this.isHeldByRuntime = true;
    if (this.current === 0) this.runtime.thread.contexts.push(PRIMARY_CONTEXT);
  }

  retain(context = this.next++): number {
    this.holders.set(context, (this.holders.get(context) ?? 0) + 1);
    return context;
  }

  /** What the contexts own goes with the last of them. */
  release(context: number): void {
    check(this.isActive(context), "cudaErrorDeviceUninitialized");
    const left = this.holders.get(context)! - 1;
    if (left > 0) this.holders.set(context, left);
    else this.holders.delete(context);
    if (this.holders.size === 0) this.runtime.reset();
  }
}
