import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fact } from '../../src/journal/facts.js';
import { playRecording } from '../../src/shim/recording.js';
import { History } from '../../src/core/turns/history.js';
import { ROOT } from './files.js';

export const RECORDINGS = join(ROOT, 'test/fixtures/recordings');

export interface Row {
  t: number;
  ch: string;
  data: unknown;
}

export const recordingNames = readdirSync(RECORDINGS, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.jsonl'))
  .map((file) => file.slice(0, -'.jsonl'.length))
  .sort();

export function rowsOf(name: string): Row[] {
  return readFileSync(join(RECORDINGS, `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The facts that the shim writes for these rows. */
export function factsOf(rows: Row[]) {
  const facts: Fact[] = [];
  playRecording(Buffer.from(rows.map((row) => JSON.stringify(row)).join('\n')), 'recording', 600, (fact) =>
    facts.push(structuredClone(fact)),
  );
  return facts;
}

export function historyOf(facts: Fact[]) {
  const history = new History('family', 300_000);
  return { history, events: facts.flatMap((fact) => history.add(fact)) };
}

export const turnsOf = (facts: Fact[]) => historyOf(facts).history.turns;
export const recordsOf = (facts: Fact[]) => historyOf(facts).history.records;
