import fc from 'fast-check';
import { expect, test } from 'vitest';
import { factsOf, rowsOf, type Row } from '../support/recordings.js';
import { IDS, Wire } from '../support/wire.js';

/** Writes a value as another serializer might: with spaces, keys in another order, and needless escapes. */
function respell(value: unknown, choose: (below: number) => number): string {
  const space = () => ['', ' ', '\t', '  \r '][choose(4)];
  const wrap = (open: string, parts: string[], close: string) =>
    `${open}${space()}${parts.join(`${space()},${space()}`)}${space()}${close}`;
  if (Array.isArray(value))
    return wrap(
      '[',
      value.map((item) => respell(item, choose)),
      ']',
    );
  if (typeof value !== 'object' || value === null)
    return JSON.stringify(value).replaceAll('/', choose(2) ? '/' : '\\/');
  const members = Object.entries(value)
    .map(([key, item]) => ({ place: choose(100), text: `"${key}"${space()}:${space()}${respell(item, choose)}` }))
    .sort((a, b) => a.place - b.place);
  return wrap(
    '{',
    members.map(({ text }) => text),
    '}',
  );
}

const withoutWall = (rows: Row[]) => factsOf(rows).map((fact) => ({ ...fact, wall: 0, run: '' }));

test.each([
  '0.177.4/subagent',
  '0.155.1/steer-d-fails',
  '0.155.1/upgrade-405',
  'frames/review-0.177.4',
  'frames/http-0.177.4',
])('%s gives the same facts in any legal spelling of its JSON', (name) => {
  const rows = rowsOf(name);
  const expected = withoutWall(rows);
  fc.assert(
    fc.property(fc.array(fc.nat(99), { minLength: 7, maxLength: 50 }), (choices) => {
      let next = 0;
      const choose = (below: number) => choices[next++ % choices.length]! % below;
      const respelled = rows.map((row) =>
        typeof row.data === 'string' && row.data.startsWith('{')
          ? { ...row, data: ` ${respell(JSON.parse(row.data), choose)} ` }
          : row,
      );
      expect(withoutWall(respelled)).toEqual(expected);
    }),
    { seed: 7, numRuns: 8 },
  );
});

test('a huge line is read even if most of it is spaces', () => {
  const wire = new Wire().start();
  const params = JSON.stringify({ ...IDS, turn: { status: 'completed' } });
  wire.observer.read('stdout', Buffer.from(`{ "method": "turn/completed",${' '.repeat(3e6)}"params": ${params} }\n`));
  expect(wire.record.outcome).toBe('completed');
});

test('a notification with a null id is no request to the client', () => {
  const params = { ...IDS, turn: { status: 'completed' } };
  const wire = new Wire().start().send('stdout', { id: null, method: 'turn/completed', params });
  expect(wire.record.outcome).toBe('completed');
});
