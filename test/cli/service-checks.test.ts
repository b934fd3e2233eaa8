import { expect, test } from 'vitest';
import { checkService } from '../../src/cli/service-checks.js';
import type { Health } from '../../src/service/health.js';
import { Harness } from '../support/harness.js';
import { recordingServer } from '../support/http.js';

const failures = (health: Health) =>
  checkService(health, 'URL', [], []).flatMap(({ finding, remedy }) => (remedy ? finding : []));

test.each<[string, Partial<Health>, RegExp[]]>([
  ['this build', {}, []],
  ['an older version', { version: '0.0.10', build: undefined, blind: undefined }, [/still runs turnwatch 0\.0\.10/]],
  ['another build of this version', { build: 'another' }, [/runs another build/]],
  ['a newer version', { version: '10.0.0', build: 'another' }, []],
])('doctor compares itself with a service of %s', (_, differences, expected) => {
  const health = { ...new Harness().service.health(), ...differences };
  expect(failures(health)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('doctor names a blind group, and does not say that the whole service is down', async () => {
  const harness = new Harness();
  const journal = harness.journal();
  harness.append(harness.pathOf(journal), journal.text().replace(/"version":\d+/, '"version":99'));
  await harness.pass(1);
  expect(failures(harness.service.health())).toContain(
    'The service cannot see family: a journal is from a newer shim.',
  );
  expect(failures(harness.service.health()).join()).not.toContain('not reading');
});

test('doctor fails on a mistyped heartbeat check, and says what that costs', async () => {
  const server = await recordingServer();
  server.reply = (response) => response.end('OK (not found)');
  const harness = new Harness({ heartbeatUrl: server.url });
  await harness.pass(1);
  expect(checkService(harness.service.health(), 'URL', [], [])).toContainEqual(
    expect.objectContaining({
      finding: expect.stringMatching(/no such check exists.*nobody may be told if turnwatch stops/),
      remedy: expect.stringContaining('TURNWATCH_HEARTBEAT_URL'),
    }),
  );
});
