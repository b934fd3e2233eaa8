import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, write } from '../support/files.js';
import { Journal } from '../support/journal.js';
import { PASSWORD, startAlertmanager, startPrometheus } from '../support/monitoring.js';
import { drill, serve, until } from '../support/processes.js';

/** With this set, nothing is scaled: Codex's 300 s, the client's 600 s and the shipped intervals. It takes 15 minutes. */
const FULL = process.env.TEST_FULL_LENGTH === '1';
const GROUP = 'R&D <b> *"team"* {{ 1 }}';

test(
  'a real stall is one page, for its own host and group, and resolves',
  { timeout: FULL ? 1_200_000 : 120_000 },
  async () => {
    const threshold = FULL ? [] : ['--silent-after', '4'];
    const env = { TURNWATCH_PASSWORD: PASSWORD };
    const [stalling, healthy, alertmanager] = await Promise.all([
      serve(threshold, env),
      serve(threshold, env),
      startAlertmanager({ fast: !FULL }),
    ]);
    const prometheus = await startPrometheus([stalling.url, healthy.url], {
      alertmanager: alertmanager.address,
      rules: [...threshold, '--public-url', stalling.url, ...(FULL ? [] : ['--hold', '9'])],
      fast: !FULL,
    });
    await until(async () => (await prometheus.api('alertmanagers')).activeAlertmanagers.length === 1);

    await drill('healthy', healthy.data, ['--group', GROUP]);
    const [stalled] = await drill('silent-socket', stalling.data, ['--group', GROUP, ...(FULL ? ['--full'] : [])]);
    const isPage = ({ labels }) => labels.alertname === 'CodexTurnSilent';
    await until(() => alertmanager.delivered('resolved').some(isPage), FULL ? 400 : 60);
    await until(async () => (await prometheus.api('alerts')).alerts.length === 0);

    const firing = alertmanager.delivered('firing');
    const pages = firing.filter(({ receiver }) => receiver === 'turnwatch-page');
    expect(pages.map(({ labels }) => labels)).toEqual([
      {
        alertname: 'CodexTurnSilent',
        severity: 'critical',
        job: 'turnwatch',
        instance: new URL(stalling.url).host,
        group: GROUP,
      },
    ]);
    const secondsToPage = (pages[0].at - Date.parse(stalled!.startedAt)) / 1000;
    if (FULL) console.log(`Time to page: ${secondsToPage} s`);

    // Prometheus raised the timeout, and Alertmanager held it back. The warning at 40% of the threshold comes first, if at all.
    expect(await prometheus.query('last_over_time(ALERTS{alertname="CodexTurnTimedOut"}[1h])')).toHaveLength(1);
    expect(firing.slice(firing.indexOf(pages[0]) + 1).map(({ labels }) => labels.alertname)).toEqual([
      'CodexSteersLost',
    ]);

    const loud = () =>
      alertmanager.telegram.requests.map(({ json }) => json).filter((message) => !message.disable_notification);
    await until(() => loud().length === 2);
    expect(loud().map(({ text }) => text.split('\n')[0])).toEqual([
      `CRITICAL ${GROUP}: a turn has been silent for over ${FULL ? 300 : 4} s`,
      `RESOLVED ${GROUP}: a turn has been silent for over ${FULL ? 300 : 4} s`,
    ]);
    expect(loud().map(({ parse_mode }) => parse_mode)).toEqual([undefined, undefined]);
    expect(new URL(pages[0].annotations.turns_url).searchParams.get('group')).toBe(GROUP);
  },
);

test('old journals count in the totals, and neither fire a rule nor look like a burst', async () => {
  const [journals, old] = [tempDir(), tempDir()];
  const daysAgo = (days: number) => new Journal(Date.now() - days * 86_400_000);
  write(join(old, 'a.jsonl'), daysAgo(25).start().error('auth', true).stop().text());
  write(join(old, 'b.jsonl'), daysAgo(24).start().steer([1]).until(400).text());
  for (let file = 0; file < 100; file++) {
    const journal = daysAgo(20);
    for (let turn = 0; turn < 100; turn++) journal.at(turn).start().complete();
    write(join(old, `c${file}.jsonl`), journal.stop().text());
  }
  const service = await serve(['--journals', journals]);
  const { query } = await startPrometheus([service.url]);
  renameSync(old, join(journals, 'family'));

  const completed = 'turnwatch_turns_total{outcome="completed"}';
  await until(async () => (await query(`count_over_time(${completed}[5m]) > 5 and ${completed} == 10000`)).length, 90);
  expect(await query(`increase(${completed}[5m]) > 0`)).toEqual([]);
  expect(await query('last_over_time(ALERTS{alertstate="firing"}[5m])')).toEqual([]);
});
