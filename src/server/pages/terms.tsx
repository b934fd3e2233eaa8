import type { VNode } from 'preact';
import { WARNING_WORDS } from '../../core/explain/warnings.js';
import { sentence } from '../../core/explain/wording.js';
import { REASONS, type State } from '../../core/messages/entry.js';
import type { TurnRecord } from '../../core/turns/record.js';
import { WARNINGS } from '../../core/turns/turn.js';
import { hiddenRetries } from './readings.js';

interface Term {
  word: string;
  meaning: string;
  appliesTo(record: TurnRecord): boolean;
}

function hasMessage(state: State): Term['appliesTo'] {
  return ({ steers, sendAgain }) =>
    steers.some(({ fate }) => fate === state) || sendAgain.some(({ reason }) => REASONS[reason].state === state);
}

const TERMS: Term[] = [
  {
    word: 'steer',
    meaning: 'A message sent while a turn was running, and added to that turn.',
    appliesTo: ({ steers }) => steers.length > 0,
  },
  {
    word: 'lost',
    meaning: 'The message never reached the thread, so the agent has not seen it.',
    appliesTo: hasMessage('lost'),
  },
  {
    word: 'unanswered',
    meaning: "The message is in the thread's history, but the turn ended without an answer to it.",
    appliesTo: hasMessage('unanswered'),
  },
  {
    word: 'hidden retry',
    meaning: 'Codex sent a failed request again, and did not tell its client.',
    appliesTo: (record) => hiddenRetries(record) > 0,
  },
  {
    word: 'abandoned',
    meaning: 'The client stopped Codex before the turn had ended. NanoClaw does so at the first error.',
    appliesTo: ({ outcome }) => outcome === 'abandoned',
  },
  {
    word: 'vanished',
    meaning: 'The turn stopped reporting, as when its container is killed.',
    appliesTo: ({ outcome }) => outcome === 'vanished',
  },
  ...WARNINGS.map((kind): Term => ({
    word: kind,
    meaning: sentence(WARNING_WORDS[kind].what),
    appliesTo: ({ warnings }) => warnings.includes(kind),
  })),
];

/** Explains those of turnwatch's words that are used of these turns. It is text, since a phone shows no tooltips. */
export function Terms({ records }: { records: TurnRecord[] }): VNode | null {
  const used = TERMS.filter((term) => records.some((record) => term.appliesTo(record)));
  if (used.length === 0) return null;
  return (
    <dl class="terms">
      {used.map(({ word, meaning }) => (
        <div>
          <dt>{word}</dt> <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
