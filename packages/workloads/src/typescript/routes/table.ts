import { InputError, unknownName, WARP_SIZE } from "@warplab/core/internal";
import type { Device, DeviceBuffer } from "@warplab/device";
import { KernelHost } from "../define.js";
import { entryOf, NODE_WORDS, PAINT_WORDS, PORTS, routeKernels } from "./kernels.js";
import { keyOf, parseAddress, parsePrefix, type Prefix, prefixOf } from "./prefix.js";

/** A prefix is written as `10.0.0.0/8`, and a port is from 0 to 65535. */
export type RouteUpdate =
  | { readonly action: "insert" | "change"; readonly prefix: string; readonly port: number }
  | { readonly action: "delete"; readonly prefix: string };

export interface RouteTableOptions {
  /** What its buffers' names start with. Tables on one device need different ones. */
  readonly name?: string;
  /** Threads in a block, a multiple of 32. */
  readonly block?: number;
  readonly maxRegisters?: number;
}

/** What a batch does to one route in the end. */
interface Change {
  readonly prefix: Prefix;
  readonly before: number | undefined;
  readonly after: number | undefined;
}

const ACTIONS = ["insert", "change", "delete"];

/** Which byte of the address a route ends in. */
const levelOf = ({ length }: Prefix): number => Math.max(0, Math.ceil(length / 8) - 1);
const nodeKey = (address: number, level: number): number => keyOf(prefixOf(address, 8 * level));

/**
 * IPv4 routes in a trie on the device, for longest-prefix match. The host keeps the list of routes and hands out nodes.
 * The device looks addresses up, and writes a whole batch of updates into the trie at once.
 */
export class RouteTable {
  private readonly host: KernelHost;
  private readonly kernels = routeKernels();
  private readonly name: string;
  private readonly block: number;
  private readonly ports = new Map<number, number>();
  /** Each node's place in the trie, and how many routes end in it or below. The root is never released. */
  private readonly nodes = new Map([[nodeKey(0, 0), { index: 0, routes: 0 }]]);
  private readonly releasedNodes: number[] = [];
  private trie: DeviceBuffer<"s32">;

  constructor(
    private readonly device: Device,
    { name = "routes", block = 256, maxRegisters }: RouteTableOptions = {},
  ) {
    if (!(block > 0) || block % WARP_SIZE !== 0)
      throw new InputError(`A route table's block is ${block}. It must be a multiple of ${WARP_SIZE}.`);
    this.host = new KernelHost(device, maxRegisters);
    this.name = name;
    this.block = block;
    this.trie = device.allocate(`${name}_trie`, "s32", NODE_WORDS);
  }

  get size(): number {
    return this.ports.size;
  }

  /** Has the effect of the updates in order. If one cannot be made, it throws and makes none. */
  update(batch: readonly RouteUpdate[]): void {
    const changes = this.netChanges(batch);
    const links = new Map<number, number>();
    for (const { prefix, before, after } of changes) {
      if (after === undefined) this.ports.delete(keyOf(prefix));
      else this.ports.set(keyOf(prefix), after);
      if (before === undefined) this.holdNodes(prefix, links);
    }
    const replacements: number[] = [];
    const insertions: number[] = [];
    for (const { prefix, before } of changes) {
      const level = levelOf(prefix);
      const slots = 2 ** (8 * level + 8 - prefix.length);
      const paint = [this.wordOf(prefix.address, level), slots];
      if (before === undefined) insertions.push(...paint, 0, this.bestWithinNode(prefix));
      else replacements.push(...paint, entryOf(prefix.length, before), this.bestWithinNode(prefix));
    }
    // Nodes are released last, so none is used again before its slots have been cleared.
    for (const { prefix, after } of changes) if (after === undefined) this.releaseNodes(prefix, links);

    this.makeRoom();
    // A deleted route must be gone before a shorter new one can take its slots.
    this.launch("paint", replacements, PAINT_WORDS, WARP_SIZE);
    this.launch("paint", insertions, PAINT_WORDS, WARP_SIZE);
    this.launch("link", [...links].flat(), 2, 1);
  }

