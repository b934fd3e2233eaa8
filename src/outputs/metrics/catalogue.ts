import { DAY_MS } from '../../time-units.js';
import { RECEIVERS } from '../notices/receivers.js';
import { CAUSES, RATE_LIMIT_WINDOWS, RESCUE_KINDS, TOOL_KINDS } from '../../journal/format.js';
import { TOLD_WARNINGS } from '../../core/incidents/alerts.js';
import { STATES } from '../../core/messages/entry.js';
import { REFUSALS } from '../../ingest/refusals.js';
import { ENDINGS, ERROR_SOURCES, PHASES, TOKEN_TYPES, WARNINGS } from '../../core/turns/turn.js';
import { counter, gauge, greatest, histogram, latest, type Metric } from './metric.js';

export const MAX_GROUPS = 200;
export const MAX_MODELS_PER_GROUP = 10;
/** Stands for every group or model past the cap. */
export const OVERFLOW = '(other)';
export const UNKNOWN_MODEL = 'unknown';
/** An event older than this fires no rule. */
export const OLD_AFTER_MS = DAY_MS;

export const INCIDENT_KINDS = [
  'stall',
  'tool_stall',
  'held',
  'hidden_retry',
  'timeout',
  'auth',
  'usage_limit',
  'other_failure',
  'lost_steer',
  'unanswered_steer',
  ...TOLD_WARNINGS,
] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

const BY_GROUP = { group: 'group' } as const;
/** A healthy request is acknowledged in about 0.5 s. The edges up to 120 s show whether a timeout of 60 s is safe. */
const ACK_SECONDS = [0.25, 0.5, 1, 2, 5, 10, 20, 30, 45, 60, 120];

