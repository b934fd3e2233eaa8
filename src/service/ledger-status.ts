import { plural } from '../core/explain/wording.js';
import type { FailingTask } from '../core/messages/troubles.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import type { Series } from '../outputs/metrics/series.js';
import type { Groups } from '../store/groups.js';
import { PICK_UP_GRACE_MS, type Waiting } from '../store/messages/waiting.js';
import { DAY_MS } from '../time-units.js';

export interface LedgerWarning {
  kind: 'not_picked_up' | 'undelivered' | 'task_failing';
  message: string;
}

/** A task may have been cancelled since, so an old failure fires no rule and fails no check. */
function failingLately(waiting: Waiting, now: number): FailingTask[] {
  return waiting.failingTasks().filter(({ at }) => at > now - DAY_MS);
}

/** Sets the gauges that describe the ledger at this moment. */
export function showLedger(series: Series, waiting: Waiting, now: number): void {
  const counts = waiting.counts();
  const age = (time: number): number => Math.max(0, now - time) / 1000;
  series.show(
    METRICS.waitingMessages,
    counts.map(({ groupId, state, count }) => [[groupId, state], count]),
  );
  series.show(
    METRICS.oldestWaiting,
    counts.map(({ groupId, oldestSentAt }) => [[groupId], age(oldestSentAt)]),
  );
  // A rule fires on this one, so it leaves out what is over a day old.
  const queued = waiting.notPickedUp(0, { graceMs: PICK_UP_GRACE_MS, dueFrom: now - DAY_MS });
  series.show(
    METRICS.oldestQueued,
    queued.map(({ groupId, since }) => [[groupId], age(since)]),
  );
  series.show(
    METRICS.undeliveredReplies,
    waiting.undelivered().map(({ groupId, count }) => [[groupId], count]),
  );
  series.show(
    METRICS.taskFailures,
    failingLately(waiting, now).map(({ groupId, task, failures }) => [[groupId, task], failures]),
  );
}

/** What `doctor` and the pages say is wrong in NanoClaw's queues. */
export function ledgerWarnings(waiting: Waiting, groups: Groups, overdueMs: number, now: number): LedgerWarning[] {
  return [
    ...waiting.notPickedUp(overdueMs, { graceMs: 0 }).map(({ groupId, count }) => ({
      kind: 'not_picked_up' as const,
      message: `NanoClaw has not picked up ${plural(count, 'message')} in ${groups.nameOf(groupId)}`,
    })),
    ...waiting
      .undelivered()
      .filter(({ deliveringAgain }) => !deliveringAgain)
      .map(({ groupId, count }) => ({
        kind: 'undelivered' as const,
        message: `NanoClaw failed to deliver ${plural(count, 'reply', 'replies')} in ${groups.nameOf(groupId)}`,
      })),
    ...failingLately(waiting, now).map(({ groupId, task, failures }) => ({
      kind: 'task_failing' as const,
      message: `The task ${task} in ${groups.nameOf(groupId)} has failed ${failures === 1 ? 'its last run' : `its last ${failures} runs`}`,
    })),
  ];
}
