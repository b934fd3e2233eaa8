import { FAMILY, happensAt, HOST, incident, OTHER_FAMILY, series, silence, type RuleCase } from './notation.js';

export const STALLS: RuleCase[] = [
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
  ...['review', 'safety_check'].map((phase): RuleCase => ({
    name: `a turn held in ${phase} warns and does not page`,
    series: { [silence(phase)]: '0+60x6 0x10', [incident('held')]: happensAt([7], 17) },
    expect: [
      ['CodexTurnHeld', [5]],
      ['CodexTurnHeld', [6, 7, 10], FAMILY],
      ['CodexTurnHeld', [11]],
      ['CodexTurnSilent', [6, 7]],
      ['CodexToolSilent', [6, 7]],
    ],
  })),
  {
    name: 'a hook that hangs pages, and is no unacknowledged request',
    series: { [silence('hook')]: '301', [series('request_unacknowledged_seconds', FAMILY)]: '0' },
    expect: [
      ['CodexTurnSilent', [0], FAMILY],
      ['CodexRequestUnacknowledged', [0]],
    ],
  },
];
