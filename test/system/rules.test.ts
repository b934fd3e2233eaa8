import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ROOT, tempDir, write } from '../support/files.js';
import { shipped, startAlertmanager } from '../support/monitoring.js';
import { run, turnwatch, until } from '../support/processes.js';

function rulesIn(file: string) {
  return Object.fromEntries(parse(file).groups.flatMap(({ rules }) => rules.map((rule) => [rule.alert, rule])));
}

test('the rules pass their promtool tests', async () => {
  const result = await run('promtool', ['test', 'rules', join(ROOT, 'alerts/turnwatch.test.yml')]);
  expect(result).toMatchObject({ code: 0, stderr: '' });
});

test('with no options, the command prints the shipped rules', async () => {
  expect((await turnwatch(['rules'])).stdout).toBe(shipped('alerts/turnwatch.rules.yml'));
});

test('it prints valid rules for other thresholds, another job and a fleet', async () => {
  const { stdout } = await turnwatch([
    ...'rules --silent-after 240 --ack-timeout 45 --failures-in-a-row 5 --hidden-retries 7 --headroom 25% --hold 90'.split(
      ' ',
    ),
    ...'--public-url https://{instance}/ --runbook-url https://wiki.example/runbooks'.split(' '),
    '--job=my "bots" \\ {{ 1 }}',
  ]);
  const file = write(join(tempDir(), 'rules.yml'), stdout);
  expect(await run('promtool', ['check', 'rules', '--lint-fatal', file])).toMatchObject({ code: 0 });
  expect(rulesIn(stdout)).toMatchObject({
    CodexTurnSilent: {
      expr: expect.stringContaining('[90s])) > 240\n'),
      annotations: {
        summary: expect.stringContaining('240 s'),
        runbook_url: 'https://wiki.example/runbooks#codexturnsilent',
        turns_url: 'https://{{ $labels.instance }}/?group={{ $labels.group | urlquery }}',
      },
    },
    CodexFollowUpWaiting: { expr: expect.stringMatching(/> 96$/) },
    CodexRequestUnacknowledged: { expr: expect.stringMatching(/> 45$/) },
    NanoClawMessagesWaiting: { expr: expect.stringMatching(/> 96$/) },
    CodexTurnsFailing: { expr: expect.stringContaining('>= 5\n') },
    CodexHiddenRetriesRecurring: { expr: expect.stringMatching(/>= 7$/m) },
    CodexRateLimitHeadroomLow: { expr: expect.stringMatching(/>= 0.75$/) },
    TurnwatchDown: { expr: String.raw`up{job="my \"bots\" \\ {{ 1 }}"} == 0` },
  });
});

