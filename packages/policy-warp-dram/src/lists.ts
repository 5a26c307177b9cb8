import type { DramChannel, DramRequest } from "@warplab/core";

/** The index of the first item whose request could start soonest. An item with no request is passed over. */
export function soonest<Item>(
  channel: DramChannel,
  items: readonly Item[],
  requestOf: (item: Item) => DramRequest | undefined,
): number {
  const { now } = channel;
  let best = 0;
  let bestAt = Infinity;
  for (let index = 0; index < items.length && bestAt > now; index++) {
    const request = requestOf(items[index]);
    const at = request === undefined ? Infinity : channel.readyAt(request);
    if (at >= bestAt) continue;
    best = index;
    bestAt = at;
  }
  return best;
}

/** As `splice`, which is several times slower on short lists since it makes an array to return. */
export function removeAt<Item>(items: Item[], index: number): Item {
  const item = items[index];
  for (let at = index + 1; at < items.length; at++) items[at - 1] = items[at];
  items.pop();
  return item;
}
