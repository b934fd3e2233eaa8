import { systemClock } from '../clock.js';
import { plural } from '../core/explain/wording.js';
import { waitingRecordOf, type Entry } from '../core/messages/entry.js';
import { entryWords } from '../core/messages/words.js';
import { Groups } from '../store/groups.js';
import { Waiting } from '../store/messages/waiting.js';
import { UserError } from '../user-error.js';
import { inert, localTime, printJson, styled, table } from './terminal.js';
import { withStore } from './with-store.js';

function waitingTable(entries: Entry[]): string {
  const rows = entries.map((entry) => [
    localTime(entry.sentAt),
    inert(entry.group),
    entry.message === null ? '' : `#${entry.message}`,
    entry.state + (entry.chatAnsweredAt === null ? '' : '*'),
    entry.advice,
    entry.turnId ?? '',
  ]);
  const [header, ...lines] = table([['SENT', 'GROUP', 'MESSAGE', 'STATE', 'ADVICE', 'TURN'], ...rows], [2]);
  return [
    styled('dim', header!),
    ...lines.map((line, index) => (entries[index]!.advice === 'wait' ? line : styled('red', line))),
  ].join('\n');
}

/** One line for each thing that has happened, with the messages that it happened to. */
function explanations(entries: Entry[]): string[] {
  const alike = new Map<string, Entry[]>();
  for (const entry of entries) {
    const key = entryWords(entry);
    if (!alike.has(key)) alike.set(key, []);
    alike.get(key)!.push(entry);
  }
  return [...alike.values()].map(({ 0: first, length }) => {
    const mark = first!.chatAnsweredAt === null ? '' : ' (*)';
    return `${plural(length, 'message')}${mark} ${entryWords(first!, length)}.`;
  });
}

export function waiting({ data, group, json }: { data: string; group?: string; json?: boolean }): void {
  withStore(data, (database) => {
    // "Nobody is waiting" would be a false comfort for a misspelt name.
    if (group && new Groups(database).idsNamed(group).length === 0)
      throw new UserError(`no group is called ${JSON.stringify(group)}`);
    const entries = new Waiting(database, systemClock).list({ group });
    if (json) printJson(entries.map(waitingRecordOf));
    else if (entries.length === 0) console.log(`No message is waiting${group ? ` in ${inert(group)}` : ''}.`);
    else console.log([waitingTable(entries), '', ...explanations(entries)].join('\n'));
  });
}
