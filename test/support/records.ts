import type { TurnRecord } from '../../src/core/turns/record.js';
import { Script } from './script.js';

/** The record of a turn that has just begun, with nothing to say of it but for these changes. */
export function recordWith(changes: Partial<TurnRecord> = {}): TurnRecord {
  return { ...new Script({ frames: false }).start().record, ...changes };
}

export function failedWith(changes: Partial<TurnRecord> = {}): TurnRecord {
  return recordWith({ outcome: 'failed', failure: true, cause: 'other', durationSeconds: 20, ...changes });
}

export const stallWith = (changes: Partial<TurnRecord['stalls'][number]> = {}): TurnRecord['stalls'][number] => ({
  atSeconds: 0,
  durationSeconds: 400,
  phase: 'model',
  subagentPhase: null,
  acknowledged: null,
  confirmed: false,
  recovered: false,
  ...changes,
});

export const retryWith = (changes: Partial<TurnRecord['retries'][number]> = {}): TurnRecord['retries'][number] => ({
  atSeconds: 10,
  cause: 'disconnected',
  hidden: false,
  httpStatus: null,
  fallback: false,
  ...changes,
});

export const steerWith = (changes: Partial<TurnRecord['steers'][number]> = {}): TurnRecord['steers'][number] => ({
  atSeconds: 10,
  fate: 'pending',
  messages: [],
  workFollowed: false,
  waiting: (changes.fate ?? 'pending') === 'pending',
  ...changes,
});
