import type { Turn } from '../core/turns/turn.js';
import type { Layout } from './layout.js';
import type { Statements } from './schema/step.js';
import { LONG_LISTS, TURN } from './turn-layout.js';

// A turn's row is written again at each change. So that a change to a large turn costs no more than one to a small
// turn, the row holds only the newest entries of each list. The others are in parts, which seldom change.

const ENTRIES_PER_PART = 32;

export const TURN_PARTS_TABLE = `
  CREATE TABLE turn_parts (
    turn INTEGER NOT NULL,
    number INTEGER NOT NULL, -- the list's place in LONG_LISTS, times 100,000, plus the part's place in the list
    body TEXT NOT NULL,
    UNIQUE (turn, number)
  );`;

const PARTS_PER_LIST = 100_000;

export interface BodyRow {
  key: number;
  body: string;
  /** How many parts it has. */
  parts: number;
  task: string | null;
}

export interface Part {
  number: number;
  body: string;
}

type Lists = Record<keyof typeof LONG_LISTS, unknown[]>;
const LISTS = Object.entries(LONG_LISTS) as [keyof Lists, Layout<unknown[]>][];

export function packTurn(turn: Turn): { body: string; parts: Part[] } {
  const parts: Part[] = [];
  let rest = turn;
  LISTS.forEach(([name, layout], place) => {
    const list: unknown[] = turn[name];
    const full = Math.floor(list.length / ENTRIES_PER_PART);
    for (let part = 0; part < full; part++) {
      const entries = list.slice(part * ENTRIES_PER_PART, (part + 1) * ENTRIES_PER_PART);
      parts.push({ number: place * PARTS_PER_LIST + part, body: JSON.stringify(layout.pack(entries)) });
    }
    if (full > 0) rest = { ...rest, [name]: list.slice(full * ENTRIES_PER_PART) };
  });
  return { body: JSON.stringify(TURN.pack(rest)), parts };
}

/** Makes these the turn's parts, and writes only those that differ from what is there. */
export function saveParts(database: Statements, key: number, parts: Part[]): void {
  const stored = new Map(partsOf(database, key).map(({ number, body }) => [number, body]));
  for (const { number, body } of parts) {
    if (stored.get(number) !== body)
      database.run('INSERT INTO turn_parts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET body = ?3', key, number, body);
    stored.delete(number);
  }
  for (const number of stored.keys()) database.run('DELETE FROM turn_parts WHERE turn = ? AND number = ?', key, number);
}

export function readTurn(database: Statements, { key, body, parts, task }: BodyRow): Turn {
  const turn = TURN.unpack(JSON.parse(body));
  if (task !== null) turn.task = task;
  if (parts === 0) return turn;
  const stored = partsOf(database, key);
  LISTS.forEach(([name, layout], place) => {
    const own = stored.filter(({ number }) => Math.floor(number / PARTS_PER_LIST) === place);
    const older = own.map((part) => layout.unpack(JSON.parse(part.body)));
    (turn as Lists)[name] = ([] as unknown[]).concat(...older, turn[name]);
  });
  return turn;
}

function partsOf(database: Statements, key: number): Part[] {
  return database.all('SELECT number, body FROM turn_parts WHERE turn = ? ORDER BY number', key);
}
