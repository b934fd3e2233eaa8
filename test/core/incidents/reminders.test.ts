import { describe, expect, test } from 'vitest';
import { forget } from '../../../src/core/incidents/closing.js';
import { Conditions } from '../../../src/core/incidents/conditions.js';
import { fullestLimit, headroomLow, limitRead, retriedUnseen } from '../../../src/core/incidents/forewarnings.js';
import type { TurnBrief } from '../../../src/core/incidents/incident.js';
import { tasksFailing } from '../../../src/core/incidents/queues.js';
import { recordOfIncident } from '../../../src/core/incidents/record.js';
import { page } from '../../../src/core/incidents/silences.js';
import type { Cause } from '../../../src/journal/format.js';
import { NOON } from '../../support/clock.js';
import { Desk } from '../../support/desk.js';

const HOUR = 3600;
const DAY = 24 * HOUR;

test.each<[number[], Partial<TurnBrief>, number]>([
  [[0, 11, 11], {}, 1],
  [[0, 13, 13], {}, 0],
  [[0, 1, 1], { drill: true }, 0],
  [[0, 1, 1, 10, 10, 10], {}, 2],
])('hidden retries %j hours apart, with %j, are told %i times', (gaps, changes, times) => {
  const desk = new Desk();
  for (const hours of gaps) retriedUnseen(desk.pass(hours * HOUR).book, desk.turn(changes));
  expect(desk.told()).toHaveLength(times);
});

describe('a rate limit', () => {
  const reading = (usedPercent: number, changes = {}) => ({
    groupId: 'family',
    time: NOON,
    usedPercent,
    resetsAt: null,
    ...changes,
  });

  test('goes by its newest reading, whatever the order, and even after the clock jumps back', () => {
    const desk = new Desk();
    limitRead(desk.book, 'primary', reading(89));
    limitRead(desk.book, 'primary', reading(95, { time: NOON - 1 }));
    expect(headroomLow(desk.book)).toEqual([]);
    limitRead(desk.pass(-60).book, 'primary', reading(90, { time: desk.book.now }));
    expect(headroomLow(desk.book)).toHaveLength(1);
    expect(headroomLow(desk.fail('usage_limit').book)).toEqual([]);
  });

  test('goes by the newest reading of any group', () => {
    const { book } = new Desk();
    limitRead(book, 'primary', reading(95, { time: NOON - 2 }));
    limitRead(book, 'primary', reading(5, { groupId: 'work' }));
    limitRead(book, 'primary', reading(96, { time: NOON - 1 }));
    expect(headroomLow(book)).toEqual([]);
  });

  test('is the fullest window, and of two the one that resets last', () => {
    const { book } = new Desk();
    for (const [window, hours] of [1, 3, 2].entries())
      limitRead(book, String(window), reading(95, { resetsAt: NOON + hours }));
    expect(fullestLimit(book)?.resetsAt).toBe(NOON + 3);
    limitRead(book, 'primary', reading(99, { groupId: 'work' }));
    expect(fullestLimit(book)?.groupId).toBe('work');
  });
});

describe('a failing task', () => {
  const failing = (desk: Desk, failures: number, cause: Cause = 'other') => {
    const at = desk.book.now;
    tasksFailing(
      desk.pass(5).book,
      [{ groupId: 'family', chat: 'tasks', task: 'backup', failures, at, cause, turnId: 'A' }],
      () => false,
    );
    return desk.told().filter((told) => told.startsWith('task_failing')).length;
  };

  test('is told at first, when it has become a run, and then once a day', () => {
    const desk = new Desk();
    expect([1, 2, 3, 4, 5].map((failures) => failing(desk.pass(13 * HOUR), failures))).toEqual([1, 0, 1, 0, 1]);
    expect(recordOfIncident(desk.incident, String)).toMatchObject({
      title: 'family: a scheduled task is failing (backup)',
      cause: 'other',
      turnId: 'A',
    });
  });

  test.each([
    [2, 1, 0],
    [3, 3, 0],
    [3, 2, 1],
  ])('with %i failures, in an outage with %i, has %i notices of its own', (failures, inOutage, notices) => {
    const desk = new Desk();
    for (let count = 0; count < inOutage; count++) desk.fail('overloaded');
    expect(failing(desk, failures, 'overloaded')).toBe(notices);
  });
});

test('a condition is dated from when it was found, and keeps its particulars up to date', () => {
  const desk = new Desk();
  const conditions = new Conditions(desk.book);
  const found = (count: number, second: number) =>
    conditions.update([{ kind: 'export_backlog', detail: { count } }], second * 1000);
  found(1, 0);
  desk.pass(900);
  found(2, 900);
  found(3, 901);
  expect(desk.told()).toEqual(['export_backlog TurnwatchExportBacklog']);
  expect(desk.incident).toMatchObject({ beganAt: NOON, detail: { count: 3 } });
  expect(recordOfIncident(desk.incident, String).title).toBe('turnwatch: traces are not reaching the backend');
});

test('the title of an incident names up to three groups, and counts more', () => {
  const desk = new Desk();
  const titles = ['a', 'b', 'c', 'd'].map(
    (groupId) => recordOfIncident(desk.fail('overloaded', { groupId }).incident, String).title,
  );
  expect(titles.slice(2)).toEqual(['a, b, c: a turn failed', '4 groups: a turn failed']);
});

test('memories go when nothing can refer to them: soonest an ended turn, and never one that is silent', () => {
  const desk = new Desk().fail('other').fail('other', { outcome: 'vanished' });
  const { book } = desk;
  page(book, desk.turn(), 0);
  limitRead(book, 'primary', { groupId: 'family', time: NOON, usedPercent: 1, resetsAt: null });
  book.memories.marks.set('told', NOON);
  const keptAfter = (seconds: number) => {
    book.now = NOON + seconds * 1000;
    forget(book);
    return Object.values(book.memories).map((memory) => [...memory.entries()].length);
  };
  expect([HOUR, DAY, 8 * DAY, 9 * DAY].map(keptAfter)).toEqual([
    [3, 1, 1, 1],
    [2, 1, 1, 1],
    [1, 1, 1, 1],
    [1, 0, 0, 0],
  ]);
});
