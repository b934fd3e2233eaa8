import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { History } from '../../src/core/turns/history.js';
import { digest, withDashes } from '../../src/core/turns/ids.js';
import { recordOf } from '../../src/core/turns/record.js';
import type { Turn } from '../../src/core/turns/turn.js';
import { Database } from '../../src/store/database.js';
import { Groups } from '../../src/store/groups.js';
import { AmbiguousTurn, Lookup } from '../../src/store/lookup.js';
import type { TurnFilter } from '../../src/store/query.js';
import { createRun } from '../../src/store/runs.js';
import { saveTurns, setTask } from '../../src/store/turns.js';
import { FakeClock, NOON } from '../support/clock.js';
import { tempDir } from '../support/files.js';
import { Journal } from '../support/journal.js';

const NAMES = { 'ag-1': 'Семья', 'ag-2': 'Work' };
const MINUTE = 60_000;

function turnOf(script: (journal: Journal) => Journal): Turn {
  const history = new History('old name', 300_000);
  for (const fact of script(new Journal(NOON)).facts) history.add(fact);
  return history.turns[0]!.turn;
}

const SHAPES = [
  turnOf((journal) => journal.start().at(3).complete()),
  turnOf((journal) => journal.start().at(90).complete()),
  turnOf((journal) => journal.stall()),
  turnOf((journal) => journal.start().at(2).error('auth', false).stop()),
  turnOf((journal) => journal.start()),
];
const uuid = (...parts: (string | number)[]) => withDashes(`01a${digest(...parts)}`);

function store() {
  const data = tempDir();
  const database = Database.openForWriting(data);
  onTestFinished(() => database.close());
  const runs = new Map<string, number>();
  for (const [id, name] of Object.entries(NAMES)) {
    new Groups(database).see(id, name);
    runs.set(id, createRun(database, id, id, '/journals'));
  }
  const save = (turns: Turn[], groupId = 'ag-1') =>
    saveTurns(
      database,
      turns.map((turn) => ({ run: runs.get(groupId)!, groupId, turn })),
      0,
    );
  return { data, database, runs, save, lookup: new Lookup(database, new FakeClock()) };
}

const numbered = (serial: number, more: Partial<Turn> = {}): Turn => ({
  ...SHAPES[0]!,
  serial,
  id: uuid('turn', serial),
  threadId: uuid('thread', serial % 7),
  startedAt: NOON - 1000 * MINUTE + serial * MINUTE,
  ...more,
});

function mixed(serial: number): Turn {
  const pick = <T>(what: string, values: T[]) =>
    values[parseInt(digest(what, serial).slice(0, 6), 16) % values.length]!;
  const shape = pick('shape', SHAPES);
  return {
    ...numbered(serial),
    life: shape.life,
    // Turns are stored in no order of time, and many start together.
    startedAt: NOON - 100 * MINUTE + Math.floor(serial / 150) * 15 * MINUTE + pick('start', [0, 3, 7, 20]) * MINUTE,
    parent: pick('parent', [
      undefined,
      undefined,
      undefined,
      { serial: 0, id: uuid('turn', 0), rootId: uuid('turn', 0) },
    ]),
    aliases: pick('alias', [undefined, undefined, [uuid('alias', serial)]]),
    model: pick('model', ['gpt-5.5', 'GPT-6', undefined]),
    codexVersion: pick('version', ['0.155.1', '0.169.0']),
    task: pick('task', [undefined, 'task-1', 'task-2']),
    attempts: [{ start: 0, transport: pick('transport', ['http', 'websocket'] as const) }],
    warnings: pick('warnings', [[], ['no_reply'], ['rerouted', 'no_reply']] as const).map((kind) => ({ kind, at: 0 })),
  };
}

