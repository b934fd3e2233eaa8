import { expect, test } from 'vitest';
import { parseFilter, type TypedFilter } from '../../src/store/filter.js';
import { AmbiguousTurn } from '../../src/store/lookup.js';
import { Harness } from '../support/harness.js';

async function stocked() {
  const harness = new Harness();
  const stalled = await harness.load((journal) => journal.stall());
  const refused = await harness.load((journal) => journal.start().at(100).error('auth', true).stop(), 'Work');
  const good = await harness.load((journal) => {
    for (let turn = 0; turn < 30; turn++) journal.start().complete();
  });
  const { lookup } = harness.service;
  const ids = async (typed: TypedFilter) =>
    lookup.list(await parseFilter(typed, harness.clock.wallMs)).map(({ record }) => record.id);
  return { lookup, ids, stalled, refused, good };
}

test('a turn is found by whatever people paste', async () => {
  const { lookup, stalled } = await stocked();
  const { turn, thread } = stalled;
  const trace = turn.replaceAll('-', '');
  const pasted = [
    turn,
    trace,
    thread,
    turn.slice(0, 11),
    trace.slice(0, 11),
    thread.slice(0, 9),
    ` "${turn.toUpperCase()}",\r\n`,
    `${trace.slice(0, 10)}…`,
    `http://127.0.0.1:13338/turns/${turn}?x=1`,
    `00-${trace}-00f067aa0ba902b7-01`,
    `tr-${trace}`,
    `turn_id=${turn} retries=1`,
  ];
  expect(pasted.map((reference) => lookup.find(reference).record.id)).toEqual(pasted.map(() => turn));
});

test('a thread stands for its latest turn, and last-failed for the latest failure', async () => {
  const { lookup, stalled, refused, good } = await stocked();
  expect(lookup.find(good.thread).record.id).toBe(good.turn);
  expect([lookup.find('last-failed'), lookup.find('Last failed', 'family')].map(({ record }) => record.id)).toEqual([
    refused.turn,
    stalled.turn,
  ]);
});

test('an unknown or ambiguous id says so', async () => {
  const { lookup, ids } = await stocked();
  const firsts = (await ids({})).map((id) => id[0]!);
  expect(() => lookup.find(firsts.find((first, index) => firsts.indexOf(first) < index)!)).toThrow(AmbiguousTurn);
  for (const reference of ['nope', '', '%', "' OR 1=1 --"])
    expect(() => lookup.find(reference)).toThrow('no turn, trace or thread has an id');
});

test('filters go by group, outcome, failure, cause, time and id, in any letter case', async () => {
  const { ids, stalled, refused, good } = await stocked();
  expect(await ids({ outcome: 'failure' })).toEqual([refused.turn, stalled.turn]);
  expect(await ids({ outcome: ' Timeout ' })).toEqual([stalled.turn]);
  expect(await ids({ cause: 'Idle timeout', group: 'FAMILY' })).toEqual([stalled.turn]);
  expect(await ids({ group: 'work', outcome: '' })).toEqual([refused.turn]);
  expect(await ids({ since: '5m', until: '2027-01-02T11:59Z' })).toEqual([refused.turn, stalled.turn]);
  expect(await ids({ since: '5m', until: '2027-01-02T11:59Z', match: 'start' })).toEqual([refused.turn]);
  expect(await ids({ id: good.thread, outcome: 'completed' })).toHaveLength(30);
  expect(await ids({ outcome: 'open' })).toEqual([]);
});

test('pages cover every turn once, also when turns start in the same millisecond', async () => {
  const { lookup, ids } = await stocked();
  const seen: string[] = [];
  let before: string | undefined;
  do {
    const page = lookup.page({ limit: 8, before });
    seen.push(...page.found.map(({ record }) => record.id));
    before = page.nextPage;
  } while (before);
  expect(seen).toHaveLength(32);
  expect(seen).toEqual(await ids({}));
});
