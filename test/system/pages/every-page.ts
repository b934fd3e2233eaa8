import { eventfulTurn } from '../../support/eventful-turn.js';
import { Harness } from '../../support/harness.js';
import type { Journal } from '../../support/journal.js';
import { longTurn } from '../../support/long-turn.js';
import { badKey, healthy, stall } from './stage.js';

const MARKUP = '<img src=x> and a name that is far too long to fit on a phone';

/** A day with some of everything, and the path of each kind of page. */
export async function everyPage() {
  const harness = new Harness();
  const long = await harness.load(longTurn, 'research');
  for (const turns of [3, 12, 5, 30, 8]) {
    harness.clock.advance(3 * 3_600_000);
    await harness.load((journal) => {
      for (let count = 0; count < turns; count++)
        journal
          .at(count * 10)
          .start()
          .at(count * 10 + 4)
          .complete();
    }, 'work');
  }
  await harness.load((journal) => journal.start().at(1).error('upgrade_refused', true).stop(), 'work');
  harness.clock.advance(3_600_000);
  const stalled = await harness.load(stall);
  const eventful = await harness.load(eventfulTurn, 'work');
  await harness.load(healthy, 'work');
  const unreadable = harness.journal().start();
  harness.append(harness.pathOf(unreadable, 'school'), unreadable.text().replace('"version":2', '"version":99'));
  await harness.load(badKey, 'ops');
  const stalling = (journal: Journal) => journal.start([21]).until(45).steer([23]).until(315).hiddenRetry().until(400);
  const open = harness.play(stalling(harness.journal()), MARKUP);
  await harness.pass(350);
  const paths = {
    home: '/',
    filtered: '/?group=work&cause=upgrade_refused&since=2027-01-02+15:00&sort=duration',
    'bad filter': '/?since=never',
    stalled: `/turns/${stalled.turn}`,
    open: `/turns/${open.thread}`,
    eventful: `/turns/${eventful.turn}`,
    long: `/turns/${long.turn}`,
    unknown: '/turns/nothing',
    ambiguous: `/turns/${mostCommon(harness.records().map(({ id }) => id[0]!))}`,
    report: '/report?since=7d',
    'bad report': '/report?since=never',
    runbooks: '/runbooks',
    unreadable: '/turns/%E0',
  };
  return { harness, paths };
}

function mostCommon(values: string[]) {
  const count = (value: string) => values.filter((other) => other === value).length;
  return values.toSorted((a, b) => count(b) - count(a))[0];
}
