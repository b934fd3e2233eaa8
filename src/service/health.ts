import type { RootStatus } from '../ingest/tailer.js';
import { RECEIVERS } from '../outputs/notices/receivers.js';
import type { Waiting } from '../store/messages/waiting.js';
import { VERSION } from '../package.js';
import { plural } from '../core/explain/wording.js';
import type { BlindGroup } from './blindness.js';
import { BUILD } from './build.js';
import type { LedgerWarning } from './ledger-status.js';
import type { Pipeline } from './pipeline.js';
import type { Troubles } from './troubles.js';

export interface Warning {
  kind:
    | 'missing_folder'
    | 'behind'
    | 'threshold'
    | 'failure'
    | 'log_missing'
    | 'export'
    | 'heartbeat'
    | 'notices'
    | 'refusal'
    | LedgerWarning['kind'];
  message: string;
  group?: string;
}

/** What `/healthz`, the pages and `turnwatch doctor` know about the service. */
export interface Health {
  /** It is reading its folders, sees every group in them, and stores the results. */
  ok: boolean;
  version: string;
  /** It differs between two builds of one version. */
  build: string;
  /** Why it is not ok. Each blind group has a line. */
  errors: string[];
  blind: BlindGroup[];
  /** What needs attention, though it sees. */
  warnings: Warning[];
  watching: RootStatus[];
  /** False if it watches only drills. */
  watchesBot: boolean;
  /** The names of the groups that it watches now. */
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
  faults: string[];
  blind: BlindGroup[];
  waiting: Waiting;
  ledgerWarnings(): LedgerWarning[];
  codexGroups: { id: string; name: string }[];
  exportQueue: { waiting: number; refused: number } | undefined;
  notices: { receiver: string; fingerprint: string; backlog: number }[];
  storeBytes: number;
}

/** Until a journal says otherwise. */
const NANOCLAW_TIMER_SECONDS = 600;
/** Without one of these, nobody is told of a stall. The failure of any other part is a warning. */
const ESSENTIAL = new Set([
  'the read job',
  'the coverage job',
  'the incidents consumer',
  'the messages consumer',
  'the queues job',
  'the slow queues job',
  // These throw only on a bug or a fault of the store. A receiver that cannot be reached is a warning.
  ...RECEIVERS.map((name) => `the ${name} job`),
  // It fails when the database is damaged, after which any write may.
  'the check job',
]);

/** What keeps the whole service from seeing. It reads nothing from the store, which may be what is broken. */
export function faultsOf(pipeline: Pipeline, troubles: Troubles, staleMounts: string[]): string[] {
  const lost = pipeline.tailer.status.filter(({ state }) => state === 'lost');
  return [
    ...troubles.failures().flatMap(({ part, message }) => (ESSENTIAL.has(part) ? message : [])),
    ...lost.map(({ path }) => `cannot read ${path}`),
    ...staleMounts.map((path) => `the folder mounted at ${path} has been replaced: restart turnwatch's container`),
  ];
}

/** A client ends its turn when its timer runs out, so a longer silence never comes about. */
function thresholdWarnings({ pipeline, silentAfterSeconds }: Status): Warning[] {
  const timers = new Set<number>();
  for (const { root, turnTimeoutMs } of pipeline.tailer.groups())
    if (!root.drills && turnTimeoutMs) timers.add(turnTimeoutMs / 1000);
  if (timers.size === 0 && pipeline.tailer.roots.some(({ nanoclaw }) => nanoclaw)) timers.add(NANOCLAW_TIMER_SECONDS);
  const timer = Math.min(...timers);
  if (silentAfterSeconds < timer) return [];
  const message = `--silent-after is ${silentAfterSeconds} s, but a client ends its turns at ${timer} s, so its stalls are told only once they have failed`;
  return [{ kind: 'threshold', message }];
}

function warningsOf(status: Status): Warning[] {
  const { pipeline, troubles, lastPollAt, behind, notices } = status;
  const { metrics, tailer } = pipeline;
  const all = (kind: Warning['kind'], messages: (string | null)[]): Warning[] =>
    messages.flatMap((message) => (message ? { kind, message } : []));
  const each = (kind: Warning['kind'], groups: string[], what: string): Warning[] =>
    groups.map((group) => ({ kind, group, message: `${group} ${what}` }));
  const missing = lastPollAt ? tailer.status.filter(({ state }) => state === 'missing') : [];
  return [
    ...all(
      'missing_folder',
      missing.map(({ path }) => `${path} does not exist yet`),
    ),
    ...all('behind', [behind ? `behind on reading: ${plural(tailer.backlog, 'journal')} to go` : null]),
    ...all(
      'failure',
      troubles.failures().map(({ part, message }) => (ESSENTIAL.has(part) ? null : message)),
    ),
    ...status.ledgerWarnings(),
    ...each(
      'failure',
      tailer.groups().flatMap((group) => (group.hasSetAside ? group.name() : [])),
      'has a journal that ran into a bug in turnwatch, and whose later turns are missing',
    ),
    ...thresholdWarnings(status),
    ...each(
      'log_missing',
      metrics.groupsWithoutLog().map(({ name }) => name),
      "runs without Codex's log, so its hidden retries cannot be seen",
    ),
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
  const { pipeline, troubles, lastPollAt, exportQueue, blind } = status;
  const errors = [
    ...status.faults,
    ...blind.map(({ group, why, remedy }) => `${group} is not watched: ${why}. ${remedy.slice(0, -1)}`),
  ];
  const folders = pipeline.tailer.groups().filter(({ expectsJournals }) => expectsJournals);
  const groups = [...folders.map((group) => group.name()), ...status.codexGroups.map(({ name }) => name)];
  return {
    ok: errors.length === 0,
    version: VERSION,
    build: BUILD,
    errors,
    blind,
    warnings: warningsOf(status),
    watching: pipeline.tailer.status,
    watchesBot: pipeline.tailer.roots.some(({ drills }) => !drills),
    groups: [...new Set(groups)].sort(),
    lastPollAt: lastPollAt === undefined ? null : new Date(lastPollAt).toISOString(),
    silentAfterSeconds: status.silentAfterSeconds,
    export: exportQueue
      ? { backlog: exportQueue.waiting, refused: exportQueue.refused, failing: troubles.of('export') }
      : null,
    notices: status.notices.map((notices) => ({ ...notices, failing: troubles.of(notices.receiver) })),
  };
}
