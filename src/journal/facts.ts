import Type, { type Static, type TProperties } from 'typebox';
import {
  CAUSES,
  DETAILS,
  HOOK_EVENTS,
  HOOK_STATUSES,
  MAX_MESSAGES,
  MCP_STATUSES,
  MESSAGE_PHASES,
  NAME,
  RATE_LIMIT_WINDOWS,
  RESCUE_KINDS,
  REVIEW_STATUSES,
  TOOL_KINDS,
} from './format.js';

const { Optional } = Type;
const name = Type.String({ pattern: NAME.source });
const flag = Type.Boolean();
const count = Type.Integer({ minimum: 0, maximum: 1e12 });
const messages = Type.Array(count, { maxItems: MAX_MESSAGES });
const inTurn = { thread: name, turn: name };
const reason = {
  cause: Type.Enum(CAUSES),
  status: Optional(Type.Integer({ minimum: 100, maximum: 599 })),
  /** The status was the answer to a WebSocket upgrade. */
  upgrade: Optional(flag),
  detail: Optional(Type.Enum(DETAILS)),
};
const transport = Type.Enum(['websocket', 'http']);
const hook = { thread: name, turn: Optional(name), hook: count, event: Type.Enum(HOOK_EVENTS) };
const review = { ...inTurn, review: count, item: Optional(name) };
/** A call has the same `item` as its item on stdout, if it has one there. */
const toolCall = { thread: name, item: name, kind: Type.Enum(TOOL_KINDS), name };
const rescueKinds = Type.Array(Type.Enum(RESCUE_KINDS), { maxItems: RESCUE_KINDS.length });
const tokens = Type.Object({ input: count, output: count, cached: count, reasoning: count });

/** Every fact has its number in the journal, the wall time, and the milliseconds since the journal began. */
export const STAMP = { n: count, wall: Type.Integer({ minimum: 0, maximum: 1e14 }), mono: count };

