import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import type { Notice } from '../../../src/outputs/notices/notice.js';
import { FORMAT_1 } from '../../../src/store/schema/format-1.js';
import { ROOT } from '../../support/files.js';
import { Scene } from '../../support/scenes.js';

const FIXTURE = join(ROOT, 'test/fixtures/format-1-notices');
const STOPPED_AT_MS = 310_000;

/** A service that starts where the last release stopped. `more` is SQL to run on that release's database. */
function upgraded(more = '') {
  const scene = new Scene({});
  scene.stop();
  for (const file of readdirSync(scene.data)) rmSync(join(scene.data, file), { recursive: true });
  const database = new DatabaseSync(join(scene.data, 'turnwatch.db'));
  database.exec(`${FORMAT_1}; ${readFileSync(join(FIXTURE, 'rows.sql'), 'utf8')}; ${more}; PRAGMA user_version = 1`);
  database.close();
  for (const [group, run] of Object.entries({ family: 'stalled', work: 'rejected', club: 'untold' })) {
    const journal = scene.journal({ run });
    const lines = readFileSync(join(FIXTURE, group, `${run}.jsonl`), 'utf8')
      .trim()
      .split('\n');
    journal.facts.splice(0, Infinity, ...lines.map((line) => JSON.parse(line)));
    scene.play(journal, group);
  }
  scene.clock.advance(STOPPED_AT_MS);
  scene.restart();
  return scene;
}

test('unsent notices of format 1 arrive, dated, and its open incidents are closed without being told again', async () => {
  const scene = upgraded();
  expect(scene.service.incidents.open().map(({ groups }) => groups)).toEqual([['family'], ['club']]);
  await scene.pass(95);
  const notices = scene.sent.flatMap((message) => ('notices' in message ? message.notices : (message as Notice)));
  expect(notices.map(({ group, kind, closes }) => `${group} ${kind} ${closes}`)).toEqual([
    'club turn_silent false',
    'work ended false',
    'club ended true',
    'family ended true',
  ]);
  expect(notices[0]!.incidentId).toBe(notices[2]!.incidentId);
  expect(notices[1]!.message).toMatch(/This is from \w{3} \d+ Jan \d\d:\d\d/);
  expect([scene.service.incidents.open(), await scene.metric('notice_backlog')]).toEqual([[], 0]);
});

test('10,000 waiting notices go as one summary, for which a hundred are read', async () => {
  const scene = upgraded(`
    WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 9998)
    INSERT INTO notices SELECT NULL, receiver, grp, made_at, 0, 0, json_set(body, '$.turnId', 'turn-' || n)
    FROM copies, notices WHERE grp = 'work'`);
  expect(await scene.metric('notice_backlog')).toBe(10_000);
  await scene.pass(10);
  expect(scene.sent).toMatchObject([{ kind: 'summary', count: 10_000, notices: { length: 100 } }]);
  expect(scene.sent[0]!.message.length).toBeLessThan(2000);
  expect(await scene.metric('notice_backlog')).toBe(0);
});