test.each([
  ['--silent-after', 'soon', '--silent-after'],
  ['--headroom', '0.1', '--headroom'],
  ['--headroom', '100', '--headroom'],
  ['--failures-in-a-row', '1', '--failures-in-a-row'],
  ['--hold', '7200', '--hold'],
  ['--job', ' ', '--job'],
  ['--public-url', 'http://{instance}', '--runbook-url'],
  ['--public-url', 'http://bots.example/?a=b', '--public-url'],
  ['--public-url', 'http://me:secret@bots.example', '--public-url'],
  ['--runbook-url', 'https://wiki.example/{{.Value}}', '--runbook-url'],
])('%s %s is refused in one line', async (option, value, named) => {
  const { code, stdout, stderr } = await turnwatch(['rules', option, value]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(new RegExp(`^turnwatch: .*${named}.*\n$`));
  expect(stderr).not.toContain('secret');
});

test('Alertmanager holds back only what a worse alert of the same host and group already says', async () => {
  const { address, delivered } = await startAlertmanager();
  const rules = rulesIn(shipped('alerts/turnwatch.rules.yml'));
  const incidents = {
    'a stalled': {
      sent: ['TurnSilent', 'SteersLost'],
      held: ['RequestUnacknowledged', 'FollowUpWaiting', 'TurnTimedOut', 'TurnFailed'],
    },
    'a early': { sent: ['RequestUnacknowledged'], held: ['FollowUpWaiting'] },
    'a review': { sent: ['TurnHeld'], held: ['TurnTimedOut'] },
    'b stalled': { sent: ['TurnTimedOut'], held: [] },
    'a neighbour': { sent: ['TurnFailed', 'FollowUpWaiting'], held: [] },
    'a tool': { sent: ['ToolSilent'], held: ['TurnTimedOut'] },
    'a key': { sent: ['AuthFailing'], held: ['TurnsFailing', 'TurnTimedOut'] },
    'a limit': { sent: ['UsageLimitReached'], held: ['TurnsFailing', 'RateLimitHeadroomLow'] },
    'a broken': { sent: ['TurnsFailing'], held: ['TurnFailed', 'TurnTimedOut'] },
  };
  const labelsOf = (which: 'sent' | 'held') =>
    Object.entries(incidents).flatMap(([place, incident]) => {
      const [instance, group] = place.split(' ');
      return incident[which]
        .map((name) => rules[`Codex${name}`])
        .map(({ alert, labels }) => ({ ...labels, alertname: alert, job: 'turnwatch', instance, group }));
    });
  const alerts = `http://${address}/api/v2/alerts`;
  await fetch(alerts, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify([...labelsOf('held'), ...labelsOf('sent')].map((labels) => ({ labels }))),
  });

  await until(() => delivered('firing').length >= labelsOf('sent').length);
  expect(new Set(delivered('firing').map(({ labels }) => labels))).toEqual(new Set(labelsOf('sent')));
  const inhibited = await (await fetch(`${alerts}?active=false&inhibited=true`)).json();
  expect(new Set(inhibited.map(({ labels }) => labels))).toEqual(new Set(labelsOf('held')));
  expect(new Set(delivered('firing').map(({ receiver, labels }) => `${labels.severity} ${receiver}`))).toEqual(
    new Set(['critical turnwatch-page', 'warning turnwatch-warning']),
  );
});

test("the manual's route against being paged twice drops the alerts that have a built-in notice, and no others", async () => {
  const config = parse(shipped('docker/alertmanager.yml'));
  config.route.routes.unshift(...parse(/```yaml\n(- matchers[^`]+)```/.exec(shipped('docs/prometheus.md'))![1]!));
  config.receivers.push({ name: 'nowhere' });
  const file = write(join(tempDir(), 'alertmanager.yml'), stringify(config));
  const kept = new Set<string>();
  for (const name of Object.keys(rulesIn(shipped('alerts/turnwatch.rules.yml')))) {
    const { stdout } = await run('amtool', ['config', 'routes', 'test', `--config.file=${file}`, `alertname=${name}`]);
    if (stdout.trim() !== 'nowhere') kept.add(name);
  }
  expect(kept).toEqual(new Set(['TurnwatchDown', 'TurnwatchAbsent', 'TurnwatchNoticeBacklog']));
});

test('alertmanager.yml sends whole messages with no other file, and no link to loopback', async () => {
  const { address, telegram } = await startAlertmanager();
  const alert = (severity: string, service: string) => ({
    labels: { alertname: severity, severity, job: 'turnwatch', instance: 'bot1:13338', group: 'family' },
    annotations: {
      summary: 'family: stuck',
      description: 'Do this.',
      turns_url: `${service}/`,
      runbook_url: `${service}/runbooks`,
    },
  });
  await fetch(`http://${address}/api/v2/alerts`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify([alert('critical', 'https://bots.example'), alert('warning', 'http://127.0.0.1:13338')]),
  });
  await until(() => telegram.requests.length === 2);
  expect(telegram.requests.map(({ json }) => String(json.text).trim()).sort()).toEqual([
    'CRITICAL family: stuck\nDo this.\nHost: bot1:13338\nTurns: https://bots.example/\nRunbook: https://bots.example/runbooks',
    'WARNING family: stuck\nDo this.\nHost: bot1:13338',
  ]);
});
