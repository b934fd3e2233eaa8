const REPLACE = 'Restore it from a backup, or remove the session if it is no longer needed.';

/** Why a session's queue cannot be read, as the rest of a sentence about it, and what to do. */
export const QUEUE_PROBLEMS = {
  queue_locked: {
    why: 'stays locked, or was left in the middle of a write',
    remedy: 'Restart the group, and close any program that has the file open.',
  },
  queue_damaged: { why: 'is damaged', remedy: REPLACE },
  queue_not_a_file: { why: 'is not a regular file, or is behind a link', remedy: REPLACE },
  queue_unreadable: { why: 'cannot be opened', remedy: 'Check its owner and mode.' },
  queue_layout: {
    why: 'is not laid out as NanoClaw makes it',
    remedy: `If NanoClaw has just been updated, update turnwatch too. Otherwise something has replaced it. ${REPLACE}`,
  },
  queue_too_large: {
    why: 'has over 2,000 pending messages',
    remedy: "Read NanoClaw's log to see why they are not picked up.",
  },
  queue_too_slow: { why: 'takes too long to read', remedy: `Check its size. ${REPLACE}` },
} as const;

export type QueueProblem = keyof typeof QUEUE_PROBLEMS;

export class UnreadableQueue extends Error {
  constructor(readonly problem: QueueProblem) {
    super(QUEUE_PROBLEMS[problem].why);
  }
}
