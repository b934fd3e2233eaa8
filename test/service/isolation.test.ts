import { afterEach, expect, test, vi } from 'vitest';
import * as activity from '../../src/core/turns/activity.js';
import { Metrics } from '../../src/outputs/metrics/metrics.js';
import * as turnBody from '../../src/store/turn-body.js';
import { Harness } from '../support/harness.js';

vi.mock('../../src/core/turns/activity.js', { spy: true });
vi.mock('../../src/store/turn-body.js', { spy: true });

afterEach(() => {
  vi.restoreAllMocks();
  vi.resetAllMocks();
});

const groupsAndOutcomes = (harness: Harness) =>
  harness
    .records()
    .map(({ group, outcome }) => `${group} ${outcome}`)
    .sort();

test.each<[string, (turnId: string) => Promise<unknown>]>([
  [
    'a rule',
    async (turnId) => {
      const real = await vi.importActual<typeof activity>('../../src/core/turns/activity.js');
      vi.mocked(activity.applyToOpenTurn).mockImplementation((run, fact) => {
        if (fact.type === 'turn_completed' && fact.turn === turnId) throw new TypeError('planted');
        real.applyToOpenTurn(run, fact);
      });
    },
  ],
  [
    'storing a turn',
    async (turnId) => {
      const real = await vi.importActual<typeof turnBody>('../../src/store/turn-body.js');
      vi.mocked(turnBody.packTurn).mockImplementation((turn) => {
        if (turn.id === turnId && turn.tokens.input > 0) throw new TypeError('planted');
        return real.packTurn(turn);
      });
    },
  ],
])('a bug in %s sets one journal aside, with no verdict, and a mended service reads on', async (_, plantBug) => {
  const harness = new Harness();
  const unlucky = harness.play(
    harness.journal().start().complete().at(1).start().until(10).complete().stop(),
    'unlucky',
  );
  await plantBug(unlucky.turn);
  harness.play(harness.journal().start().until(305).complete());
  await harness.pass(304);
  expect(groupsAndOutcomes(harness)).toEqual(['family open', 'unlucky completed', 'unlucky open']);
  expect(harness.sent.filter(({ kind }) => kind === 'turn_silent')).toMatchObject([{ group: 'family' }]);
  expect(harness.service.health()).toMatchObject({
    ok: false,
    errors: [expect.stringMatching(/^unlucky is not watched: a journal has been set aside/)],
  });
  expect(harness.logged.filter((line) => line.includes('ran into a bug') && line.includes('planted'))).toHaveLength(1);

  harness.play(harness.journal({ run: `${harness.clock.wallMs}-aaaaaaaaaaaa` }), 'unlucky');
  harness.clock.advance(3600_000);
  await harness.pass(1);
  harness.clock.advance(3600_000);
  expect(harness.service.health()).toMatchObject({ ok: true, warnings: [{ kind: 'failure', group: 'unlucky' }] });

  vi.resetAllMocks();
  harness.restart();
  await harness.pass(1);
  expect(groupsAndOutcomes(harness)).toEqual(['family completed', 'unlucky completed', 'unlucky completed']);
  expect([harness.service.health().ok, await harness.metric('turns_total')]).toEqual([true, 3]);
});

test.each(['consume', 'save'] as const)('a consumer whose %s throws is named, and the others go on', async (method) => {
  const harness = new Harness();
  const bug = vi.spyOn(Metrics.prototype, method).mockImplementation(() => {
    throw new TypeError('planted');
  });
  harness.play(harness.journal().start().until(301).complete());
  await harness.pass(302);
  expect([groupsAndOutcomes(harness), harness.sent[0]?.kind]).toEqual([['family completed'], 'turn_silent']);
  expect(harness.service.health().warnings).toEqual([
    { kind: 'failure', message: 'the metrics consumer failed: TypeError: planted' },
  ]);
  bug.mockRestore();
  await harness.pass(601);
  expect(harness.service.health().warnings).toEqual([]);
});
