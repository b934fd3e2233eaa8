import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS, thresholdsFor } from '../../../src/core/incidents/alerts.js';
import { Book, type Memories } from '../../../src/core/incidents/book.js';
import { review } from '../../../src/core/incidents/closing.js';
import { endingRetracted, turnEnded } from '../../../src/core/incidents/endings.js';
import { isTurnTrouble, type Incident, type News, type TurnBrief } from '../../../src/core/incidents/incident.js';
import { Remembered } from '../../../src/core/incidents/remembered.js';
import { page, silenceOver, warnEarly } from '../../../src/core/incidents/silences.js';
import { earlyAlertFor } from '../../../src/core/incidents/which-alert.js';
import { DAY_MS } from '../../../src/time-units.js';
import { NOON } from '../../support/clock.js';

const SETTINGS = { ...thresholdsFor(), ...DEFAULT_LIMITS };
const DEAD = { silenceSeconds: 60, unacknowledgedSeconds: 60, acknowledged: false, followUpWaiting: false };

const step = fc.record({
  group: fc.constantFrom('a', 'b', 'c'),
  act: fc.constantFrom(
    'warn',
    'page',
    'progress',
    'complete',
    'complete',
    'fail',
    'fail',
    'interrupt',
    'vanish',
    'revive',
  ),
  cause: fc.constantFrom('server_error', 'idle_timeout', 'auth', 'context_window', 'bad_request' as const),
  wait: fc.constantFrom('model', 'tool' as const),
  lost: fc.boolean(),
  afterSeconds: fc.constantFrom(1, 30, 130, 700, 4000),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

/** The rules, with a store that keeps only what they say has changed. */
class Service {
  readonly news: News[] = [];
  readonly incidents = new Map<string, string>();
  book: Book;
  private readonly memories = { turns: new Map(), groups: new Map(), limits: new Map(), marks: new Map() };

  constructor() {
    this.book = this.load(NOON);
  }

  store() {
    const { incidents, news } = this.book.takeChanges();
    this.news.push(...structuredClone(news));
    for (const incident of incidents) this.incidents.set(incident.id, JSON.stringify(incident));
    for (const [kind, stored] of Object.entries(this.memories))
      for (const [key, value] of this.book.memories[kind].takeChanges()) stored.set(key, JSON.stringify(value));
  }

  load(now: number) {
    const memories = Object.entries(this.memories).map(([kind, stored]) => [
      kind,
      new Remembered([...stored].filter(([, body]) => body).map(([key, body]) => [key, JSON.parse(body)])),
    ]);
    const incidents = [...this.incidents.values()].map((body): Incident => JSON.parse(body));
    return Object.assign(new Book(SETTINGS, Object.fromEntries(memories) as Memories, incidents), { now });
  }
}

/** Each group runs one turn after another. In the end all are answered, and two days pass. */
function play(steps: Step[], restartBefore: (index: number) => boolean) {
  const service = new Service();
  const turns = {
    a: { serial: 0, vanished: false },
    b: { serial: 0, vanished: false },
    c: { serial: 0, vanished: false },
  };
  const finale = (['a', 'b', 'c'] as const).map((group) => ({ ...steps[0]!, group, act: 'complete' as const }));
  for (const [index, { group, act, cause, wait, lost, afterSeconds }] of [...steps, ...finale].entries()) {
    if (restartBefore(index)) service.book = service.load(service.book.now);
    const { book } = service;
    book.now += afterSeconds * 1000;
    review(book, -Infinity);
    const current = turns[group];
    if (current.vanished && act !== 'revive') current.serial++;
    const key = `${group}/${current.serial}`;
    const turn = { key, id: key, groupId: group, conversation: group, time: book.now, wait, phase: wait };
    const open = {
      ...turn,
      outcome: 'open',
      cause: null,
      silenceSeconds: 0,
      warnings: [],
      followUpsMissing: 0,
    } as unknown as TurnBrief;
    const end = (outcome: TurnBrief['outcome'], why: TurnBrief['cause']) =>
      turnEnded(book, { ...open, outcome, cause: why, followUpsMissing: Number(lost) });
    if (act === 'warn') warnEarly(book, open, 0, earlyAlertFor(DEAD, SETTINGS)!);
    else if (act === 'page') page(book, open, 0);
    else if (act === 'progress') silenceOver(book, open);
    else if (act === 'vanish') end('vanished', 'other');
    else if (act === 'revive') {
      if (current.vanished) endingRetracted(book, open);
    } else {
      end(
        act === 'fail' ? 'abandoned' : act === 'complete' ? 'completed' : 'interrupted',
        act === 'fail' ? cause : null,
      );
      current.serial++;
    }
    current.vanished = act === 'vanish';
    review(book, -Infinity);
    service.store();
  }
  service.book.now += 2 * DAY_MS;
  review(service.book, -Infinity);
  service.store();
  return service;
}

const schedules = fc.array(step, { minLength: 1, maxLength: 40, size: 'max' });

test('every incident opens with a notice and closes once for each time that it opened, and ids are distinct', () => {
  fc.assert(
    fc.property(schedules, (steps) => {
      const { news, incidents } = play(steps, () => false);
      expect(new Set(news.map(({ incidentId, number }) => `${incidentId}/${number}`)).size).toBe(news.length);
      const told = [...incidents.values()].map((body) => {
        const incident: Incident = JSON.parse(body);
        const own = news.filter(({ incidentId }) => incidentId === incident.id);
        const closings = own.filter(({ closes }) => closes).length;
        const closedOnce = closings === (isTurnTrouble(incident.kind) ? incident.comebacks + 1 : own.length);
        return {
          opens: own[0]?.alert !== null,
          endsClosed: own.at(-1)?.closes && incident.closedAt !== null,
          closedOnce,
        };
      });
      expect(told).toEqual(told.map(() => ({ opens: true, endsClosed: true, closedOnce: true })));
      const warned = news.filter(({ kind }) => kind === 'unacknowledged').map(({ turn }) => turn!.key);
      expect(new Set(warned).size).toBe(warned.length);
    }),
    { seed: 11, numRuns: 300 },
  );
});

test('a restart anywhere changes nothing', () => {
  fc.assert(
    fc.property(schedules, fc.func(fc.boolean()), (steps, restartBefore) => {
      const json = (service: Service) => JSON.parse(JSON.stringify(service.news));
      expect(json(play(steps, restartBefore))).toEqual(json(play(steps, () => false)));
    }),
    { seed: 11, numRuns: 150 },
  );
});
