import { systemClock } from '../clock.js';
import type { ChatMessage } from '../nanoclaw/messages.js';
import { parseFilter, type TypedFilter } from '../store/filter.js';
import { LAST_FAILED, Lookup } from '../store/lookup.js';
import { findPasted, STAND_INS, withOneId } from '../store/search.js';
import { traceOf } from '../outputs/tracing/trace.js';
import { explained } from '../core/explain/diagnosis.js';
import { grouped } from '../core/explain/numbers.js';
import { inert, localTime, printJson, styled, turnReport, turnTable } from './terminal.js';
import { withStore } from './with-store.js';

interface LookupOptions {
  data: string;
  group?: string;
  json?: boolean;
}

function withLookup<T>(data: string, use: (lookup: Lookup) => T): T {
  return withStore(data, (database) => use(new Lookup(database, systemClock)));
}

export async function turns(id: string | undefined, options: LookupOptions & TypedFilter): Promise<void> {
  const filter = await parseFilter({ ...options, id }, systemClock.wall(), '--');
  withLookup(options.data, (lookup) => {
    const { found, nextPage, total } = lookup.page(withOneId(lookup, filter));
    const records = found.map(({ record }) => record);
    if (options.json) printJson(records);
    else
      console.log(
        records.length > 0
          ? turnTable(records)
          : `No turns match${filter.group ? ` in group ${inert(filter.group)}` : ''}.`,
      );
    const matches = total === 1 ? '1 turn matches.' : `${grouped(total)} turns match.`;
    if (nextPage) console.error(`${matches} For the next page, add: --before ${nextPage}`);
    else if (total > 0 && !options.json) console.error(matches);
  });
}

function messageReport(messages: ChatMessage[]): string {
  if (messages.length === 0) return 'No message of this turn is lost or unanswered.';
  const lines = messages.map(({ number, fate, sender, time, text }) => {
    if (text === null) return `#${number} ${fate}: no longer in NanoClaw's database`;
    const body = text.split(/\r?\n/).map((line) => `    ${inert(line)}`);
    return [
      styled('bold', `#${number} ${fate}, from ${inert(sender ?? 'an unknown sender')} at ${localTime(time)}`),
      ...body,
    ].join('\n');
  });
  return ['Messages that are owed an answer:', ...lines].join('\n');
}

export async function show(
  id: string | undefined,
  options: LookupOptions & { messages?: boolean; nanoclaw: string[] },
): Promise<void> {
  const { record, folder } = withLookup(options.data, (lookup) => {
    const { found, standIn } = findPasted(lookup, id ?? LAST_FAILED, options.group);
    if (standIn) console.error(STAND_INS[standIn]);
    if (!options.json) console.log(turnReport(found.record, traceOf(lookup.withSubagents(found))));
    return found;
  });
  const messages = options.messages
    ? await (await import('../nanoclaw/messages.js')).readMessages(record.sendAgain, folder, options.nanoclaw)
    : undefined;
  if (options.json) printJson({ ...explained(record), messages });
  else if (messages) console.log(`\n${messageReport(messages)}`);
}
