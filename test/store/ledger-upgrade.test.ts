import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { databasePath } from '../../src/store/paths.js';
import { ROOT, write } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';

const FIXTURES = join(ROOT, 'test/fixtures/format-1');

async function listFrom(copy: (harness: Harness) => void) {
  const harness = new Harness();
  harness.stop();
  harness.clock.wallMs = NOON + 86_400_000;
  rmSync(harness.data, { recursive: true });
  copy(harness);
  harness.restart();
  await harness.pass(1);
  return harness.service.waiting.list().map(({ turnId, message, sentAt, advice }) => [turnId, message, sentAt, advice]);
}

test('a database of format 1 gives the list that its journals give', async () => {
  const upgraded = await listFrom(({ data }) =>
    write(databasePath(data), readFileSync(join(FIXTURES, 'turnwatch.db'))),
  );
  const read = await listFrom(({ journals }) => cpSync(join(FIXTURES, 'journals'), journals, { recursive: true }));
  expect(upgraded.length).toBeGreaterThan(2);
  expect(upgraded).toEqual(read);
});