test('any mix of filters, in either order and page by page, gives what a plain search gives', () => {
  const { database, lookup, save } = store();
  const all = Array.from({ length: 600 }, (_, serial) => ({
    turn: mixed(serial),
    group: serial % 3 ? 'Семья' : 'Work',
  }));
  database.transaction(() => all.forEach(({ turn, group }) => save([turn], group === 'Work' ? 'ag-2' : 'ag-1')));
  const rows = all.map(({ turn, group }, order) => {
    const record = recordOf(turn, 0);
    const lasted = record.outcome === 'open' ? NOON - turn.startedAt : record.durationSeconds * 1000;
    return { ...record, group, order, lasted, start: turn.startedAt };
  });

  const same = (typed: string | undefined, value: string | null) =>
    !typed || typed.toLowerCase() === value?.toLowerCase();
  const search = (filter: TurnFilter) => {
    const { since = -Infinity, until = Infinity } = filter;
    const prefix = filter.id?.replaceAll('-', '') ?? '';
    return rows
      .filter(
        (row) =>
          [row.id, row.threadId!, row.traceId, ...row.aliases].some((id) =>
            id.replaceAll('-', '').startsWith(prefix),
          ) &&
          same(filter.group, row.group) &&
          (filter.outcome === 'failure' ? row.failure : same(filter.outcome, row.outcome)) &&
          same(filter.cause, row.cause) &&
          same(filter.model, row.model) &&
          same(filter.version, row.codexVersion) &&
          same(filter.task, row.task) &&
          same(filter.transport, row.transport) &&
          (!filter.warning || (row.warnings as string[]).includes(filter.warning)) &&
          (!filter.topLevel || !row.parentId) &&
          row.start < until &&
          (row.start >= since || (!filter.startedWithin && (row.outcome === 'open' || row.start + row.lasted > since))),
      )
      .sort((a, b) => (filter.sort === 'duration' && b.lasted - a.lasted) || b.start - a.start || b.order - a.order)
      .map(({ id }) => id);
  };

  const sometimes = <T>(value: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, value);
  const oneOf = <const T>(...values: T[]) => sometimes(fc.constantFrom(...values));
  const time = sometimes(fc.integer({ min: -105, max: -30 }).map((minutes) => NOON + minutes * MINUTE));
  const prefixes = fc
    .tuple(fc.constantFrom('turn', 'thread', 'alias'), fc.nat(8), fc.constantFrom(1, 4, 5, 7, 8, 11, 36))
    .map(([kind, serial, length]) => uuid(kind, serial).slice(0, length));
  const filters = fc.record({
    id: sometimes(prefixes),
    group: oneOf('семья', 'WORK', 'nobody'),
    outcome: oneOf('completed', 'open', 'timeout', 'failure'),
    cause: oneOf('auth', 'idle_timeout'),
    model: oneOf('gpt-5.5', 'gpt-6'),
    version: oneOf('0.155.1'),
    task: oneOf('task-1'),
    transport: oneOf('http'),
    warning: oneOf('no_reply', 'rerouted'),
    topLevel: oneOf(true),
    since: time,
    until: time,
    startedWithin: oneOf(true),
    sort: fc.constantFrom('newest' as const, 'duration' as const),
    limit: fc.constantFrom(1, 7, 20),
  });
  let found = 0;
  fc.assert(
    fc.property(filters, (filter) => {
      const expected = search(filter);
      const first = lookup.page(filter);
      const second = first.nextPage
        ? lookup.page({ ...filter, before: first.nextPage })
        : { found: [], total: first.total };
      expect([...first.found, ...second.found].map(({ turn }) => turn.id)).toEqual(expected.slice(0, 2 * filter.limit));
      expect([first.total, second.total]).toEqual([expected.length, expected.length]);
      found += Number(expected.length > 0);
    }),
    { seed: 13, numRuns: 400 },
  );
  expect(found).toBeGreaterThan(150);
});

test('a turn that was silent from 02:56 to 03:06 is found from 03:00 to 03:15, and not from 03:06', () => {
  const { lookup, save } = store();
  const at = (time: string) => Date.parse(`2027-01-02T${time}Z`);
  save([{ ...SHAPES[2]!, startedAt: at('02:56') }]);
  const count = (since: string, until: string) => lookup.page({ since: at(since), until: at(until), limit: 1 }).total;
  expect([count('03:00', '03:15'), count('03:06', '03:15'), count('02:00', '02:56')]).toEqual([1, 0, 0]);
});

test('a renamed group keeps its turns, under its new name', () => {
  const { database, lookup, save } = store();
  save([numbered(1)]);
  new Groups(database).see('ag-1', 'Home');
  expect(lookup.list({ group: 'home', limit: 5 }).map(({ record }) => record.group)).toEqual(['Home']);
  expect(lookup.find(uuid('turn', 1), 'Home').groupId).toBe('ag-1');
  expect([lookup.list({ group: 'Семья', limit: 5 }), lookup.choices().groups]).toEqual([[], ['Home']]);
});

