import { foldCase } from './fold-case.js';
import type { Groups } from './groups.js';
import type { Facets } from './turn-index/facets.js';
import type { Mirror } from './turn-index/mirror.js';

const MAX_CHOICES = 200;

/** The values that stored turns have, for a filter to offer. */
export type Choices = Record<'groups' | 'models' | 'versions' | 'tasks' | 'transports', string[]>;

/** Puts 0.99 before 0.100. `Intl.Collator` can too, but costs the service several megabytes. */
const sortKey = (name: string): string => foldCase(name).replace(/\d+/g, (digits) => digits.padStart(12, '0'));

function sorted(names: string[]): string[] {
  return [...new Set(names)]
    .map((name) => ({ name, key: sortKey(name) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ name }) => name);
}

/** Each list is in alphabetical order. A long one is cut to the values that came into use most recently. */
export function choicesIn(index: Mirror, groups: Groups): Choices {
  const kinds = [...index.kinds.values()].reverse();
  const newest = (valueOf: (facets: Facets) => string | null): string[] => {
    const values = new Set<string>();
    for (const facets of kinds) {
      const value = valueOf(facets);
      if (value !== null && values.add(value).size === MAX_CHOICES) break;
    }
    return [...values];
  };
  return {
    groups: sorted(newest(({ groupId }) => groupId).map((id) => groups.nameOf(id))),
    models: sorted(newest(({ model }) => model)),
    versions: sorted(newest(({ version }) => version)),
    tasks: sorted(newest(({ task }) => task)),
    transports: sorted(newest(({ transport }) => transport)),
  };
}
