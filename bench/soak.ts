import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { ANSWER } from '../src/drill/scenarios.js';
import type { Reply } from '../src/drill/stand-in.js';
import { sample } from '../test/support/exposition.js';
import { codexBinary, offline } from './codex.js';
import { BUN, folder, median, program, serve, sink, start, usageOf, whole, type Row } from './measure.js';

const QUARTER_SECONDS = 300;
const LIMIT: Reply = { kind: 'error', status: 429, error: { type: 'usage_limit_reached' } };

/** Twenty minutes of real turns, one in fifty a failure, with export, notices, scrapes and page views all going. */
export function soak(): Promise<Row[]> {
  const replies = Array.from({ length: 50_000 }, (_, index) => (index % 50 === 49 ? LIMIT : ANSWER));
  return offline(async (env) => {
    const [journals, receiver] = [folder(), await sink(() => {})];
    const service = await serve(['--journals', journals, '--webhook', receiver], {
      OTEL_EXPORTER_OTLP_ENDPOINT: receiver,
    });
    const client = start(BUN, [program('soak-client'), journals, codexBinary()], env);
    const sides = [
      { name: 'client with the shim, on Bun', pid: client.pid! },
      { name: 'service', pid: service.pid },
    ].map((side) => ({ ...side, quarters: [[], [], [], []] as number[][] }));
    for (let second = 0; second < 4 * QUARTER_SECONDS; second += 5) {
      await Promise.all([pause(5000), service.get('/metrics'), service.get('/')]);
      for (const { pid, quarters } of sides) quarters[Math.floor(second / QUARTER_SECONDS)]!.push(usageOf(pid).rssMb);
    }
    client.stdin!.end();
    const turns = Number(String((await once(client.stdout!, 'data'))[0]));
    await pause(5000);
    const page = await service.get('/metrics');
    const [counted, exported] = [sample(page, 'turnwatch_turns_total'), sample(page, 'turnwatch_exported_turns_total')];
    await service.stop();
    return [
      {
        what: 'Soak, turns counted and exported',
        result: `${whole(counted)} and ${whole(exported)}`,
        baseline: `the client ran ${whole(turns)}`,
        goal: { text: 'equal', met: counted === turns && exported === turns },
      },
      ...sides.map(({ name, quarters }): Row => {
        const medians = quarters.map(median);
        return {
          what: `Soak, memory of the ${name}, each 5 minutes`,
          result: `${medians.map(whole).join(', ')} MB`,
          goal: { text: 'last within 10% of second', met: medians[3]! <= medians[1]! * 1.1 },
        };
      }),
    ];
  }, replies);
}
