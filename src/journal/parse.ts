import Type from 'typebox';
import { Compile } from 'typebox/schema';
import { FACT_FIELDS, STAMP, type Fact } from './facts.js';
import { safeToolName } from './format.js';

const VALIDATORS = new Map(
  Object.entries(FACT_FIELDS).map(([type, fields]) => [type, Compile(Type.Object({ ...STAMP, ...fields }))]),
);

const MAX_LINE_BYTES = 16 * 1024;
const SHORTEST_FACT = '{"type":"log","n":0,"wall":0,"mono":0}'.length;

/** The fact on a journal line, or undefined if it is not one. Fields outside the allow-list are never read. */
export function parseFact(line: string): Fact | undefined {
  // A thrown SyntaxError is slow, so a flood of short junk lines is turned away before the parser.
  if (line.length < SHORTEST_FACT || line.length > MAX_LINE_BYTES || !line.startsWith('{')) return undefined;
  try {
    const value = JSON.parse(line) as { type: string };
    if (!VALIDATORS.get(value.type)?.Check(value)) return undefined;
    const fact = value as Fact;
    if (fact.type === 'item_started') fact.name = safeToolName(fact.name);
    return fact;
  } catch {
    return undefined;
  }
}
