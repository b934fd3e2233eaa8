import type { IncidentKind } from '../../src/outputs/metrics/catalogue.js';

// What each alert must and must not do, in promtool's notation: one sample a minute, `AxN` for A and N more of it,
// `A+BxN` for N steps of B, and `_` for a missed scrape. Time starts at 0, so "never" (0) would look like "just now":
// cases with timestamps have them at NEVER until the event.

export type Labels = Record<string, string>;

export interface RuleCase {
  name: string;
  series: Record<string, string>;
  /** An alert, some minutes, and the labels of each instance of it that fires in those minutes. */
  expect: [alert: string, minutes: number[], ...firing: Labels[]][];
}

const NEVER = -1_000_000;
const HOST = { job: 'turnwatch', instance: 'a:13338' };
const FAMILY = { ...HOST, group: 'family' };
const OTHER_HOST = { job: 'turnwatch', instance: 'b:13338', site: 'attic' };
const OTHER_FAMILY = { ...OTHER_HOST, group: 'family' };

function series(name: string, labels: Labels): string {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return `${name === 'up' ? '' : 'turnwatch_'}${name}{${pairs.join(',')}}`;
}

function silence(phase: string, group: Labels = FAMILY): string {
  return series('turn_silence_seconds', { ...group, phase });
}

function incident(kind: IncidentKind, group: Labels = FAMILY): string {
  return series('last_incident_timestamp_seconds', { ...group, kind });
}

/** A timestamp that takes each of these minutes as it comes, and is scraped until `end`. */
function happensAt(minutes: number[], end: number): string {
  const edges = [0, ...minutes, end + 1];
  return edges
    .slice(1)
    .map((next, index) => `${index === 0 ? NEVER : edges[index]! * 60 - 1}+0x${next - edges[index]! - 1}`)
    .join(' ');
}

const STALLS: RuleCase[] = [
  {
    name: 'a stall fires past 300 s on its own host, holds after the timeout, and resolves',
    series: {
      [silence('model')]: '0 0+60x10 0x10',
      [incident('stall')]: happensAt([12], 22),
      [silence('model', OTHER_FAMILY)]: '0+60x5 0+60x5 0x10',
      [incident('stall', OTHER_FAMILY)]: happensAt([], 22),
    },
    expect: [
      ['CodexTurnSilent', [0, 6]],
      ['CodexTurnSilent', [7, 11, 12, 15], FAMILY],
      ['CodexTurnSilent', [16]],
      ['CodexToolSilent', [7]],
    ],
  },
  {
    name: 'two hosts stall at once, and each alert keeps the labels of its target',
    series: { [silence('startup')]: '301', [silence('subagent', OTHER_FAMILY)]: '301' },
    expect: [['CodexTurnSilent', [0], FAMILY, OTHER_FAMILY]],
  },
  {
    name: 'a stall stays one alert when its phase changes',
    series: { [silence('model')]: '310 0 0', [silence('compaction')]: '0 370 0', [silence('client')]: '0 0 430' },
    expect: [['CodexTurnSilent', [0, 1, 2], FAMILY]],
  },
  {
    name: 'a stall keeps firing while turnwatch restarts',
    series: { [silence('model')]: '310 stale _ 490 0' },
    expect: [
      ['CodexTurnSilent', [0, 1, 2, 3], FAMILY],
      ['CodexTurnSilent', [4]],
    ],
  },
  {
    name: 'a stall that passes 300 s and ends between two scrapes fires',
    series: {
      [silence('model')]: '58+60x4 0x10',
      [incident('stall')]: happensAt([5], 15),
      [series('silent_after_seconds', HOST)]: '300x15',
    },
    expect: [
      ['CodexTurnSilent', [4]],
      ['CodexTurnSilent', [5, 8], FAMILY],
      ['CodexTurnSilent', [9]],
    ],
  },
  {
    name: "a stall by a service's lower threshold is not one by the rule's",
    series: { [incident('stall')]: happensAt([5], 10), [series('silent_after_seconds', HOST)]: '60x10' },
    expect: [['CodexTurnSilent', [5, 6]]],
  },
  {
    name: 'a silent tool warns and does not page',
    series: { [silence('tool')]: '0+60x6 0x10', [incident('tool_stall')]: happensAt([7], 17) },
    expect: [
      ['CodexToolSilent', [5]],
      ['CodexToolSilent', [6, 7, 10], FAMILY],
      ['CodexToolSilent', [11]],
      ['CodexTurnSilent', [6, 7]],
    ],
  },
];

