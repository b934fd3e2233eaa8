import type { FactOf } from '../../journal/facts.js';
import type { HookEvent } from '../../journal/format.js';
import { closeItem, openItem, openItems } from './open-items.js';
import { modelFinished } from './replies.js';
import { hasEvidence, LOG_LAG_MS, openTurns, touch, type Run } from './run.js';
import { madeProgress, noticeStall } from './silence.js';
import type { Item, Turn } from './turn.js';
import { warn } from './warnings.js';

// What can hold a turn up, other than the model and its tools: a hook, a review, a safety check, or the client.

const KEEPS_INPUT_FROM_MODEL: HookEvent[] = ['userPromptSubmit', 'sessionStart', 'preModelRequest'];
const ENDED_BY_A_REQUEST: Item['kind'][] = ['hook', 'review', 'safety_check'];

type HoldFact = FactOf<
  'hook_started' | 'hook_completed' | 'review_started' | 'review_completed' | 'safety_check' | 'client_asked'
>;

/** The end of a hold is the output that the turn was waiting for. */
function endHold(run: Run, turn: Turn, kind: Item['kind'], number: number, failed?: boolean): void {
  if (!closeItem(run, turn, (item) => item.kind === kind && item.id === String(number), failed)) return;
  touch(run, turn);
  if (hasEvidence(run)) madeProgress(run, turn);
}

export function holdChanged(run: Run, turn: Turn, fact: HoldFact): void {
  switch (fact.type) {
    case 'client_asked':
      return openItem(run, turn, { id: String(fact.request), kind: 'approval', name: 'approval' });
    case 'hook_started':
      // Codex runs this hook only once the model has finished.
      if (fact.event === 'stop') modelFinished(turn);
      return openItem(run, turn, { id: String(fact.hook), kind: 'hook', name: fact.event });
    case 'hook_completed': {
      const refused = fact.status === 'blocked' || fact.status === 'stopped';
      if (refused && KEEPS_INPUT_FROM_MODEL.includes(fact.event)) warn(run, turn, 'hook_blocked', [fact.event]);
      if (fact.event === 'stop' && fact.status === 'blocked') turn.scratch.endsInMessage = false;
      return endHold(run, turn, 'hook', fact.hook, fact.status === 'failed');
    }
    case 'review_started':
      return openItem(run, turn, { id: String(fact.review), kind: 'review', name: 'review' });
    case 'review_completed':
      if (fact.status === 'timed_out') warn(run, turn, 'review_timed_out');
      return endHold(run, turn, 'review', fact.review, fact.status === 'denied');
    case 'safety_check':
      if (turn.wait.phase !== 'safety_check') openItem(run, turn, { id: '', kind: fact.type, name: fact.type });
  }
}

export function clientReplied(run: Run, request: number): void {
  for (const turn of openTurns(run)) {
    noticeStall(run, turn, run.state.mono);
    endHold(run, turn, 'approval', request);
  }
}

/** Nothing announces the end of a safety check. It is over once the model speaks, or its request ends. */
export function endSafetyCheck(run: Run, turn: Turn): void {
  if (turn.scratch.openItems.length > 0) closeItem(run, turn, ({ kind }) => kind === 'safety_check');
}

/**
 * Codex sends no request while it is held. So a new request ends any hold whose end was missed, which would otherwise
 * hide a stall of the model. A hold that has only just begun stays, because the request's log line can trail it.
 */
export function endStaleHolds(run: Run, turn: Turn): void {
  for (const item of openItems(turn)) {
    const stale = ENDED_BY_A_REQUEST.includes(item.kind) && run.state.mono - item.start > LOG_LAG_MS;
    if (stale) closeItem(run, turn, (open) => open === item);
  }
}
