import {
  ALWAYS_READY,
  atomicFormOf,
  hintsOf,
  isAsyncWait,
  NO_CODE,
  NO_PC,
  UNWATCHED,
  type Instruction,
  type InstructionClass,
  type InstructionKind,
  type InstructionTiming,
  type IssueTiming,
} from "@warplab/common";
import { Struct, type Arena, type Int, type Long } from "@warplab/structs";
import { Intent } from "../memory-port.js";

/** After these, the warp's next instruction waits out their latency whatever it reads. */
const BLOCKING_CLASSES: readonly InstructionClass[] = ["branch", "barrier", "fence", "sleep"];
const ACCESS_KINDS: readonly InstructionKind[] = ["load", "store", "atomic", "prefetch", "asyncCopy"];

/** Where threads go after an instruction. */
export enum Flow {
  Next,
  Branch,
  /** Each to its own target. */
  Jump,
  Exit,
  Barrier,
  Collective,
  Sleep,
}

const FLOWS: Partial<Record<InstructionKind, Flow>> = {
  branch: Flow.Branch,
  jump: Flow.Jump,
  return: Flow.Jump,
  call: Flow.Branch,
  exit: Flow.Exit,
  barrier: Flow.Barrier,
  collective: Flow.Collective,
};

function flowOf({ kind, class: timing, target }: Instruction): Flow {
  if (timing === "sleep") return Flow.Sleep;
  return kind === "call" && target === NO_PC ? Flow.Jump : (FLOWS[kind] ?? Flow.Next);
}

/** In place of a barrier's id or its number of threads. */
export const FROM_REGISTER = -1;
export const NO_WAIT = -1;

function mayLeaveSm({ kind, space }: Instruction): boolean {
  return isAsyncWait({ kind }) || (ACCESS_KINDS.includes(kind) && space !== "shared" && space !== "constant");
}

/** A call that only computes is one to the driver, such as `vprintf`. */
function isIrreversible({ kind, space, opcode }: Instruction): boolean {
  if (kind === "store" || kind === "atomic") return space !== "shared" && space !== "local";
  return kind === "asyncTransfer" || (kind === "compute" && opcode.startsWith("call"));
}

/** A list of scoreboard entries. */
export class Wait extends Struct {
  constructor(
    arena: Arena,
    readonly entry: Int,
    readonly next: Wait | undefined,
  ) {
    super(arena);
  }
}

/** An instruction as one GPU runs it, with what it has cost so far. */
export class Operation extends Struct {
  /** It only computes, on a unit that is not shared, and nobody watches it: the common case. */
  isPlain: boolean;
  /** Or it is as plain as a branch can be: no call, and no end of a polling loop. */
  isSimpleBranch = false;
  readonly code: Int;
  readonly unit: Int;
  /** The SM's schedulers share its unit. */
  sharesUnit = false;
  next: Operation = this;
  /** The scoreboard entry that it posts to, and those that it reads. */
  entry: Int = UNWATCHED;
  wait0: Int = ALWAYS_READY;
  wait1: Int = ALWAYS_READY;
  moreWaits: Wait | undefined = undefined;
  /** Entries that the memory system fills in, which may not be known yet. */
  loadWaits: Wait | undefined = undefined;
  /** One bit for each gate that applies to it. */
  gates: Int = 0;
  readonly ptxCount: Long;
  readonly latency: Long;
  readonly interval: Long;
  readonly slots: Long;
  /** Cycles until the same warp may issue again. */
  delay: Long;

  issues: Long = 0;
  threads: Long = 0;
  queuedCycles: Long = 0;
  dependenceCycles: Long = 0;
  memoryCycles: Long = 0;
  barrierCycles: Long = 0;
  policyCycles: Long = 0;
  divergences: Long = 0;

  /** One bit for each policy that watches it. */
  watchers: Int = 0;
  mayBeRetimed = false;
  isBlocking: boolean;
  readonly readsClock: boolean;
  /** Its launch's divergence mechanism runs it and moves the warp on. Any other instruction falls through. */
  isSteered: boolean;
  readonly flow: Flow;
  readonly isCall: boolean;
  readonly isGuarded: boolean;
  /** It is a branch to an earlier instruction, or a jump that may be. */
  readonly mayLoop: boolean;
  readonly polls: boolean;
  readonly yields: boolean;
  /** It `yields` or sleeps, and this GPU then runs the warp's other threads. */
  givesWay = false;
  readonly inPollingLoop: boolean;
  target: Operation | undefined = undefined;
  rejoin: Operation | undefined = undefined;
  readonly resumeCode: Int;
  readonly barrierId: Int;
  readonly barrierThreads: Int;
  readonly waitsAtBarrier: boolean;

