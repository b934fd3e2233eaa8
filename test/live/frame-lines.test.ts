import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, tempDir, write } from '../support/files.js';
import { frameLines } from '../support/frames.js';
import { BUN, start } from '../support/processes.js';

const FLOOD = frameLines().join('').repeat(5000);

describe.each([
  ['Bun', BUN],
  ['Node', process.execPath],
])('on %s, the NanoClaw shim keeps a flood of frame lines from a client, and never holds Codex up', (_, runtime) => {
  test.each([
    ['listens', 'first\nnaïve\n{"cut'],
    ['iterates', 'first\nnaïve\n{"cut'],
    ['ignores stderr', ''],
  ])('that %s', async (style, stdout) => {
    const folder = tempDir();
    const log = write(join(folder, 'log'), `first\n${FLOOD}naïve\n${FLOOD}{"cut`);
    const client = join(ROOT, 'test/support/programs/stderr-client.mjs');
    const env = { TURNWATCH_JOURNALS: join(folder, 'journals') };
    const started = start(runtime, [client, log, style], { env });
    expect([(await started.ended).code, started.stdout, started.stderr]).toEqual([0, stdout, '']);
  });
});
