// The live scenarios. CI runs this file on every supported Codex.
import { spawn } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Client } from '../../src/drill/client.js';
import { offlineCodex, recordsIn } from '../support/codex.js';
import { sample } from '../support/exposition.js';
import { tempDir } from '../support/files.js';
import { BIN, CODEX, drill, serve, turnwatch, until } from '../support/processes.js';

const { version } = JSON.parse(readFileSync(join(realpathSync(CODEX), '../../package.json'), 'utf8'));
/** From 0.169, Codex takes a pending steer into its retry. */
const fate = Number(version.split('.')[1]) >= 169 ? 'unanswered' : 'lost';

describe(`Codex ${version}`, () => {
  test('a silent socket shows while it lasts, and ends as a timeout with a hidden retry and a steer to resend', async () => {
    const service = await serve(['--silent-after', '4']);
    const drilling = drill('silent-socket', service.data);
    const live = await until(async () => {
      const page = await service.metrics();
      return sample(page, 'turnwatch_retries_total', { hidden: 'true', cause: 'idle_timeout' }) === 1
        ? page
        : undefined;
    });
    expect(sample(live, 'turnwatch_turn_silence_seconds', { phase: 'model' })).toBeGreaterThan(5);
    expect(sample(live, 'turnwatch_pending_steers')).toBe(1);

    await drilling;
    await until(async () => (await service.turns('outcome=completed')).length === 1);
    const [resumed, stalled] = await service.turns();
    expect(stalled).toMatchObject({
      outcome: 'timeout',
      cause: 'idle_timeout',
      codexVersion: version,
      retries: [{ hidden: true }],
      steers: [{ fate }],
      stalls: [{ confirmed: true }],
    });
    expect(stalled!.timeToFirstFaultSeconds).toBeLessThan(stalled!.timeToFirstErrorSeconds!);
    expect(resumed).toMatchObject({ threadId: stalled!.threadId, outcome: 'completed' });
    expect(sample(await service.metrics(), `turnwatch_${fate}_steers_total`)).toBe(1);

    await service.stop();
    const { stdout } = await turnwatch(['show', stalled!.traceId.slice(0, 20), '--data', service.data]);
    expect(stdout).toMatch(
      /Silent for .* waiting for the model\. The request was never acknowledged.* Codex retried at .* without telling NanoClaw\./,
    );
    // A steer that Codex took is in the thread's history, so the resumed turn has answered it.
    expect(stdout.match(/(send it|ask) again/g) ?? []).toEqual(fate === 'lost' ? ['send it again'] : []);
    expect(stdout).toMatch(/codex\.retry .*hidden, idle_timeout/);
  });

  test.each([
    [
      'healthy',
      {
        outcome: 'completed',
        toolCalls: 1,
        retries: [],
        logAvailable: true,
        tokens: { input: 240, output: 60, cached: 40, reasoning: 20 },
      },
    ],
    ['silent-sse', { outcome: 'abandoned', cause: 'idle_timeout', retries: [{ hidden: false }] }],
    [
      'stall-recovers',
      {
        outcome: 'completed',
        timeToFirstErrorSeconds: null,
        retries: [{ hidden: true }],
        stalls: [{ recovered: true }],
      },
    ],
    [
      'upgrade-refused',
      {
        outcome: 'abandoned',
        cause: 'upgrade_refused',
        httpStatus: 405,
        retries: [{ hidden: true }, { hidden: false }],
      },
    ],
    ['usage-limit', { outcome: 'failed', cause: 'usage_limit', retries: [] }],
    ['bad-key', { outcome: 'abandoned', cause: 'auth', httpStatus: 401 }],
  ])('%s', async (scenario, expected) => {
    expect(await drill(scenario, tempDir())).toMatchObject([expected]);
  });

  test('through the tap, the timeout is inferred and the log is on', async () => {
    const { standIn, env } = await offlineCodex({ replies: [{ kind: 'silence' }] }, { idleTimeoutMs: 3000 });
    const journals = tempDir();
    const client = new Client(
      spawn(
        process.execPath,
        [BIN, 'tap', '--journals', journals, '--group', 'g', '--turn-timeout', '5.8', '--', 'codex', 'app-server'],
        { env },
      ),
    );
    await client.open(env.HOME!);
    const turn = client.turn('hello', 5800);
    await standIn.firstRequest;
    await client.steer('anyone?');
    expect(await turn).toBe('timeout');
    await client.stop();
    expect(recordsIn(join(journals, 'g'))).toMatchObject([
      { outcome: 'timeout', inferred: true, retries: [{ hidden: true }], steers: [{ fate }] },
    ]);
  });
});