/** Every metric. The exposition, the alert rules, the dashboards and the reference all come from here. */
export const METRICS = {
  waitingMessages: gauge('waiting_messages', 'Chat messages that are still owed an answer.', {
    ...BY_GROUP,
    state: STATES,
  }),
  oldestWaiting: greatest(
    'oldest_waiting_message_seconds',
    'Age of the oldest message that is still owed an answer.',
    BY_GROUP,
  ),
  oldestQueued: greatest(
    'oldest_queued_message_seconds',
    "Longest time for which a message has been due in NanoClaw's queue without being picked up, up to a day.",
    BY_GROUP,
  ),
  undeliveredReplies: gauge(
    'undelivered_replies',
    'Replies of the last day that NanoClaw failed to deliver.',
    BY_GROUP,
  ),
  taskFailures: greatest(
    'task_consecutive_failures',
    'Failed runs in a row of a scheduled task that last failed within a day.',
    { ...BY_GROUP, task: 'seen' },
  ),
  openIncidents: gauge('open_incidents', 'Open incidents that touch the group.', { ...BY_GROUP, kind: 'seen' }),
  unacknowledged: greatest(
    'request_unacknowledged_seconds',
    'Longest current wait of a request for its acknowledgement. 0 while rescue is still trying.',
    BY_GROUP,
  ),

  silence: greatest(
    'turn_silence_seconds',
    'Longest current silence of an open top-level turn, by what it waits for, or its sub-agent does.',
    {
      ...BY_GROUP,
      phase: PHASES,
    },
  ),
  openTurns: gauge('open_turns', 'Top-level turns that are running.', BY_GROUP),
  pendingSteers: gauge('pending_steers', 'Follow-ups that the model has not begun to answer.', BY_GROUP),
  pendingSteerSilence: greatest(
    'pending_steer_silence_seconds',
    'Longest current silence of a turn on which a follow-up waits. 0 in a tool, after an acknowledgement, or while rescue is trying.',
    BY_GROUP,
  ),

  turns: counter('turns', 'Top-level turns that ended.', { ...BY_GROUP, outcome: ENDINGS }),
  failures: counter('failures', 'Top-level turns that ended other than completed or interrupted.', {
    ...BY_GROUP,
    cause: CAUSES,
  }),
  consecutiveFailures: latest(
    'consecutive_failures',
    'Failures since the last completed turn, other than those of scheduled tasks.',
    BY_GROUP,
  ),
  stalls: counter('stalls', 'Silences of a top-level turn that passed the threshold.', { ...BY_GROUP, phase: PHASES }),
  retries: counter('retries', 'Failed attempts that Codex repeated. The client got no error for a hidden one.', {
    ...BY_GROUP,
    cause: CAUSES,
    hidden: ['true', 'false'],
  }),
  steers: counter('steers', 'Follow-ups sent into a running turn, or lost before they could be.', BY_GROUP),
  lostSteers: counter('lost_steers', 'Follow-ups that never reached the thread.', BY_GROUP),
  unansweredSteers: counter('unanswered_steers', 'Follow-ups that reached the thread but got no answer.', BY_GROUP),
  toolCalls: counter('tool_calls', 'Tool calls. An unfinished one was still running when its turn ended.', {
    ...BY_GROUP,
    kind: TOOL_KINDS,
    result: ['ok', 'failed', 'unfinished'],
  }),
  tokens: {
    ...counter('tokens', 'Tokens used. Cached tokens are part of input, and reasoning tokens part of output.', {
      ...BY_GROUP,
      model: 'seen',
      type: TOKEN_TYPES,
    }),
    always: [UNKNOWN_MODEL],
  },
  warnings: counter('warnings', 'Turns that had a warning of this kind.', { ...BY_GROUP, kind: WARNINGS }),
  rescues: counter('rescues', 'Acts of rescue.', { ...BY_GROUP, kind: RESCUE_KINDS }),
  rescuedTurns: counter('rescued_turns', 'Turns in which this rule of rescue acted, by how they ended.', {
    ...BY_GROUP,
    // What comes of a requeued follow-up is a turn of its own.
    kind: RESCUE_KINDS.filter((kind) => kind !== 'requeued'),
    result: ['completed', 'interrupted', 'failed'],
  }),

  timeToAck: histogram(
    'time_to_ack',
    'From a request to the model until its acknowledgement. A request that never gets one is left out.',
    BY_GROUP,
    ACK_SECONDS,
  ),
  timeToFirstError: histogram('time_to_first_error', 'From the start of a turn until the client first had an error.', {
    ...BY_GROUP,
    source: ERROR_SOURCES,
  }),
  timeToFirstFault: histogram(
    'time_to_first_fault',
    'From the start of a turn until its first failure, hidden retries included.',
    BY_GROUP,
  ),
  timeToFirstOutput: histogram(
    'time_to_first_output',
    "From the start of a turn until the model's first output.",
    BY_GROUP,
  ),
  turnDuration: histogram('turn_duration', 'From the start of a top-level turn until its end.', BY_GROUP),

  lastIncident: latest('last_incident_timestamp_seconds', 'When an incident of this kind last happened, or 0.', {
    ...BY_GROUP,
    kind: INCIDENT_KINDS,
  }),
  lastCompleted: latest('last_completed_timestamp_seconds', 'When a top-level turn last completed, or 0.', BY_GROUP),
  rateLimitUsed: latest(
    'rate_limit_used_ratio',
    'Share of a rate-limit window that Codex last reported as used, within a day. Headroom is 1 minus this.',
    { ...BY_GROUP, window: RATE_LIMIT_WINDOWS },
  ),
  rateLimitReset: latest('rate_limit_reset_timestamp_seconds', 'When that window resets, or 0.', {
    ...BY_GROUP,
    window: RATE_LIMIT_WINDOWS,
  }),

  logMissing: latest(
    'codex_log_missing',
    "1 if the last turn was within a day and ran without Codex's log, so that hidden retries go uncounted.",
    BY_GROUP,
  ),
  unwatched: gauge(
    'group_unwatched',
    'In NanoClaw, 1 if a Codex group was active in the last day without writing a journal.',
    BY_GROUP,
  ),
  blind: greatest('group_blind', '1 while turnwatch cannot see what the group is doing, for this reason.', {
    ...BY_GROUP,
    reason: 'seen',
  }),
  codexInfo: latest('codex_info', "The Codex version of the group's last turn.", { ...BY_GROUP, version: 'seen' }),
  buildInfo: gauge('build_info', 'The version of turnwatch.', { version: 'seen' }),
  silentAfter: gauge('silent_after_seconds', 'The threshold past which a silence is a stall.'),
  lastPoll: gauge('last_poll_timestamp_seconds', 'When the journals were last polled and the results stored.'),
  unreadableRoots: gauge('unreadable_roots', 'Watched folders that are missing or cannot be read.'),
  watched: gauge('watched_paths', 'Journals and folders being watched.'),
  readBacklog: gauge('read_backlog_paths', 'Journals and folders that are waiting to be read.'),
  facts: counter('facts', 'Journal facts applied.'),
  refusals: counter('refusals', 'Lines, files and turns that were turned away.', { reason: Object.keys(REFUSALS) }),
  exported: counter('exported_turns', 'Turns that the trace backend acknowledged.'),
  exportFailures: counter('export_failures', 'Export requests that failed or were only partly accepted.'),
  exportRejected: counter('export_rejected_spans', 'Spans that the backend refused, or left out of a partial success.'),
  exportBacklog: gauge(
    'export_backlog_turns',
    'Ended turns that the backend has not answered for. 0 when export is off.',
  ),
  exportRefused: gauge(
    'export_refused_turns',
    'Stored turns that the backend refused as bad. They are sent again if the export settings change.',
  ),
  noticesSent: counter('notices_sent', 'Notices delivered, alone or in a summary.', { receiver: RECEIVERS }),
  noticeFailures: counter('notice_failures', 'Attempts to deliver a notice that failed.', { receiver: RECEIVERS }),
  noticesDropped: counter('notices_dropped', 'Notices dropped because too many were waiting.', { receiver: RECEIVERS }),
  noticeBacklog: gauge('notice_backlog', 'Notices that are due and not yet delivered.', { receiver: RECEIVERS }),
  storeSize: gauge('store_size_bytes', 'Size of the database.'),

  cpu: { name: 'process_cpu_seconds_total', type: 'counter', help: 'CPU time used by this process.', labels: {} },
  memory: {
    name: 'process_resident_memory_bytes',
    type: 'gauge',
    help: 'Resident memory of this process.',
    labels: {},
  },
  startTime: { name: 'process_start_time_seconds', type: 'gauge', help: 'When this process started.', labels: {} },
} satisfies Record<string, Metric>;
