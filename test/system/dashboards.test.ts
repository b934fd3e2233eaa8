import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DASHBOARDS, linksTo, TARGETS } from '../support/dashboards.js';
import { write } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { Queue } from '../support/nanoclaw-queue.js';
import { startPrometheus } from '../support/monitoring.js';
import { rescuedAndRerouted, withFrames } from '../support/signals.js';
import { drill, serve, until } from '../support/processes.js';

/** What this test does not make happen, so that zero is the right answer. */
const STAYS_ZERO = [
  'Unreadable folders A',
  "Without Codex's log A",
  'Refused exports A',
  'Export B',
  'Export C',
  'Notices B',
  'Notices C',
];
/** Queues that may or may not have been caught with something in them. */
const MAY_BE_ZERO = [
  'Export backlog A',
  'Notice backlog A',
  'Journals and folders B',
  'Waiting to be sent A',
  'Waiting to be sent B',
];
const GROUP = 'family';

function interpolated(expr: string, variables: Record<string, string>) {
  const values = { job: '.+', instance: '.+', group: '.+', __range: '10m', __rate_interval: '3s', ...variables };
  return expr.replace(/\$(\w+)/g, (_, name) => values[name]);
}

/** What the stand-in has no scenario for: a rate limit, a silent tool, a slow acknowledgement, a bad line and so on. */
function writeTheRest(folder: string) {
  const journal = new Journal(Date.now() - 3000)
    .start()
    .add({ type: 'rate_limit', window: 'primary', usedPercent: 40 });
  journal.at(1).steer().echoSteer().at(2).error('server_error', true).stop();
  write(join(folder, 'rest.jsonl'), `${journal.text()}not a fact\n`);
  write(join(folder, 'rescued.jsonl'), rescuedAndRerouted(Date.now() - 70_000).text());
  write(join(folder, 'dead.jsonl'), withFrames().start().text());
  write(join(folder, 'tool.jsonl'), new Journal().start().tool().text());
  write(join(folder, 'open.jsonl'), new Journal().start().steer().text());
}

/** A message that nobody picks up, an undelivered reply, a failed task, and a journal that cannot be read. */
function troubleNanoClaw(tree: NanoClawTree) {
  const queue = new Queue(tree.group(GROUP, GROUP, 'claude').session(GROUP));
  queue.send('hello');
  queue.reply('hello');
  queue.deliver('failed');
  queue.acknowledge(queue.schedule('digest'), 'script-skip:error');
  queue.sync();
  write(join(queue.folder, '.turnwatch/newer.jsonl'), new Journal().text().replace(/"version":\d+/, '"version":99'));
}

test('after the drills, every panel and variable has data and every link leads somewhere', async () => {
  const sink = await recordingServer();
  const tree = new NanoClawTree();
  troubleNanoClaw(tree);
  const args = ['--silent-after', '4', '--webhook', sink.url, '--nanoclaw', tree.root];
  const [busy, idle] = await Promise.all([serve(args, { OTEL_EXPORTER_OTLP_ENDPOINT: sink.url }), serve()]);
  const { api, query } = await startPrometheus([busy.url, idle.url], { rules: ['--silent-after', '4'] });
  const start = String(Date.now() / 1000);
  const valuesOf = async ({ expr, instant }, variables = {}): Promise<number[]> => {
    const parameters = { query: interpolated(expr, variables), start, end: String(Date.now() / 1000), step: '1' };
    const { result } = await api(instant ? 'query' : 'query_range', parameters);
    return result.flatMap(({ value, values }) => values ?? [value]).map(([, value]) => Number(value));
  };

  // A group's series are born with its first turn, and Prometheus can count only from there.
  await drill('healthy', busy.data, ['--group', GROUP]);
  await until(async () => (await query('turnwatch_tokens_total')).length > 0);
  const drills = ['healthy', 'silent-socket', 'silent-sse', 'usage-limit'];
  await Promise.all(drills.map((scenario) => drill(scenario, busy.data, ['--group', GROUP])));
  writeTheRest(join(busy.data, 'drills', GROUP));
  await until(async () => (await query('turnwatch_turn_silence_seconds{phase="tool"} > 3')).length > 0);

  const found: Record<string, string> = {};
  const expected: Record<string, string> = {};
  for (const target of TARGETS) {
    const name = `${target.title} ${target.refId}`;
    const values = await valuesOf(target, { job: 'turnwatch', group: GROUP });
    const hasData = values.length > 0 && values.every(Number.isFinite);
    found[name] = hasData ? (values.some(Boolean) || MAY_BE_ZERO.includes(name) ? 'data' : 'zero') : 'no data';
    expected[name] = STAYS_ZERO.includes(name) ? 'zero' : 'data';
  }
  expect(found).toEqual(expected);

  const figure = (title: string) => valuesOf(TARGETS.find((target) => target.title === title));
  const steers = await Promise.all(['Pending steers', 'Lost steers', 'Unanswered steers'].map(figure));
  expect(steers).toEqual([[1], [1], [1]]);

  // A host that has never seen a turn shows zeros. Only tables may be empty, and they say "None".
  const overview = DASHBOARDS.find(({ file }) => file === 'overview.json');
  for (const { title, targets } of overview.panels.filter(({ type }) => type !== 'table')) {
    const values = await valuesOf(targets[0], { instance: new URL(idle.url).host });
    expect([title, new Set(values)]).toEqual([title, new Set([title === 'turnwatch' ? 1 : 0])]);
  }

  for (const { templating } of DASHBOARDS) {
    const options: Record<string, Set<string>> = {};
    for (const variable of templating.list.filter(({ type }) => type === 'query')) {
      const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(variable.query)!;
      options[variable.name] = new Set(await api(`label/${label}/values`, { 'match[]': interpolated(series!, {}) }));
    }
    const hosts = [busy, idle].map(({ url }) => new URL(url).host);
    expect(options).toEqual({ job: new Set(['turnwatch']), instance: new Set(hosts), group: new Set([GROUP]) });
  }

  const withExemplars = TARGETS.filter(({ exemplar }) => exemplar);
  expect(withExemplars).toHaveLength(5);
  const paths = linksTo('turnwatch_url').map((path) =>
    path.replace(
      /(group|outcome|cause|warning)=\$\{.*\}/,
      (_, label) => `${label}=${{ group: GROUP, outcome: 'timeout', cause: 'auth', warning: 'no_reply' }[label]}`,
    ),
  );
  for (const { expr } of withExemplars) {
    const [{ exemplars }] = await api('query_exemplars', { query: interpolated(expr, {}), start });
    paths.push(`/turns/${exemplars[0].labels.trace_id}`);
  }
  for (const path of new Set(paths)) expect([path, (await fetch(busy.url + path)).status]).toEqual([path, 200]);

  await idle.stop();
  await until(async () => (await figure('turnwatch'))[0] === 0);
});