  readonly isAccess: boolean;
  /** What it does may be seen outside its block. */
  readonly isIrreversible: boolean;
  readonly intent: Intent;
  readonly isConstant: boolean;
  readonly bypassesL1: boolean;
  readonly hints: Int;
  readonly atomicForm: Int;
  /** It starts, groups or waits for asynchronous copies or products. */
  readonly isAsync: boolean;
  readonly isOfProduct: boolean;
  readonly isOfTransfer: boolean;
  readonly pendingGroups: Int;
  /** The bytes that each lane moves, and the passes through shared memory that those need. */
  readonly laneBytes: Int;
  readonly allLaneBytes: Int;
  leastPasses: Int = 1;
  /** What policies added to its latency. An access takes it on top of the time that memory takes. */
  readonly addedLatency: Long;
  waitsOnShared = false;
  readonly kind: InstructionKind;
  readonly timing: IssueTiming;

  constructor(
    arena: Arena,
    readonly instruction: Instruction,
    unit: number,
    timing: InstructionTiming,
    usual: InstructionTiming,
  ) {
    super(arena);
    const { kind, barrier } = instruction;
    this.kind = kind;
    this.flow = flowOf(instruction);
    this.isCall = kind === "call";
    this.isSteered = this.flow !== Flow.Next;
    this.isIrreversible = isIrreversible(instruction);
    this.isPlain = kind === "compute" && !this.isSteered && !instruction.readsClock && !this.isIrreversible;
    this.code = instruction.code;
    this.unit = unit;
    this.ptxCount = instruction.ptxCount;
    this.latency = timing.latency;
    this.interval = timing.interval;
    this.slots = timing.slots;
    this.timing = Object.freeze({ latency: this.latency, interval: this.interval, slots: this.slots });
    this.isBlocking = timing.blocks === true || BLOCKING_CLASSES.includes(instruction.class);
    this.delay = this.delayWith(timing);
    this.readsClock = instruction.readsClock ?? false;
    this.isGuarded = instruction.guarded ?? false;
    this.mayLoop = kind === "jump" || (kind === "branch" && instruction.target! <= instruction.pc);
    this.polls = instruction.polls ?? false;
    this.yields = instruction.yields ?? false;
    this.inPollingLoop = instruction.inPollingLoop ?? false;
    this.resumeCode = instruction.resumeCode ?? NO_CODE;
    this.barrierId = barrier?.id ?? FROM_REGISTER;
    this.barrierThreads = barrier?.threads ?? FROM_REGISTER;
    this.waitsAtBarrier = barrier?.waits ?? false;
    this.isAccess = ACCESS_KINDS.includes(kind);
    this.intent = kind === "store" || kind === "atomic" || kind === "prefetch" ? Intent[kind] : Intent.load;
    this.isConstant = instruction.space === "constant";
    this.bypassesL1 = instruction.bypassesL1 ?? false;
    this.hints = hintsOf(instruction);
    this.atomicForm = atomicFormOf(instruction);
    this.isAsync = kind.startsWith("async");
    this.isOfProduct = kind.startsWith("asyncProduct");
    this.isOfTransfer = kind.startsWith("asyncTransfer");
    this.pendingGroups = instruction.pendingGroups ?? NO_WAIT;
    this.laneBytes = instruction.accessBytes ?? 4;
    this.allLaneBytes = this.laneBytes * (instruction.accessCount ?? 1);
    this.addedLatency = Math.max(0, timing.latency - usual.latency);
  }

  delayWith({ latency, slots }: IssueTiming): number {
    return this.isBlocking ? Math.max(latency, slots) : slots;
  }

  waitFor(producers: readonly Operation[]): void {
    const listOf = (some: readonly Operation[]): Wait | undefined =>
      some.reduce<Wait | undefined>((next, { entry }) => new Wait(this.arena, entry, next), undefined);
    const others = producers.filter(({ instruction }) => !mayLeaveSm(instruction));
    this.wait0 = others[0]?.entry ?? ALWAYS_READY;
    this.wait1 = others[1]?.entry ?? ALWAYS_READY;
    this.moreWaits = listOf(others.slice(2));
    this.loadWaits = listOf(producers.filter(({ instruction }) => mayLeaveSm(instruction)));
    this.waitsOnShared = others.some(({ isAccess }) => isAccess);
  }
}
