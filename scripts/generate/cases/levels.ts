import { FAMILY, HOST, OTHER_HOST, series, type Labels, type RuleCase } from './notation.js';

/** An alert on a level, which is `good` for 5 minutes, `bad` for 20 with a restart in them, and then `good` again. */
function level(alert: string, selector: string, labels: Labels, good: number, bad: number, after: number): RuleCase {
  return {
    name: `${alert} fires at ${bad} after ${after} min, across a restart, and not at ${good}`,
    series: { [selector]: `${good}x4 ${bad}x17 stale ${bad} ${good}x5` },
    expect: [
      [alert, [4 + after]],
      [alert, [5 + after, 23, 24], labels],
      [alert, [25]],
    ],
  };
}

const DIGEST = { ...FAMILY, task: 'task-digest' };

export const LEVELS: RuleCase[] = [
  level('NanoClawMessagesWaiting', series('oldest_queued_message_seconds', FAMILY), FAMILY, 120, 121, 0),
  level('CodexRequestUnacknowledged', series('request_unacknowledged_seconds', FAMILY), FAMILY, 60, 61, 0),
  level('NanoClawRepliesUndelivered', series('undelivered_replies', FAMILY), FAMILY, 0, 1, 0),
  level('NanoClawTaskFailing', series('task_consecutive_failures', DIGEST), DIGEST, 0, 1, 0),
  level('TurnwatchGroupBlind', series('group_blind', { ...FAMILY, reason: 'no_journal' }), FAMILY, 0, 1, 4),
  level('CodexFollowUpWaiting', series('pending_steer_silence_seconds', FAMILY), FAMILY, 120, 121, 0),
  level(
    'CodexRateLimitHeadroomLow',
    series('rate_limit_used_ratio', { ...FAMILY, window: 'primary' }),
    FAMILY,
    0.89,
    0.9,
    0,
  ),
  level('TurnwatchNotReading', series('unreadable_roots', HOST), HOST, 0, 1, 2),
  level('TurnwatchGroupUnwatched', series('group_unwatched', FAMILY), FAMILY, 0, 1, 5),
  level('TurnwatchCodexLogMissing', series('codex_log_missing', FAMILY), FAMILY, 0, 1, 5),
  level('TurnwatchExportBacklog', series('export_backlog_turns', HOST), HOST, 0, 1, 15),
  level('TurnwatchNoticeBacklog', series('notice_backlog', { ...HOST, receiver: 'telegram' }), HOST, 0, 1, 10),
];

export const SERVICE: RuleCase[] = [
  {
    name: 'a host that is down pages, and a restart or another job does not',
    series: {
      [series('up', HOST)]: '1 0 0 1 1 0x4 1',
      [series('up', OTHER_HOST)]: '1x10',
      [series('up', { ...HOST, job: 'node' })]: '0x10',
    },
    expect: [
      ['TurnwatchDown', [2, 6]],
      ['TurnwatchDown', [7, 9], HOST],
      ['TurnwatchDown', [10]],
    ],
  },
  {
    name: 'a job with no target pages, and one whose target is down does not',
    series: { [series('up', HOST)]: '0x9 stale _x9 1' },
    expect: [
      ['TurnwatchAbsent', [9, 14]],
      ['TurnwatchAbsent', [15, 19], { job: 'turnwatch' }],
      ['TurnwatchAbsent', [20]],
    ],
  },
  {
    name: 'a service that stops polling pages',
    series: { [series('last_poll_timestamp_seconds', HOST)]: '0+60x5 300x4 660+60x2' },
    expect: [
      ['TurnwatchNotReading', [5, 8]],
      ['TurnwatchNotReading', [9, 10], HOST],
      ['TurnwatchNotReading', [11]],
    ],
  },
  {
    name: 'an unreadable journal warns for an hour, at the first scrape too, and a bad line does not',
    series: {
      [series('refusals_total', { ...HOST, reason: 'unreadable' })]: '0x4 1x70',
      [series('refusals_total', { ...HOST, reason: 'bad_line' })]: '0+1x75',
      [series('refusals_total', { ...OTHER_HOST, reason: 'unreadable' })]: '_x5 1x70',
    },
    expect: [
      ['TurnwatchJournalsRefused', [4]],
      ['TurnwatchJournalsRefused', [5, 60], HOST, OTHER_HOST],
      ['TurnwatchJournalsRefused', [66]],
    ],
  },
  {
    name: 'a moment of blindness does not warn',
    series: { [series('group_blind', { ...FAMILY, reason: 'unreadable' })]: '_x4 1 stale' },
    expect: [['TurnwatchGroupBlind', [4, 7, 8, 9]]],
  },
  {
    name: 'rejected spans warn, though no backlog is left of them',
    series: {
      [series('export_rejected_spans_total', HOST)]: '0x4 7x70',
      [series('export_backlog_turns', HOST)]: '0x75',
    },
    expect: [
      ['TurnwatchExportBacklog', [19]],
      ['TurnwatchExportBacklog', [20, 60], HOST],
      ['TurnwatchExportBacklog', [66]],
    ],
  },
];
