import { appendFileSync, mkdirSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { thresholdsFor } from '../../src/core/incidents/alerts.js';
import type { Failure } from '../../src/outputs/notices/receivers.js';
import type { Message } from '../../src/outputs/notices/notice.js';
import { buildApp, type AppOptions } from '../../src/server/app.js';
import { Service, type ServiceOptions } from '../../src/service/service.js';
import { FakeClock } from './clock.js';
import { sample } from './exposition.js';
import { tempDir } from './files.js';
import { Journal } from './journal.js';

export { NOON } from './clock.js';

interface Feed {
  journal: Journal;
  path: string;
  began: number;
  written: number;
}

/** The real service on real files, with its jobs run by hand on an injected clock. Use it inside a test. */
export class Harness {
  readonly clock = new FakeClock();
  readonly folder = tempDir();
  readonly journals = join(this.folder, 'journals');
  readonly data = join(this.folder, 'data');
  readonly sent: (Message & { at: number })[] = [];
  readonly logged: string[] = [];
  /** What the receiver answers. Undefined is success. */
  receiverFails: Failure | undefined;
  /** How far the file system's clock is ahead of the service's. */
  fileTimeOffset = 0;
  service: Service;
  private running = true;
  private feeds: Feed[] = [];
  private dueAt = new Map<string, number>();
  private readonly log = pino({}, { write: (line: string) => void this.logged.push(line) });

  constructor(private readonly options: Partial<ServiceOptions> = {}) {
    mkdirSync(this.journals);
    this.service = this.open();
    onTestFinished(() => this.stop());
  }

  /** A journal that begins now. */
  journal(options?: ConstructorParameters<typeof Journal>[1]) {
    return new Journal(this.clock.wallMs, options);
  }

  pathOf(journal: Journal, group = 'family') {
    return join(this.journals, group, `${journal.run}.jsonl`);
  }

  append(path: string, bytes: string | Buffer) {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, bytes);
    const time = new Date(this.clock.wallMs + this.fileTimeOffset);
    utimesSync(path, time, time);
    return path;
  }

  /** Has the journal's facts written as their times come, from now on. */
  play(journal: Journal, group = 'family', path = this.pathOf(journal, group)) {
    this.feeds.push({ journal, path, began: this.clock.monotonicMs, written: 0 });
    return journal;
  }

  /** Writes a whole journal that has just ended, and lets the service read it. */
  async load(script: (journal: Journal) => unknown, group = 'family') {
    const rehearsal = new Journal(0);
    script(rehearsal);
    const journal = new Journal(this.clock.wallMs - rehearsal.mono);
    script(journal);
    this.append(this.pathOf(journal, group), journal.text());
    await this.pass(0.5);
    return journal;
  }

  /** Lets time pass, a poll at a time. */
  async pass(seconds: number) {
    for (let left = seconds * 1000; left > 0; left -= 250) {
      this.clock.advance(Math.min(250, left));
      for (const feed of this.feeds) this.feed(feed);
      if (this.running) await this.runDueJobs();
    }
  }

  stop() {
    if (this.running) this.service.close();
    this.running = false;
  }

  restart() {
    this.stop();
    this.service = this.open();
    this.running = true;
    this.dueAt.clear();
  }

  records(limit = 1000) {
    return this.service.lookup.list({ limit }).map(({ record }) => record);
  }

  async page(accept = '') {
    return (await this.service.metrics(accept)).body.toString();
  }

  async metric(name: string, labels?: Record<string, string>) {
    return sample(await this.page(), `turnwatch_${name}`, labels);
  }

  app(options: Partial<AppOptions> = {}) {
    return buildApp({ service: this.service, clock: this.clock, log: this.log, allowedHosts: [], ...options });
  }

  private open() {
    const send = (message: Message) => {
      if (!this.receiverFails) this.sent.push({ ...message, at: this.clock.monotonicMs / 1000 });
      return Promise.resolve(this.receiverFails);
    };
    return new Service({
      data: this.data,
      journals: [this.journals],
      nanoclaw: [],
      thresholds: thresholdsFor(),
      retentionDays: 30,
      receivers: [{ name: 'webhook', fingerprint: '', send }],
      publicUrl: () => 'http://127.0.0.1:13338',
      clock: this.clock,
      log: this.log,
      ...this.options,
    });
  }

  private feed(feed: Feed) {
    const { facts } = feed.journal;
    const from = feed.written;
    while (feed.written < facts.length && facts[feed.written]!.mono <= this.clock.monotonicMs - feed.began)
      feed.written++;
    if (feed.written > from)
      this.append(
        feed.path,
        facts
          .slice(from, feed.written)
          .map((fact) => `${JSON.stringify(fact)}\n`)
          .join(''),
      );
  }

  private async runDueJobs() {
    for (const name of Object.keys(this.service.jobs)) {
      while ((this.dueAt.get(name) ?? 0) <= this.clock.monotonicMs) {
        this.dueAt.set(name, this.clock.monotonicMs + (await this.service.step(name)));
      }
    }
  }
}
