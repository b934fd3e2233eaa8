import { expect, test } from 'vitest';
import { seriesOfTurn, streaksOf, type TaskRow, type TaskTurn } from '../../../src/core/messages/tasks.js';

const MINUTE_MS = 60_000;
const row = (minute: number, status: TaskRow['status'] = 'done', series = 'backup'): TaskRow => ({
  seq: minute,
  status,
  dueAt: minute * MINUTE_MS,
  series,
});
const turn = (minute: number, failed: boolean | null): TaskTurn => ({
  run: 1,
  serial: minute,
  startedAt: minute * MINUTE_MS,
  endedAt: (minute + 1) * MINUTE_MS,
  failed,
});

test.each<[string, TaskRow[], string | null]>([
  ['the row that last fell due', [row(0, 'done', 'a'), row(9, 'done', 'b'), row(11, 'done', 'c')], 'b'],
  ['a taken row that is due in a moment, as with a slow clock', [row(11, 'claimed', 'a'), row(60, 'done', 'b')], 'a'],
  ['no row that is still pending', [row(11, 'pending', 'a'), row(60, 'done', 'b')], null],
  ['no row that is due much later', [row(13, 'done', 'a'), row(60, 'done', 'b')], null],
  ["the session's only series", [row(60), row(120)], 'backup'],
  ['nothing, without a queue', [], null],
])('a turn at minute 10 belongs to %s', (_, rows, series) => expect(seriesOfTurn(rows, 10 * MINUTE_MS)).toBe(series));

test.each<[string, TaskRow[], TaskTurn[], [failures: number, minute: number][]]>([
  ['a run that was delivered twice is one', [row(0)], [turn(0, true), turn(5, true)], [[1, 6]]],
  ['and its latest turn speaks for it', [row(0)], [turn(0, true), turn(5, false)], []],
  ['without a queue each turn is a run', [], [turn(0, true), turn(5, true), turn(9, null)], [[2, 6]]],
  ['a turn that NanoClaw gave up on has failed', [row(0, 'failed')], [turn(0, null)], [[1, 1]]],
  ['an undecided turn changes nothing', [row(0), row(10, 'claimed')], [turn(0, true), turn(10, null)], [[1, 1]]],
  ['even if its row has not been read yet', [row(0)], [turn(0, true), turn(10, null)], [[1, 1]]],
  ['nor does a row that has yet to run', [row(0, 'failed'), row(10, 'pending')], [], [[1, 0]]],
  ['a script that works again ends its own run', [row(0, 'failed'), row(10)], [], []],
  ['but not a run of failed turns', [row(0), row(10)], [turn(0, true)], [[1, 1]]],
  ['a good turn ends the failures before it', [row(0, 'failed'), row(10)], [turn(10, false)], []],
])('%s', (_, rows, turns, streaks) => {
  expect(streaksOf(rows, turns).map(({ failures, at }) => [failures, at / MINUTE_MS])).toEqual(streaks);
});
