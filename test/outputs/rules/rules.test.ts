import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { generatedFiles } from '../../../scripts/generate/files.js';
import { RULE_CASES } from '../../../scripts/generate/rule-tests.js';
import { ALERTS } from '../../../src/core/incidents/alerts.js';
import { WARNINGS } from '../../../src/core/turns/turn.js';
import { CAUSES } from '../../../src/journal/format.js';
import { DEFAULT_RULE_SETTINGS } from '../../../src/outputs/rules/settings.js';
import { ruleGroups } from '../../../src/outputs/rules/rules.js';
import { METRICS } from '../../../src/outputs/metrics/catalogue.js';
import { Harness } from '../../support/harness.js';
import { shipped } from '../../support/monitoring.js';

const groups = ruleGroups(DEFAULT_RULE_SETTINGS);
const rules = groups.flatMap((group) => group.rules);
const names = rules.map(({ alert }) => alert);

test.each(Object.entries(generatedFiles()))('%s is what "npm run generate" writes', (path, content) => {
  expect(shipped(path)).toBe(content);
});

test('every defined alert has one rule', () => {
  const defined = Object.values(ALERTS).map(({ name }) => name);
  expect(names.toSorted()).toEqual(defined.toSorted());
});

describe.each(rules)('$alert', ({ alert, expr, annotations }) => {
  test('has a promtool case in which it is quiet, fires and resolves', () => {
    const stories = RULE_CASES.map((ruleCase) =>
      ruleCase.expect.flatMap(([name, , ...firing]) => (name === alert ? Math.min(1, firing.length) : [])).join(''),
    );
    expect(stories).toContainEqual(expect.stringMatching(/01+0/));
  });

  test('starts its summary with the group, if its metrics have one', () => {
    const byGroup = Object.values(METRICS).some(({ name, labels }) => expr.includes(name) && 'group' in labels);
    expect(annotations.summary).toMatch(
      byGroup ? /^\{\{ \$labels.group \}\}: / : /^\{\{ \$labels.(instance|job) \}\}: /,
    );
  });
});

test('each rule links to a runbook that the service serves', async () => {
  const { body } = await (await new Harness().app()).inject('/runbooks');
  const links = rules.map(({ annotations }) => new URL(annotations.runbook_url));
  expect(
    links.filter(({ pathname, hash }) => pathname !== '/runbooks' || !body.includes(`id="${hash.slice(1)}"`)),
  ).toEqual([]);
});

test("each alert's runbook has its headline for a heading, and each cause and warning has one too", () => {
  const sections = [...shipped('docs/runbooks.md').matchAll(/((?:<a id=.*\s+)+)## (.+)/g)];
  const headingsAt = (anchor: string) =>
    sections.flatMap(([, anchors, heading]) => (anchors!.includes(`"${anchor}"`) ? heading!.toLowerCase() : []));
  for (const { alert, annotations } of rules)
    expect(headingsAt(alert.toLowerCase())).toEqual([annotations.summary.replace(/^.*?: /, '').toLowerCase()]);
  const anchors = [...CAUSES.map((cause) => `cause-${cause}`), ...WARNINGS.map((kind) => `warning-${kind}`)];
  expect(anchors.filter((anchor) => headingsAt(anchor).length !== 1)).toEqual([]);
});

test('no rule tells its reader to send a message again, which it cannot know to be safe', () => {
  const advice = rules.map(({ annotations }) => annotations.description);
  expect(advice.filter((text) => /resend|send (it|them|the message)s? again|try again/i.test(text))).toEqual([]);
});

test('Alertmanager and the docs name only alerts that exist', () => {
  const text = ['docker/alertmanager.yml', 'docs/runbooks.md', 'docs/prometheus.md'].map(shipped).join('\n');
  expect(names).toEqual(expect.arrayContaining(text.match(/\b(Codex|NanoClaw|Turnwatch)[A-Z]\w+/g)!));
});

test('the shipped intervals leave a stall time to page by 320 s', () => {
  const waits = [
    parse(shipped('docker/prometheus.yml')).global.scrape_interval,
    groups.find((group) => group.rules.some(({ alert }) => alert === 'CodexTurnSilent'))!.interval,
    parse(shipped('docker/alertmanager.yml')).route.routes.find(({ receiver }) => receiver === 'turnwatch-page')
      .group_wait,
  ].map((wait) => Number(wait.replace(/s$/, '')));
  expect(waits.reduce((sum, wait) => sum + wait, DEFAULT_RULE_SETTINGS.silentAfterSeconds)).toBeLessThan(320);
});

test('the first scrape after a restart still shows the stall, so that its alert does not flap', async () => {
  const harness = new Harness();
  harness.play(harness.journal().stall());
  await harness.pass(310);
  harness.stop();
  await harness.pass(20);
  harness.restart();
  expect(await harness.metric('turn_silence_seconds', { phase: 'model' })).toBeGreaterThan(300);
});
