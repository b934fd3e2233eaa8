import { expect, test } from 'vitest';
import { parseFilter } from '../../src/store/filter.js';
import { findPasted, withOneId } from '../../src/store/search.js';
import { Harness, NOON } from '../support/harness.js';

const OTHER = '7c9e6679-7425-40de-944b-e07fc1f90ae7';

/** A thread whose first turn failed, and whose latest is healthy. */
async function aThread() {
  const harness = new Harness();
  let failed = '';
  const { thread, turn: latest } = await harness.load((journal) => {
    failed = journal.start().at(1).error('server_error', false).turn;
    journal.add({ type: 'turn_completed', ...journal.ids, result: 'failed', cause: 'server_error' });
    journal.at(10).start().complete();
  });
  const find = (pasted: string) => {
    const { found, standIn } = findPasted(harness.service.lookup, pasted);
    return [found.record.id, standIn];
  };
  return { lookup: harness.service.lookup, find, thread, failed, latest };
}

test("a turn's id wins, wherever it stands in a pasted line", async () => {
  const { find, thread, failed, latest } = await aThread();
  const lines = [
    `{"method":"error","params":{"threadId":"${thread}","turnId":"${failed}"}}`,
    `{\\"threadId\\":\\"${thread}\\",\\"turnId\\":\\"${failed}\\"}`,
    `request ${OTHER} failed in ${thread} ${failed}`,
    `parent ${latest} thread.id=${thread} turn.id=${failed}`,
    `after ${latest}: http://127.0.0.1:13338/turns/${failed}`,
    `${OTHER} ${failed.replaceAll('-', '')}`,
  ];
  expect(lines.map(find)).toEqual(lines.map(() => [failed, undefined]));
});

test('a thread that stands for its latest turn says so, and also that the named turn is missing', async () => {
  const { find, thread, latest } = await aThread();
  expect([thread, thread.slice(0, 10), `${OTHER} ${thread}`].map(find)).toEqual(Array(3).fill([latest, 'thread']));
  expect(find(`threadId=${thread} turnId=${OTHER}`)).toEqual([latest, 'turn-missing']);
  expect(() => find(`${OTHER} ${OTHER.replace('7', '8')}`)).toThrow(`has any of these ids: ${OTHER}, 8c9e`);
});

test('a list goes by the same id', async () => {
  const { lookup, thread, failed, latest } = await aThread();
  const listed = (id: string) => lookup.list(withOneId(lookup, { id, limit: 9 })).map(({ record }) => record.id);
  expect(listed(`${OTHER} ${thread} ${failed}`)).toEqual([failed]);
  expect(listed(`${OTHER} ${thread}`)).toEqual([latest, failed]);
  expect(listed(`${OTHER} ${OTHER}`)).toEqual([]);
});

test.each([{ outcome: 'bad' }, { cause: 'x' }, { sort: 'size' }, { match: 'end' }, { limit: '0' }, { limit: '1e9' }])(
  'the filter %j is refused by name',
  async (typed) => {
    const [[field, value]] = Object.entries(typed) as [[string, string]];
    await expect(parseFilter(typed, NOON, '--')).rejects.toThrow(`--${field} "${value}"`);
  },
);