  /** The port of each address's longest matching route, or -1 if it has none. */
  lookup(addresses: Uint32Array | readonly string[]): Int32Array {
    const { device, name } = this;
    const numbers = addresses instanceof Uint32Array ? addresses : Uint32Array.from(addresses, parseAddress);
    const input = device.upload(`${name}_addresses`, numbers);
    const output = device.allocate(`${name}_ports`, "s32", input.length);
    this.queueLookup(input, output);
    const ports = device.read(output);
    for (const buffer of [input, output]) device.free(buffer);
    return ports;
  }

  /** The same, from a `u32` buffer on the device into an `s32` one. */
  queueLookup(addresses: DeviceBuffer, ports: DeviceBuffer): void {
    const count = addresses.length;
    if (count > 0)
      this.host.cover(this.kernels.lookup, count, this.block, { count, trie: this.trie, addresses, ports });
  }

  private netChanges(batch: readonly RouteUpdate[]): Change[] {
    const changes = new Map<number, Change>();
    batch.forEach((update, index) => {
      const refuse = (reason: string): never => {
        throw new InputError(`Update ${index} of the batch, for ${update.prefix}: ${reason}`);
      };
      if (!ACTIONS.includes(update.action)) refuse(unknownName("action", String(update.action), ACTIONS));
      const prefix = parsePrefix(update.prefix);
      const key = keyOf(prefix);
      const before = this.ports.get(key);
      const exists = (changes.has(key) ? changes.get(key)!.after : before) !== undefined;
      if (exists && update.action === "insert") refuse('the route exists already. Use "change".');
      if (!exists && update.action !== "insert") refuse(`there is no such route to ${update.action}.`);
      const after = update.action === "delete" ? undefined : update.port;
      if (update.action !== "delete" && !(Number.isInteger(after) && after! >= 0 && after! < PORTS))
        refuse(`the port is ${after}. It must be a whole number from 0 to ${PORTS - 1}.`);
      changes.set(key, { prefix, before, after });
    });
    return [...changes.values()].filter(({ before, after }) => before !== after);
  }

  /** The entry of a route or, if it is gone, of the longest one in its node that covers it. */
  private bestWithinNode(prefix: Prefix): number {
    const level = levelOf(prefix);
    for (let length = prefix.length; length >= (level === 0 ? 0 : 8 * level + 1); length--) {
      const port = this.ports.get(keyOf(prefixOf(prefix.address, length)));
      if (port !== undefined) return entryOf(length, port);
    }
    return 0;
  }

  /** Where an address's slot starts, in the node of that level. */
  private wordOf(address: number, level: number): number {
    return (
      this.nodes.get(nodeKey(address, level))!.index * NODE_WORDS + 2 * ((address >>> (24 - 8 * level)) & 255)
    );
  }

  private holdNodes(prefix: Prefix, links: Map<number, number>): void {
    for (let level = 1; level <= levelOf(prefix); level++) {
      const key = nodeKey(prefix.address, level);
      if (!this.nodes.has(key)) {
        const index = this.releasedNodes.pop() ?? this.nodes.size;
        this.nodes.set(key, { index, routes: 0 });
        links.set(this.wordOf(prefix.address, level - 1) + 1, index);
      }
      this.nodes.get(key)!.routes++;
    }
  }

  private releaseNodes(prefix: Prefix, links: Map<number, number>): void {
    for (let level = levelOf(prefix); level >= 1; level--) {
      const key = nodeKey(prefix.address, level);
      const node = this.nodes.get(key)!;
      if (--node.routes > 0) continue;
      this.nodes.delete(key);
      this.releasedNodes.push(node.index);
      links.set(this.wordOf(prefix.address, level - 1) + 1, 0);
    }
  }

  private makeRoom(): void {
    const { device, trie } = this;
    const needed = (this.nodes.size + this.releasedNodes.length) * NODE_WORDS;
    if (needed <= trie.length) return;
    const contents = device.read(trie);
    device.free(trie);
    this.trie = device.allocate(trie.name, "s32", Math.max(needed, 2 * trie.length));
    device.write(this.trie, contents);
  }

  private launch(
    kernel: "paint" | "link",
    words: readonly number[],
    wordsEach: number,
    threadsEach: number,
  ): void {
    const count = words.length / wordsEach;
    if (count === 0) return;
    const work = this.device.upload(`${this.name}_work`, Int32Array.from(words));
    this.host.cover(this.kernels[kernel], count * threadsEach, this.block, { count, trie: this.trie, work });
    this.device.free(work);
  }
}
