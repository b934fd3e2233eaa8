import type { Groups } from './groups.js';
import type { Facets } from './turn-index/facets.js';
import type { Mirror } from './turn-index/mirror.js';

const MAX_CHOICES = 200;

/** The values that stored turns have, for a filter to offer. */
export type Choices = Record<'groups' | 'models' | 'versions' | 'tasks' | 'transports', string[]>;

const byName = new Intl.Collator('en', { numeric: true });

/** Each list is in alphabetical order. Of a long one, it has those that were last seen for the first time. */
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
  const sorted = (values: string[]): string[] => [...new Set(values)].sort(byName.compare);
  return {
    groups: sorted(newest(({ groupId }) => groupId).map((id) => groups.nameOf(id))),
    models: sorted(newest(({ model }) => model)),
    versions: sorted(newest(({ version }) => version)),
    tasks: sorted(newest(({ task }) => task)),
    transports: sorted(newest(({ transport }) => transport)),
  };
}
