import { execFileSync } from 'node:child_process';
import { appendFileSync, linkSync, mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sample, totalsIn } from '../support/exposition.js';
import { tempDir, write } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { Journal } from '../support/journal.js';
import { serve, until } from '../support/processes.js';

type Served = Awaited<ReturnType<typeof serve>>;

async function everyTurn(service: Served) {
  const turns = [];
  for (
    let page = await service.turns('limit=1000');
    page.length > 0;
    page = await service.turns(`limit=1000&before=${page.at(-1)!.id}`)
  )
    turns.push(...page);
  return turns.sort((a, b) => a.id.localeCompare(b.id));
}

test('100 SIGKILLs under load lose, double and change no turn', async () => {
  const [KILLS, FILES, GOOD_TURNS] = [100, 8, 1000];
  const folder = tempDir();
  const journals = Array.from({ length: FILES }, (_, index) => {
    // Not a day ago: lost messages would then leave the list while the two services are being compared.
    const journal = new Journal(Date.now() - 12 * 3600_000);
    for (let turn = 0; turn < GOOD_TURNS; turn++)
      journal
        .at(turn * 4)
        .start()
        .tool()
        .toolDone()
        .hiddenRetry()
        .at(turn * 4 + 2)
        .steer()
        .complete();
    journal.stall();
    return {
      path: write(join(folder, `group-${index % 3}`, `${journal.run}.jsonl`), ''),
      bytes: Buffer.from(journal.text()),
      facts: journal.facts.length,
    };
  });
  const data = tempDir();
  const delays = fc.sample(fc.noBias(fc.nat(40)), { seed: 7, numRuns: KILLS });
  let scraped = 0;
  const wentBack: number[] = [];
  for (const [kill, delay] of delays.entries()) {
    // Each share ends at whatever byte it happens to, and is there when the service starts, so the kill finds it at work.
    for (const { path, bytes } of journals)
      appendFileSync(
        path,
        bytes.subarray(Math.floor((bytes.length * kill) / KILLS), Math.floor((bytes.length * (kill + 1)) / KILLS)),
      );
    const service = await serve(['--journals', folder], {}, data);
    await pause(delay);
    if (kill % 5 === 4) {
      // A counter that has been scraped never goes back, and the killed services do get work done.
      const factsRead = async () => sample(await service.metrics(), 'turnwatch_facts_total');
      if ((await factsRead()) < scraped) wentBack.push(kill);
      await until(async () => (await factsRead()) > scraped);
      scraped = await factsRead();
    }
    await service.stop('SIGKILL');
  }
  expect(wentBack).toEqual([]);

  const facts = journals.reduce((sum, journal) => sum + journal.facts - 1, 0);
  const [battered, calm] = await Promise.all(
    [data, tempDir()].map(async (store) => {
      const service = await serve(['--journals', folder], {}, store);
      await until(async () => sample(await service.metrics(), 'turnwatch_facts_total') === facts);
      return { page: await service.metrics(), turns: await everyTurn(service) };
    }),
  );
  const total = FILES * (GOOD_TURNS + 1);
  expect(battered!.turns).toHaveLength(total);
  for (const name of ['turns', 'retries', 'steers', 'lost_steers'])
    expect(sample(battered!.page, `turnwatch_${name}_total`)).toBe(total);
  expect(totalsIn(battered!.page)).toEqual(totalsIn(calm!.page));
  expect(JSON.stringify(battered!.turns)).toBe(JSON.stringify(calm!.turns));
}, 600_000);

test("under a memory cap, one group's abuse is refused and counted while another's stall is paged", async () => {
  const folder = tempDir();
  const evil = join(folder, 'evil');
  truncateSync(write(join(evil, 'long-line.jsonl'), '{'), 200_000_000);
  write(join(evil, 'junk.jsonl'), `{${'"a":['.repeat(20)}\n`.repeat(100_000));
  execFileSync('mkfifo', [join(evil, 'fifo.jsonl')]);
  symlinkSync(join(evil, 'junk.jsonl'), join(evil, 'link.jsonl'));
  for (let file = 0; file < 5; file++) {
    const journal = new Journal();
    for (let turn = 0; turn < 4000; turn++) Object.assign(journal, { thread: `thread-${turn}` }).start();
    write(join(evil, `open-${file}.jsonl`), journal.text());
  }
  mkdirSync(join(folder, 'endless'));
  const empty = write(join(tempDir(), 'empty'), '');
  for (let file = 0; file < 55_000; file++) linkSync(empty, join(folder, 'endless', `${file}.jsonl`));

  const receiver = await recordingServer();
  const service = await serve(['--journals', folder, '--silent-after', '2', '--webhook', receiver.url], {
    NODE_OPTIONS: '--max-old-space-size=128',
  });
  write(join(folder, 'family/run.jsonl'), new Journal().start().text());
  await until(() => receiver.requests.some(({ json }) => json.message.includes('family: a turn has been silent')));
  await until(async () => sample(await service.metrics(), 'turnwatch_read_backlog_paths') === 0, 60);

  const page = await service.metrics();
  const refused = (reason: string) => sample(page, 'turnwatch_refusals_total', { reason });
  expect([refused('bad_line'), refused('not_a_file'), refused('too_many_files')]).toEqual([100_001, 2, 1]);
  expect(refused('too_many_turns')).toBeGreaterThan(17_000);
  expect(sample(page, 'turnwatch_open_turns', { group: 'family' })).toBe(1);
  expect(await service.stop()).toEqual({ code: 0, signal: null });
});
