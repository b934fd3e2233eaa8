import { VERSION } from '../../../package.js';
import { diagnose } from '../../../core/explain/diagnosis.js';
import { acknowledgementWords, retriesOf } from '../../../core/explain/particulars.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { duration } from '../../../core/explain/wording.js';
import { hiddenRetries, lacksLog } from '../readings.js';

/** For a public tracker, so it also leaves out the names of the group, its task and its tools, which can be private. */
export function bugReport(record: TurnRecord): string {
  const seconds = (value: number | null): string => (value === null ? 'none' : duration(value));
  const hidden = lacksLog(record) ? 'hidden ones not known' : `${hiddenRetries(record)} hidden`;
  const facts = {
    Outcome: [record.outcome, record.cause, record.httpStatus && `HTTP ${record.httpStatus}`],
    Started: [record.startedAt],
    Duration: [duration(record.durationSeconds), `longest silence ${duration(record.longestSilenceSeconds)}`],
    Connection: [
      record.transport ?? 'unknown',
      acknowledgementWords(record) && `acknowledged: ${acknowledgementWords(record)}`,
    ],
    'First output': [seconds(record.timeToFirstOutputSeconds)],
    'First fault': [seconds(record.timeToFirstFaultSeconds)],
    'First error': [seconds(record.timeToFirstErrorSeconds)],
    Retries: [String(retriesOf(record).length), hidden],
    Turn: [record.id],
    Thread: [record.threadId ?? 'none'],
    Versions: [`Codex ${record.codexVersion ?? 'unknown'}`, record.model, `turnwatch ${VERSION}`],
  };
  const lines = Object.entries(facts).map(([name, parts]) => `- ${name}: ${parts.filter(Boolean).join(', ')}`);
  return [diagnose({ ...record, task: null, warningNames: {} }).findings.join(' '), '', ...lines].join('\n');
}
