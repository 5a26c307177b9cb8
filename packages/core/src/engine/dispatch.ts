// Places blocks on SMs, between quanta.
import { InputError } from "../errors.js";
import type { Warp } from "../hardware.js";
import type { Dispatcher, Placement } from "../hooks.js";
import type { AttachedPolicy, Host } from "../policies/attached.js";
import { guarded, onlyOne } from "../policies/guard.js";
import type { Multiprocessor } from "../sm/multiprocessor.js";
import type { RunningLaunch } from "../threads/launch.js";

export class BlockDispatch {
  /** The policy that places blocks, if one does. */
  readonly policy: AttachedPolicy | undefined;
  /** If not, a block that fits no SM stays so until a warp ends. */
  readonly isUpToPolicies: boolean;
  readonly assign: ((warp: Warp, lane: number) => number) | undefined;
  private readonly place: Dispatcher["place"] | undefined;
  private nextSm = 0;
  private freeAt = 0;

  constructor(
    private readonly host: Host,
    policies: readonly AttachedPolicy[],
  ) {
    const claimant = onlyOne(
      policies.map(({ gpu }) => gpu),
      "dispatcher",
      "place blocks",
    );
    this.policy = policies.find(({ gpu }) => gpu === claimant);
    this.isUpToPolicies =
      claimant !== undefined || policies.some(({ sms }) => sms.some(({ hooks }) => hooks.allocator));
    if (!claimant) return;
    const owned = { policy: claimant.policy, hooks: claimant.hooks.dispatcher! };
    this.place = guarded(owned, "place", host, (placement, _sm, launches) => {
      if (!placement) return;
      if (!launches.includes(placement.launch))
        throw new Error("it placed a block of a launch that was not offered.");
      if (!(placement.launch as RunningLaunch).placed.take(placement.block)) {
        throw new Error(`block ${placement.block} is not in the grid, or was placed before.`);
      }
    });
    if (!this.place) throw new InputError(`Policy ${claimant.policy}: its dispatcher has no place().`);
    this.assign = guarded(owned, "assign", host, (task, warp) => {
      if (!(warp.block.launch as RunningLaunch).tasks.take(task)) {
        throw new Error(`task ${task} is not in the grid, or was assigned before.`);
      }
    });
  }

  /** Goes round the SMs, one block each, until none takes another. */
  run(launches: readonly RunningLaunch[]): void {
    const { sms, now } = this.host;
    const hasBlocks = (launch: RunningLaunch): boolean =>
      launch.readyAt <= now && launch.placedBlocks < launch.blockCount;
    let pending = launches.filter(hasBlocks);
    for (
      let refusals = 0, id = this.nextSm;
      pending.length > 0 && refusals < sms.length;
      id = (id + 1) % sms.length
    ) {
      const placement = this.choose(sms[id], pending);
      refusals = placement ? 0 : refusals + 1;
      if (!placement) continue;
      const launch = placement.launch as RunningLaunch;
      if (++launch.placedBlocks === launch.blockCount) pending = pending.filter(hasBlocks);
      sms[id].residents.admit(launch, placement.block, this.startCycleOn(sms[id]));
      this.nextSm = (id + 1) % sms.length;
    }
  }

  private choose(sm: Multiprocessor, pending: readonly RunningLaunch[]): Placement | undefined {
    if (this.place) {
      const accepted = pending.filter((launch) => sm.residents.accepts(launch));
      return accepted.length > 0 ? this.place(this.policy!.smViews[sm.id], accepted) : undefined;
    }
    // As in hardware, a later launch gets only the room that is left once an earlier one has no more blocks.
    const [launch] = pending;
    if (!sm.residents.accepts(launch)) return undefined;
    const block = launch.nextBlock;
    launch.placed.take(block);
    return { launch, block };
  }

  private startCycleOn(sm: Multiprocessor): number {
    const { now, description } = this.host;
    const leavesAt = Math.max(this.freeAt, now);
    this.freeAt = leavesAt + description.dispatchInterval;
    return Math.max(Math.ceil(leavesAt), sm.residents.takeVacancy() + description.blockStartLatency);
  }
}
