import type { Fact } from '../journal/facts.js';
import { FORMAT_VERSION } from '../journal/format.js';
import { parseFact } from '../journal/parse.js';
import type { WatchedFile } from './entries.js';
import { statOf } from './folder.js';
import { readChunk, type Chunk, type Position } from './reader.js';
import type { Refusal } from './refusals.js';

/** A chunk counts as written just now if it is no older and spans no longer than this. */
const FRESH_MS = 30_000;
const TOLERATED_SKEW_MS = 120_000;

export interface Batch {
  chunk: Chunk;
  facts: Fact[];
  /** Lines that are no facts. */
  bad: number;
}

function isNewerFormat(firstLine: string = ''): boolean {
  return firstLine.includes('"type":"journal"') && Number(/"version":(\d+)/.exec(firstLine)?.[1]) > FORMAT_VERSION;
}

/** Notes the file's size and time, so that it is left alone until one of them changes. */
export function look(file: WatchedFile): void {
  const stats = statOf(file.path);
  file.size = stats?.size ?? -1;
  file.modified = stats?.mtimeMs ?? 0;
}

/** The facts in the next chunk of a journal. */
export function readFacts(file: WatchedFile, position: Position): Batch | Refusal | 'gone' {
  const chunk = readChunk(file.path, position);
  if (typeof chunk === 'string') {
    look(file);
    return chunk;
  }
  file.size = chunk.size;
  file.modified = chunk.modified;
  if (chunk.fromStart && isNewerFormat(chunk.lines[0])) return 'newer_format';
  const batch: Batch = { chunk, facts: [], bad: Number(chunk.overlong) };
  for (const raw of chunk.lines) {
    const line = raw.trim();
    const fact = parseFact(line);
    if (fact) batch.facts.push(fact);
    else if (line) batch.bad++;
  }
  return batch;
}

/**
 * What must be added to the batch's wall times to get the host's, if the batch can show that. A container's clock can
 * be hours off, which only facts that are seen being written can tell: an old journal that is copied in has old facts
 * and a new modification time too. It only dates turns, and has no part in judging them.
 */
export function skewOf({ chunk, facts }: Batch, wall: number): number | undefined {
  const [first, last] = [facts[0], facts.at(-1)];
  if (!first || !last || !chunk.atEnd) return undefined;
  const wholeRun = chunk.fromStart && last.type === 'closed';
  if (wholeRun || Math.abs(wall - chunk.modified) > FRESH_MS || last.mono - first.mono > FRESH_MS) return undefined;
  const skew = Math.round(chunk.modified - last.wall);
  return Math.abs(skew) > TOLERATED_SKEW_MS ? skew : 0;
}
