import type { RootStatus } from '../ingest/tailer.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import { showOpenTurns } from '../outputs/metrics/open-turns.js';
import { expireRateLimits } from '../outputs/metrics/rate-limits.js';
import { VERSION } from '../package.js';
import { plural } from '../core/explain/wording.js';
import type { Pipeline } from './pipeline.js';
import type { Troubles } from './troubles.js';

export interface Warning {
  kind: 'missing_folder' | 'behind' | 'unwatched' | 'log_missing' | 'export' | 'heartbeat' | 'notices' | 'refusal';
  message: string;
  group?: string;
}

/** What `/healthz`, the pages and `turnwatch doctor` know about the service. */
export interface Health {
  /** It is reading its folders and storing the results. */
  ok: boolean;
  version: string;
  /** Why it is not ok. */
  errors: string[];
  /** What it is blind to or behind on, though it works. */
  warnings: Warning[];
  watching: RootStatus[];
  groups: string[];
  lastPollAt: string | null;
  silentAfterSeconds: number;
  /** Null when export is off. */
  export: { backlog: number; refused: number; failing: string | null } | null;
  notices: { receiver: string; fingerprint: string; backlog: number; failing: string | null }[];
}

/** The state of the service at one moment. Its health and its own metrics are two views of this. */
export interface Status {
  pipeline: Pipeline;
  troubles: Troubles;
  now: number;
  startedAt: number;
  lastPollAt: number | undefined;
  behind: boolean;
  silentAfterSeconds: number;
  unwatched: string[];
  exportQueue: { waiting: number; refused: number } | undefined;
  notices: { receiver: string; fingerprint: string; backlog: number }[];
  storeBytes: number;
}

/** It reads nothing from the store, which may be what is broken. */
export function errorsOf(pipeline: Pipeline, troubles: Troubles): string[] {
  const lost = pipeline.tailer.status.filter(({ state }) => state === 'lost');
  return [troubles.of('the read job') ?? [], lost.map(({ path }) => `cannot read ${path}`)].flat();
}

function warningsOf({
  pipeline: { series, tailer },
  troubles,
  lastPollAt,
  behind,
  unwatched,
  notices,
}: Status): Warning[] {
  const all = (kind: Warning['kind'], messages: (string | null)[]): Warning[] =>
    messages.flatMap((message) => (message ? { kind, message } : []));
  const each = (kind: Warning['kind'], groups: string[], what: string): Warning[] =>
    groups.map((group) => ({ kind, group, message: `${group} ${what}` }));
  const missing = lastPollAt ? tailer.status.filter(({ state }) => state === 'missing') : [];
  const withoutLog = [...series.groups].filter((group) => series.get(METRICS.logMissing, [group]));
  return [
    ...all(
      'missing_folder',
      missing.map(({ path }) => `${path} does not exist yet`),
    ),
    ...all('behind', [behind ? `behind on reading: ${plural(tailer.backlog, 'journal')} to go` : null]),
    ...each('unwatched', unwatched, 'uses Codex but writes no journal: run turnwatch doctor'),
    ...each('log_missing', withoutLog, "runs without Codex's log, so its hidden retries cannot be seen"),
    ...all('export', [troubles.of('export')]),
    ...all('heartbeat', [troubles.of('heartbeat')]),
    ...all(
      'notices',
      notices.map(({ receiver }) => troubles.of(receiver)),
    ),
    ...all('refusal', troubles.recentRefusals()),
  ];
}

export function healthOf(status: Status): Health {
  const { pipeline, troubles, lastPollAt, exportQueue } = status;
  const errors = errorsOf(pipeline, troubles);
  return {
    ok: errors.length === 0,
    version: VERSION,
    errors,
    warnings: warningsOf(status),
    watching: pipeline.tailer.status,
    groups: [...pipeline.series.groups].sort(),
    lastPollAt: lastPollAt === undefined ? null : new Date(lastPollAt).toISOString(),
    silentAfterSeconds: status.silentAfterSeconds,
    export: exportQueue
      ? { backlog: exportQueue.waiting, refused: exportQueue.refused, failing: troubles.of('export') }
      : null,
    notices: status.notices.map((notices) => ({ ...notices, failing: troubles.of(notices.receiver) })),
  };
}

/** Sets the metrics that describe this moment. */
export function showStatus(status: Status): void {
  const { series, tailer } = status.pipeline;
  const cpu = process.cpuUsage();
  showOpenTurns(series, status.pipeline.openTurns());
  expireRateLimits(series, status.now);
  series.show(
    METRICS.unwatched,
    status.unwatched.map((group) => [[series.group(group)], 1]),
  );
  series.show(METRICS.buildInfo, [[[VERSION], 1]]);
  series.show(METRICS.silentAfter, status.silentAfterSeconds);
  series.show(METRICS.lastPoll, (status.lastPollAt ?? status.startedAt) / 1000);
  series.show(METRICS.unreadableRoots, tailer.status.filter(({ state }) => state !== 'reading').length);
  series.show(METRICS.watched, tailer.watched);
  series.show(METRICS.readBacklog, tailer.backlog);
  series.show(METRICS.exportBacklog, status.exportQueue?.waiting ?? 0);
  series.show(METRICS.exportRefused, status.exportQueue?.refused ?? 0);
  series.show(
    METRICS.noticeBacklog,
    status.notices.map(({ receiver, backlog }) => [[receiver], backlog]),
  );
  series.show(METRICS.storeSize, status.storeBytes);
  series.show(METRICS.cpu, (cpu.user + cpu.system) / 1e6);
  series.show(METRICS.memory, process.memoryUsage.rss());
  series.show(METRICS.startTime, Math.round(status.startedAt / 1000));
}
