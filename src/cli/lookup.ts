import { systemClock } from '../clock.js';
import { readMessages, type ChatMessage } from '../nanoclaw/messages.js';
import { asUserError, Database } from '../store/database.js';
import { parseFilter, type TypedFilter } from '../store/filter.js';
import { isServed } from '../store/lock.js';
import { LAST_FAILED, Lookup } from '../store/lookup.js';
import { findPasted, STAND_INS, withOneId } from '../store/search.js';
import { traceOf } from '../outputs/tracing/trace.js';
import { explained } from '../core/explain/diagnosis.js';
import { inert, localTime, printJson, styled, turnReport, turnTable } from './terminal.js';

interface LookupOptions {
  data: string;
  group?: string;
  json?: boolean;
}

function withLookup(data: string, use: (lookup: Lookup) => void): void {
  const database = Database.openForReading(data);
  try {
    if (!isServed(data))
      console.error('The service is not running, so whatever has happened since it stopped is missing here.');
    use(new Lookup(database, systemClock));
  } catch (error) {
    throw asUserError(error, data);
  } finally {
    database.close();
  }
}

export async function turns(id: string | undefined, options: LookupOptions & TypedFilter): Promise<void> {
  const filter = await parseFilter({ ...options, id }, systemClock.wall(), '--');
  withLookup(options.data, (lookup) => {
    const { found, nextPage } = lookup.page(withOneId(lookup, filter));
    const records = found.map(({ record }) => record);
    if (options.json) printJson(records);
    else
      console.log(
        records.length > 0
          ? turnTable(records)
          : `No turns match${filter.group ? ` in group ${inert(filter.group)}` : ''}.`,
      );
    if (nextPage) console.error(`There are more. For the next page, add: --before ${nextPage}`);
  });
}

function messageReport(messages: ChatMessage[]): string {
  if (messages.length === 0) return 'No message of this turn is lost or unanswered.';
  const lines = messages.map(({ number, fate, sender, time, text }) => {
    if (text === null) return `#${number} ${fate}: no longer in NanoClaw's database`;
    const when = time && !Number.isNaN(Date.parse(time)) ? localTime(time) : inert(time ?? '');
    const body = text.split(/\r?\n/).map((line) => `    ${inert(line)}`);
    return [
      styled('bold', `#${number} ${fate}, from ${inert(sender ?? 'an unknown sender')} at ${when}`),
      ...body,
    ].join('\n');
  });
  return ['Messages to send again:', ...lines].join('\n');
}

export function show(
  id: string | undefined,
  options: LookupOptions & { messages?: boolean; nanoclaw: string[] },
): void {
  withLookup(options.data, (lookup) => {
    const { found, standIn } = findPasted(lookup, id ?? LAST_FAILED, options.group);
    if (standIn) console.error(STAND_INS[standIn]);
    const messages = (): ChatMessage[] | undefined =>
      options.messages ? readMessages(found.record, found.folder, options.nanoclaw) : undefined;
    if (options.json) return printJson({ ...explained(found.record), messages: messages() });
    console.log(turnReport(found.record, traceOf(lookup.withSubagents(found))));
    if (options.messages) console.log(`\n${messageReport(messages()!)}`);
  });
}
