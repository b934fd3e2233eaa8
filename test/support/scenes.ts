import { join } from 'node:path';
import { thresholdsFor } from '../../src/core/incidents/alerts.js';
import type { Cause } from '../../src/journal/format.js';
import type { Notice } from '../../src/outputs/notices/notice.js';
import type { ServiceOptions } from '../../src/service/service.js';
import { Harness } from './harness.js';
import { Journal } from './journal.js';

/** A tenth of the real thresholds: a stall at 30 s, a waiting follow-up at 12 s, and no acknowledgement at 6 s. */
export const SCALED = { thresholds: thresholdsFor(30) };

/** A harness for stories that are told in notices. Its journals lie as NanoClaw's do, in the folders of sessions. */
export class Scene extends Harness {
  private message = 0;

  constructor(options: Partial<ServiceOptions> = SCALED) {
    super(options);
  }

  get notices() {
    return this.sent as (Notice & { at: number })[];
  }

  /** Each notice's kind and second, marked if it closes its incident. */
  get timeline() {
    return this.sent.map(({ kind, at, closes }) => `${kind} ${Math.floor(at)}${closes ? ' closes' : ''}`);
  }

  /** Plays a journal from now on. */
  begin(script: (journal: Journal) => unknown, group = 'family') {
    const journal = this.journal();
    script(journal);
    return this.play(journal, group);
  }

  /** A message whose turn has just failed. */
  fail(cause: Cause, group = 'family') {
    return this.load(
      (journal) =>
        journal
          .start([(this.message += 2)])
          .error(cause, true)
          .stop(),
      group,
    );
  }

  answer(group = 'family') {
    return this.load(
      (journal) =>
        journal
          .start([(this.message += 2)])
          .complete()
          .stop(),
      group,
    );
  }

  /** Writes a journal that began that long ago, without letting the service look. */
  happened(secondsAgo: number, script: (journal: Journal) => unknown, group = 'family') {
    const journal = new Journal(this.clock.wallMs - secondsAgo * 1000);
    script(journal);
    this.append(join(this.journals, group, `${journal.run}.jsonl`), journal.text());
    return journal;
  }

  /** Lets time pass in one leap, which is as good as polling while no turn is open. */
  async idle(seconds: number) {
    this.clock.advance(seconds * 1000 - 1000);
    await this.pass(1);
  }
}
