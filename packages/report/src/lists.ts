export function unique<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** At most `limit` items, in their order: the first of every family, then the second of each, and so on. */
export function spread<T>(items: readonly T[], familyOf: (item: T) => string, limit: number): T[] {
  const turns = [...groupBy(items, familyOf).values()]
    .flatMap((family) => family.map((item, turn) => ({ item, turn })))
    .sort((a, b) => a.turn - b.turn);
  const chosen = new Set(turns.slice(0, limit).map(({ item }) => item));
  return items.filter((item) => chosen.has(item));
}

export function largest(values: readonly number[]): number {
  return values.reduce((a, b) => Math.max(a, b), -Infinity);
}

export function smallest(values: readonly number[]): number {
  return values.reduce((a, b) => Math.min(a, b), Infinity);
}
