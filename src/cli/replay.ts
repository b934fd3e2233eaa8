import { readFileSync } from 'node:fs';
import { playRecording } from '../shim/recording.js';
import { traceOf } from '../outputs/tracing/trace.js';
import { History } from '../core/turns/history.js';
import { BadValue } from '../user-error.js';
import { printJson, turnReport } from './terminal.js';

/** Prints each top-level turn with its sub-agents inside it. */
export function printHistory({ turns, records }: History): void {
  const reports = turns.flatMap(({ turn }, index) => {
    if (turn.parent) return [];
    const end = turns.findLastIndex((other) => other.turn.parent?.rootId === turn.id);
    return turnReport(records[index]!, traceOf(turns.slice(index, Math.max(index, end) + 1)));
  });
  console.log(reports.length > 0 ? reports.join('\n\n') : 'There is no turn in it.');
}

export function replay(file: string, options: { silentAfter: number; turnTimeout: number; json?: boolean }): void {
  let recording: Buffer;
  try {
    recording = readFileSync(file === '-' ? 0 : file);
  } catch (error) {
    throw new BadValue(`cannot read ${file} (${(error as NodeJS.ErrnoException).code})`);
  }
  const history = new History('replay', options.silentAfter * 1000);
  playRecording(recording, file, options.turnTimeout, (fact) => history.add(fact));
  if (options.json) printJson(history.records);
  else printHistory(history);
}
