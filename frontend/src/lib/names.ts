/** Names, refs and emails are the same whatever their letter case. */
export function sameName(one: string, other: string | undefined): boolean {
  return one.toLowerCase() === other?.toLowerCase();
}

/** Looks things up by such a name. */
export function byName<Item>(items: Item[], nameOf: (item: Item) => string) {
  const named = new Map(items.map((item) => [nameOf(item).toLowerCase(), item]));
  return (name: string) => named.get(name.toLowerCase());
}