test('the choices for a filter are the values in use, in an order that people expect', () => {
  const { lookup, save } = store();
  save(['0.100.0', '0.99.1', '0.100.0'].map((codexVersion, serial) => numbered(serial, { codexVersion })));
  save([numbered(5, { task: 'task-1', codexVersion: undefined })], 'ag-2');
  expect(lookup.choices()).toEqual({
    groups: ['Work', 'Семья'],
    models: ['gpt-5.5'],
    versions: ['0.99.1', '0.100.0'],
    tasks: ['task-1'],
    transports: ['websocket'],
  });
});

test('an ambiguous prefix gives the newest matches, and how many there are', () => {
  const { lookup, save } = store();
  save(Array.from({ length: 300 }, (_, serial) => numbered(serial)));
  const newest = [299, 298, 297, 296, 295].map((serial) => ({ id: uuid('turn', serial) }));
  expect(() => lookup.find('01a')).toThrow(AmbiguousTurn);
  expect(() => lookup.find('01a')).toThrow(
    expect.objectContaining({ total: 300, candidates: newest.map((one) => expect.objectContaining(one)) }),
  );
});

test("a prefix that a thread shares with its first turn does not lead to the thread's latest", () => {
  const { lookup, save } = store();
  const threadId = '01a2d6b8-0000-7000-8000-000000000000';
  save([numbered(1, { threadId, id: '01a2d6b8-1111-7000-8000-000000000000' }), numbered(2, { threadId })]);
  expect(() => lookup.find('01a2d6b8')).toThrow('it matches 2 turns');
  expect([lookup.find('01a2d6b8-1'), lookup.find('01a2d6b8-0')].map(({ turn }) => turn.serial)).toEqual([1, 2]);
});

test("each of Codex's ids finds a turn, and so does its task once the queue has named it", () => {
  const { database, lookup, runs, save } = store();
  const turn = numbered(1, { aliases: [uuid('alias')] });
  save([turn, numbered(2)]);
  for (const length of [7, 13, 36]) expect(lookup.find(uuid('alias').slice(0, length)).turn.id).toBe(turn.id);
  expect(setTask(database, runs.get('ag-1')!, 1, 'task-9')).toBe(true);
  save([turn]);
  expect(lookup.list({ task: 'task-9', limit: 5 }).map(({ record }) => record.task)).toEqual(['task-9']);
});

test('hours are counted for all groups or one, without sub-agents and start-ups that recovered', () => {
  const { lookup, save } = store();
  const recovered = numbered(3, {
    kind: 'startup',
    life: { stage: 'recovered', ending: { at: 9, outcome: 'completed', cause: null } },
  });
  const subagent = numbered(4, { parent: { serial: 1, id: uuid('turn', 1), rootId: uuid('turn', 1) } });
  save([numbered(1), numbered(2), recovered, subagent, numbered(70, { life: SHAPES[2]!.life })]);
  save([numbered(5)], 'ag-2');
  const hours = (group?: string) => lookup.countOutcomes(numbered(0).startedAt, 60 * MINUTE, group);
  expect(hours()).toEqual([
    { stretch: 0, outcome: 'completed', count: 3 },
    { stretch: 1, outcome: 'timeout', count: 1 },
  ]);
  expect(hours('work')).toEqual([{ stretch: 0, outcome: 'completed', count: 1 }]);
  expect(lookup.find(recovered.id).turn.kind).toBe('startup');
});

test('a lookup follows what another connection writes, and forgets what is rolled back', () => {
  const { data, database, lookup, save } = store();
  const reader = Database.openForReading(data);
  onTestFinished(() => reader.close());
  const command = new Lookup(reader, new FakeClock());
  const totals = () => [lookup, command].map((either) => either.page({ model: 'gpt-5.5', limit: 1 }).total);
  database.batched(0, () => save([numbered(1)]));
  expect(totals()).toEqual([1, 1]);
  database.batched(1, () => save([numbered(2, { codexVersion: '1' })]));
  expect(totals()).toEqual([2, 1]);
  expect(() => database.batched(2, () => database.run('nonsense'))).toThrow('syntax error');
  database.transaction(() => save([numbered(2, { model: 'another' })]));
  expect(totals()).toEqual([1, 1]);
});
