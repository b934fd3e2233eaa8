import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fields, list, text, type Fields } from '../../src/json.js';

/** A thread's history: each message, each tool call by its id, and each answer. */
export type Entry = { user: string } | { call: string } | { answer: string };

/** What an item of the Responses API adds to a history. */
export function entriesOf(item: Fields): Entry[] {
  const said = list(item.content)
    .map((part) => text(fields(part).text))
    .join('');
  if (item.type === 'function_call') return [{ call: text(item.call_id) }];
  return item.role === 'user' ? [{ user: said }] : item.role === 'assistant' ? [{ answer: said }] : [];
}

/** What real Codex has stored of every thread. */
export function storedHistory(codexHome: string): Entry[] {
  const sessions = join(codexHome, 'sessions');
  return (existsSync(sessions) ? readdirSync(sessions, { recursive: true, encoding: 'utf8' }) : [])
    .filter((path) => path.endsWith('.jsonl'))
    .flatMap((path) => readFileSync(join(sessions, path), 'utf8').split('\n').slice(0, -1))
    .filter((line) => line.includes('"type":"response_item"') && line.endsWith('}'))
    .flatMap((line) => entriesOf(fields(fields(JSON.parse(line)).payload)));
}
