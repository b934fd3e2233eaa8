import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/cli/settings-file.js';

const ENVIRONMENT = { HOME: '/home/me', KNOWN: 'a $b "c" #d' };
const parse = (text: string) => Object.fromEntries(parseSettings(text, 'env', ENVIRONMENT));

test.each([
  ['k#9Tq', 'k#9Tq'],
  ['#9Tq', '#9Tq'],
  ['k #9Tq', 'k'],
  [' # none', ''],
  [`'a $b' # it's mine`, 'a $b'],
  ['"a\\nb"', 'a\\nb'],
  ['  padded  ', 'padded'],
  ['https://example.org/?a=1&b=2', 'https://example.org/?a=1&b=2'],
  ['Authorization=Basic dXNlcg==', 'Authorization=Basic dXNlcg=='],
  [' ~/a:~/b', '/home/me/a:/home/me/b'],
  ['5$', '5$'],
])('A=%s is %j', (typed, value) => {
  expect(parse(`A=${typed}`)).toEqual({ A: value });
});

test.each(['\n', '\r\n', '\r'])('lines may end with %j', (end) => {
  const lines = ['# mine', '', 'export a = 1', 'B=2', 'B=${a}3', 'C=4', 'C=', ''];
  expect(parse(lines.join(end))).toEqual({ A: '1', B: '13', C: '' });
  expect(() => parse(['# mine', '', 'SECRET'].join(end))).toThrow('line 3 of env is not NAME=value');
});

test.each([
  ['pa$SECRET', 'names no variable: put the value in single quotes'],
  ['"pa$SECRET"', 'names no variable'],
  ['$constructor', 'names no variable'],
  ['SECRET$$', 'a shell would act on'],
  ['$(SECRET)', 'a shell would act on'],
  ['"`SECRET`"', 'a shell would act on'],
  ["SECRET's", 'not closed'],
  ['SECRET\\', 'one line'],
  ['SECRET;x', 'would end the value'],
  ['SECRET TURNWATCH_PORT=1', 'two settings'],
])('A=%s is refused, and not quoted', (typed, why) => {
  expect(() => parse(`A=${typed}`)).toThrow(why);
  expect(() => parse(`A=${typed}`)).toThrow(/^line 1 of env (?!.*SECRET)/);
});

test('any value that is quoted or escaped in any mix of ways means what it does to sh', () => {
  const of = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
  const plain = Array.from('aZ9#=:/~%+,.@é*?[]!');
  const special = Array.from(' \t;&|<>()');
  const piece = fc.oneof(
    of(...plain, '${KNOWN}', '$KNOWN/', '$/', ...[...special, ...plain, ...Array.from('\'"\\$`')].map((c) => `\\${c}`)),
    of(...plain, ...special, ...Array.from('"\\$`')).map((text) => `'${text}'`),
    of(...plain, ...special, "'", '${KNOWN}', '$ ', '\\a', '\\"', '\\\\', '\\$', '\\`').map((text) => `"${text}"`),
  );
  const value = fc.tuple(fc.array(piece, { maxLength: 4 }), fc.constantFrom('', '  ', " # it's $not"));
  const values = fc.sample(value, { seed: 9, numRuns: 3000 }).map(([pieces, end]) => pieces.join('') + end);
  const script = values.map((typed) => `A=${typed}\nprintf '%s\\0' "$A"\n`).join('');
  const fromShell = execFileSync('/bin/sh', { input: script, env: ENVIRONMENT, encoding: 'utf8' }).split('\0');
  expect(values.map((typed) => [typed, parse(`A=${typed}`).A])).toEqual(
    values.map((typed, index) => [typed, fromShell[index]]),
  );
});