const SINGLE_EVENTS: [alert: string, kind: IncidentKind][] = [
  ['CodexSteersLost', 'lost_steer'],
  ['CodexSteersLost', 'unanswered_steer'],
  ['CodexTurnTimedOut', 'timeout'],
  ['CodexTurnFailed', 'other_failure'],
];

function singleEvent([alert, kind]: (typeof SINGLE_EVENTS)[number]): RuleCase[] {
  return [
    {
      name: `one ${kind} fires and resolves, a restart does not repeat it, and other kinds are not it`,
      series: {
        [incident(kind)]: `${happensAt([5], 10)} stale _x5 299x5`,
        [incident(kind, OTHER_FAMILY)]: happensAt([], 20),
        [incident('auth', OTHER_FAMILY)]: happensAt([5], 20),
      },
      expect: [
        [alert, [4]],
        [alert, [5, 7], FAMILY],
        [alert, [8, 17, 18]],
      ],
    },
    {
      name: `${kind} fires as the first event ever, but not as old history`,
      series: { [incident(kind)]: '_x20 1199x5', [incident(kind, OTHER_FAMILY)]: '_x20 60x5' },
      expect: [[alert, [20], FAMILY]],
    },
    {
      name: `${kind} during an outage of turnwatch fires when it is back`,
      series: { [incident(kind)]: `${happensAt([], 4)} stale _x24 600x10` },
      expect: [
        [alert, [29]],
        [alert, [30, 32], FAMILY],
        [alert, [33]],
      ],
    },
  ];
}

function untilMended(alert: string, kind: IncidentKind): RuleCase {
  const completed = (group: Labels): string => series('last_completed_timestamp_seconds', group);
  return {
    name: `${kind} fires until a turn completes eight hours later, or for a day if none does`,
    series: {
      [incident(kind)]: happensAt([5], 1450),
      [completed(FAMILY)]: happensAt([2, 485], 1450),
      [incident(kind, OTHER_FAMILY)]: happensAt([5], 1450),
      [completed(OTHER_FAMILY)]: happensAt([], 1450),
    },
    expect: [
      [alert, [4]],
      [alert, [5, 484], FAMILY, OTHER_FAMILY],
      [alert, [485, 1444], OTHER_FAMILY],
      [alert, [1445]],
      ['CodexTurnFailed', [5]],
    ],
  };
}

const TRENDS: RuleCase[] = [
  {
    name: 'three failures in a row page at three turns a day, and two do not',
    series: {
      [series('consecutive_failures', FAMILY)]: '0x4 1x479 2x479 3x100 stale 3x377 0x5',
      [incident('other_failure')]: happensAt([5, 485], 1450),
      [incident('timeout')]: happensAt([965], 1450),
    },
    expect: [
      ['CodexTurnsFailing', [964]],
      ['CodexTurnsFailing', [965, 1066, 1444], FAMILY],
      ['CodexTurnsFailing', [1445]],
    ],
  },
  {
    name: 'a group that is no longer used stops paging after a day',
    series: { [series('consecutive_failures', FAMILY)]: '3x1450', [incident('timeout')]: happensAt([1], 1450) },
    expect: [
      ['CodexTurnsFailing', [1440], FAMILY],
      ['CodexTurnsFailing', [1441]],
    ],
  },
  {
    name: 'three hidden retries in a day warn, the first event ever among them, and two do not',
    series: {
      [incident('hidden_retry')]: happensAt([5, 485, 965], 1450),
      [incident('hidden_retry', OTHER_FAMILY)]: '_x5 299x479 29099x479 57899x485',
    },
    expect: [
      ['CodexHiddenRetriesRecurring', [964]],
      ['CodexHiddenRetriesRecurring', [965, 1440], FAMILY, OTHER_FAMILY],
      ['CodexHiddenRetriesRecurring', [1447]],
    ],
  },
];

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

const LEVELS: RuleCase[] = [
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

const SERVICE: RuleCase[] = [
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
];

export const RULE_CASES: RuleCase[] = [
  ...STALLS,
  ...SINGLE_EVENTS.flatMap(singleEvent),
  untilMended('CodexAuthFailing', 'auth'),
  untilMended('CodexUsageLimitReached', 'usage_limit'),
  ...TRENDS,
  ...LEVELS,
  ...SERVICE,
];
