import { TOLD_WARNINGS } from '../../../src/core/incidents/alerts.js';
import { INCIDENT_KINDS, type IncidentKind } from '../../../src/outputs/metrics/catalogue.js';
import { ruleGroups } from '../../../src/outputs/rules/rules.js';
import { DEFAULT_RULE_SETTINGS } from '../../../src/outputs/rules/settings.js';
import { FAMILY, happensAt, incident, OTHER_FAMILY, series, type Labels, type RuleCase } from './notation.js';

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

const completedAt = series('last_completed_timestamp_seconds', FAMILY);

const OLD_NEWS: RuleCase[] = [
  {
    name: 'events over a day old fire nothing, though their timestamps have just risen',
    series: {
      ...Object.fromEntries(
        INCIDENT_KINDS.map((kind) => [incident(kind), `${happensAt([], 4)} -99000 -98000 -97000x5`]),
      ),
      [completedAt]: happensAt([], 12),
      [series('consecutive_failures', FAMILY)]: '0x4 5x7',
    },
    expect: ruleGroups(DEFAULT_RULE_SETTINGS)
      .flatMap(({ rules }) => rules)
      .filter(({ alert }) => alert.startsWith('Codex'))
      .map(({ alert }) => [alert, [5, 7]]),
  },
  {
    name: 'a rejected key that a good turn has followed does not page when it is read late',
    series: {
      [incident('auth')]: `${happensAt([], 4)} stale _x24 600x5`,
      [completedAt]: `${happensAt([], 4)} stale _x24 900x5`,
    },
    expect: [['CodexAuthFailing', [30, 31]]],
  },
  {
    name: 'the old name of a renamed group stops firing',
    series: { [incident('hidden_retry')]: `${happensAt([2, 4, 6], 10)} stale` },
    expect: [
      ['CodexHiddenRetriesRecurring', [10], FAMILY],
      ['CodexHiddenRetriesRecurring', [15]],
    ],
  },
];

function warning(kind: IncidentKind): RuleCase {
  const minutes = kind === 'tools_missing' ? 1440 : 3;
  return {
    name: `the warning ${kind} fires for ${minutes} min under its own name`,
    series: { [incident(kind)]: happensAt([5], minutes + 6), [incident('timeout', OTHER_FAMILY)]: happensAt([5], 10) },
    expect: [
      ['CodexTurnWarning', [4]],
      ['CodexTurnWarning', [5, minutes + 4], { ...FAMILY, kind }],
      ['CodexTurnWarning', [minutes + 5]],
    ],
  };
}

export const ENDINGS: RuleCase[] = [
  ...SINGLE_EVENTS.flatMap(singleEvent),
  untilMended('CodexAuthFailing', 'auth'),
  untilMended('CodexUsageLimitReached', 'usage_limit'),
  ...TOLD_WARNINGS.map(warning),
  ...TRENDS,
  ...OLD_NEWS,
];
