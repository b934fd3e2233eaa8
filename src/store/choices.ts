import { foldCase } from './fold-case.js';
import type { Groups } from './groups.js';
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
export function choicesIn({ values }: Mirror, groups: Groups): Choices {
  const newest = (names: Set<string>): string[] => [...names].slice(-MAX_CHOICES);
  return {
    groups: sorted(newest(values.groupId).map((id) => groups.nameOf(id))),
    models: sorted(newest(values.model)),
    versions: sorted(newest(values.version)),
    tasks: sorted(newest(values.task)),
    transports: sorted(newest(values.transport)),
  };
}