/** The allow-list: each type of fact, and every field that it may hold. Format 2 only adds to format 1. */
export const FACT_FIELDS = {
  // The process
  journal: {
    version: count,
    run: name,
    shim: Type.Enum(['tap', 'library', 'nanoclaw']),
    turnTimeoutMs: count,
    /** A drill with short timers would end long before the service's threshold, so it gives its own. */
    stallAfterMs: Optional(count),
  },
  disabled: {},
  codex: { version: name },
  log: {},
  /** The log shows frames and HTTP departures, so a request with no acknowledgement has really had none. */
  frames: {},
  heartbeat: {},
  exit: { spawned: flag, code: Optional(Type.Integer()), signal: Optional(name) },
  closed: {},

  // The client
  startup: {
    step: Type.Enum(['initialize', 'thread']),
    nanoclaw: Optional(flag),
    request: Optional(count),
    resume: Optional(flag),
  },
  input: {
    input: count,
    thread: name,
    via: Type.Enum(['start', 'steer']),
    followUp: Optional(count),
    model: Optional(name),
    promptless: Optional(Type.Enum(['compaction', 'review'])),
    task: Optional(flag),
  },
  interrupt: inTurn,
  client_replied: { request: count },
  stop: {},

  // What only the NanoClaw shim sees
  prompt: { messages, task: Optional(flag) },
  follow_up: { followUp: count, messages, task: Optional(flag) },
  client_result: {},
  verdict: { verdict: Type.Enum(['timeout', 'error', 'abort']), thread: Optional(name) },

  // What rescue does
  /** The rules that are live from here on, and those that were chosen but had to switch off. */
  rescue_rules: { live: rescueKinds, off: rescueKinds, ackTimeoutMs: count },
  /** One act, on the top-level turn. A follow-up can be requeued before there is a thread or a turn. */
  rescued: { kind: Type.Enum(RESCUE_KINDS), thread: Optional(name), turn: Optional(name), followUp: Optional(count) },
  /** The next `input` carries on with this interrupted turn, and contains the text of the inputs in `resent`. */
  turn_resumed: { ...inTurn, resent: Type.Array(count, { maxItems: MAX_MESSAGES }) },
  /** The request in flight is still unacknowledged, and rescue leaves it to Codex. */
  rescue_gave_up: inTurn,
  /** The client's timer now fires this long after this fact. */
  deadline: { ...inTurn, inMs: count },
  /** The client was told of the last retry notice after all. */
  error_passed: inTurn,
  /** NanoClaw will deliver this follow-up again, unless Codex echoes it or the user aborts the query. */
  follow_up_held: { followUp: count },

  // Codex's stdout
  startup_done: {
    ok: flag,
    request: Optional(count),
    thread: Optional(name),
    model: Optional(name),
    cause: Optional(reason.cause),
    detail: reason.detail,
  },
  input_accepted: { input: count, turn: Optional(name) },
  input_rejected: { input: count, ...reason },
  echo: { ...inTurn, input: Optional(count) },
  turn_started: inTurn,
  turn_completed: { ...inTurn, result: Type.Enum(['completed', 'interrupted', 'failed']), ...reason },
  /** From format 2 it is all the model's output, and then has `model`, or all a tool's. */
  progress: { ...inTurn, first: count, last: count, model: Optional(count) },
  item_started: {
    ...inTurn,
    item: name,
    kind: Type.Enum([...TOOL_KINDS, 'compaction']),
    name,
    waitsFor: Optional(Type.Array(name, { maxItems: 64 })),
  },
  item_completed: { ...inTurn, item: name, failed: flag },
  message: { ...inTurn, phase: Optional(Type.Enum(MESSAGE_PHASES)) },
  hook_started: hook,
  hook_completed: { ...hook, status: Type.Enum(HOOK_STATUSES) },
  review_started: review,
  review_completed: { ...review, status: Type.Enum(REVIEW_STATUSES) },
  safety_check: inTurn,
  rerouted: { ...inTurn, model: Optional(name) },
  mcp_server: { thread: Optional(name), server: Optional(name), status: Type.Enum(MCP_STATUSES) },
  code_mode_unavailable: { thread: Optional(name) },
  subagent: { ...inTurn, child: name, model: Optional(name) },
  client_asked: { thread: name, request: count },
  error: { ...inTurn, ...reason, willRetry: flag, number: Optional(count) },
  fallback_warning: { thread: name, ...reason },
  tokens: { ...inTurn, tokens },
  rate_limit: {
    window: Type.Enum(RATE_LIMIT_WINDOWS),
    usedPercent: Type.Number(),
    resetsAt: Optional(count),
    bucket: Optional(name),
  },

  // Codex's log
  warmup: { thread: name, done: flag },
  /** A request is on its way that Codex has not yet logged. The thread's next `request` is the same one. */
  request_left: { thread: name, transport },
  /** The last `request_left` on this thread was another thread's. */
  request_withdrawn: { thread: name },
  request: { thread: name, transport, sent: count, inner: Optional(flag) },
  /** `ambiguous`: the frame may have been for another thread's request. */
  acknowledged: { thread: name, ambiguous: Optional(flag) },
  /** When the latest data frame came, on any thread. */
  frame: { at: count },
  response: { thread: name, tokens },
  request_failed: { thread: name, ...reason },
  retry_logged: { turn: Optional(name), number: Optional(count), fallback: flag },
  tool_called: toolCall,
  /** `failed` is left out if the call was aborted or declined. */
  tool_returned: { ...toolCall, began: count, failed: Optional(flag) },
  startup_error: { detail: Type.Enum(DETAILS) },
} satisfies Record<string, TProperties>;

type FactType = keyof typeof FACT_FIELDS;
type Fields<P extends TProperties> = Static<ReturnType<typeof Type.Object<P>>>;

/** A fact before the shim has stamped it. */
export type Observation = { [T in FactType]: { type: T } & Fields<(typeof FACT_FIELDS)[T]> }[FactType];
export type Fact = Observation & Fields<typeof STAMP>;
export type FactOf<T extends FactType> = Extract<Fact, { type: T }>;
export type Reason = Fields<typeof reason>;
export type Tokens = Static<typeof tokens>;
