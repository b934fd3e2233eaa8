import { RATE_LIMIT_WINDOWS } from '../journal/format.js';
import { count, fields, name, parseLine, text, type Fields } from '../json.js';
import { reasonFor, reasonForError, retryNumber } from './causes.js';
import { Deltas } from './deltas.js';
import { Inputs } from './inputs.js';
import { isModelOutput, itemFacts } from './items.js';
import type { Recorder } from './recorder.js';

const THREAD_STEPS = new Set(['thread/start', 'thread/resume', 'thread/fork']);

type Request =
  { kind: 'startup' } | { kind: 'input'; input: number; thread: string; startsTurn: boolean; crossedEnd?: boolean };

/** Reads the JSON-RPC between a client and `codex app-server`, and records what it means. */
export class Protocol {
  readonly inputs = new Inputs();
  readonly deltas: Deltas;
  private readonly clientRequests = new Map<unknown, Request>();
  /** Codex's requests to the client have their own ids, from 0. */
  private readonly serverRequests = new Map<unknown, number>();
  private serverRequestCount = 0;
  /** Each thread with a turn under way, and the last `turn/start` that it was sent during that turn. */
  private readonly busyThreads = new Map<string, number | undefined>();
  private readonly tokenTotals = new Map<string, number>();

  constructor(private readonly recorder: Recorder) {
    this.deltas = new Deltas(recorder);
  }

  get anythingOpen(): boolean {
    return this.busyThreads.size > 0 || this.clientRequests.size > 0;
  }

  fromClient(line: string): void {
    const message = parseLine(line);
    if (!message) return;
    const method = text(message.method);
    const params = fields(message.params);
    const thread = name(params.threadId);
    const turn = name(params.turnId);
    if (!method) this.clientReplied(message.id);
    else if (method === 'initialize' || THREAD_STEPS.has(method)) {
      this.clientRequests.set(message.id, { kind: 'startup' });
      const nanoclaw = fields(params.clientInfo).name === 'nanoclaw' || undefined;
      this.recorder.record({ type: 'startup', step: method === 'initialize' ? 'initialize' : 'thread', nanoclaw });
    } else if (thread && method === 'turn/start') this.input(message.id, thread, 'start', params);
    else if (thread && method === 'turn/steer') this.input(message.id, thread, 'steer', params);
    else if (thread && turn && method === 'turn/interrupt') this.recorder.record({ type: 'interrupt', thread, turn });
  }

  fromCodex(line: string): void {
    const message = parseLine(line);
    if (!message) return;
    const method = text(message.method);
    const params = fields(message.params);
    const thread = name(params.threadId) ?? name(params.conversationId);
    const turn = name(params.turnId) ?? name(fields(params.turn).id);
    if (!method) this.response(message);
    else if ('id' in message) this.clientAsked(message.id, thread);
    else if (method === 'serverRequest/resolved') this.clientReplied(params.requestId);
    else if (method === 'account/rateLimits/updated') this.rateLimits(fields(params.rateLimits));
    else if (thread && method === 'warning') this.warning(thread, text(params.message));
    else if (thread && turn) this.turnNotification(line, method, thread, turn, params);
  }

  private input(id: unknown, thread: string, via: 'start' | 'steer', params: Fields): void {
    const { input, followUp } = this.inputs.send(thread, params);
    const startsTurn = via === 'start' && !this.busyThreads.has(thread);
    if (via === 'start') this.busyThreads.set(thread, startsTurn ? undefined : input);
    this.clientRequests.set(id, { kind: 'input', input, thread, startsTurn });
    this.recorder.record({ type: 'input', input, thread, via, followUp, model: name(params.model) });
  }

  private response(message: Fields): void {
    const request = this.clientRequests.get(message.id);
    if (!request) return;
    this.clientRequests.delete(message.id);
    const ok = !message.error;
    const result = fields(message.result);
    if (request.kind === 'startup') {
      const version = /^[^/]*\/(\d+\.\d+\.\d+[\w.-]{0,24})/.exec(text(result.userAgent))?.[1];
      if (version) this.recorder.record({ type: 'codex', version });
      const thread = name(fields(result.thread).id);
      this.recorder.record({ type: 'startup_done', ok, thread, model: name(result.model) });
    } else if (ok) {
      if (request.crossedEnd) this.inputs.forget(({ input }) => input === request.input);
      const turn = name(fields(result.turn).id) ?? name(result.turnId);
      this.recorder.record({ type: 'input_accepted', input: request.input, turn });
    } else {
      this.inputs.reject(request.input);
      if (request.startsTurn) this.busyThreads.delete(request.thread);
      this.recorder.record({ type: 'input_rejected', input: request.input, ...reasonForError(message.error) });
    }
  }

  private turnNotification(line: string, method: string, thread: string, turn: string, params: Fields): void {
    if (method === 'item/started' || method === 'item/completed') {
      this.item(thread, turn, fields(params.item), method === 'item/started');
    } else if (method.startsWith('item/')) this.deltas.read(line, method, thread, turn);
    else if (method === 'turn/plan/updated') this.recorder.progress(thread, turn, true);
    else if (method === 'thread/tokenUsage/updated') this.tokens(thread, turn, fields(params.tokenUsage));
    else if (method === 'turn/completed') this.turnCompleted(thread, turn, fields(params.turn));
    else if (method === 'turn/started') {
      this.busyThreads.set(thread, this.busyThreads.get(thread));
      this.recorder.record({ type: 'turn_started', thread, turn });
    } else if (method === 'error') {
      const willRetry = params.willRetry === true;
      const number = willRetry ? retryNumber(fields(params.error).message) : undefined;
      this.recorder.record({ type: 'error', thread, turn, ...reasonForError(params.error), willRetry, number });
    }
  }

  private item(thread: string, turn: string, item: Fields, started: boolean): void {
    if (item.type === 'userMessage') {
      if (!started) this.recorder.record({ type: 'echo', thread, turn, input: this.inputs.echo(thread, item) });
    } else if (item.type !== 'hookPrompt') {
      this.recorder.progress(thread, turn, isModelOutput(item, started));
      for (const fact of itemFacts(thread, turn, item, started)) this.recorder.record(fact);
    }
  }

  private turnCompleted(thread: string, turn: string, ended: Fields): void {
    // A turn/start that raced this completion may yet become the next turn's prompt.
    const racing = this.busyThreads.get(thread);
    // A steer that Codex has yet to answer will most likely be refused, and then go back in the client's queue.
    const unanswered = [...this.clientRequests.values()]
      .filter((request) => request.kind === 'input')
      .filter((request) => request.thread === thread);
    for (const request of unanswered) request.crossedEnd = !request.startsTurn && request.input !== racing;
    this.inputs.forget(
      (sent) =>
        sent.thread === thread && sent.input !== racing && !unanswered.some(({ input }) => input === sent.input),
    );
    this.busyThreads.delete(thread);
    const known = ended.status === 'completed' || ended.status === 'interrupted' ? ended.status : undefined;
    const result = known ?? (ended.status === 'failed' || ended.error ? 'failed' : 'completed');
    this.recorder.record({ type: 'turn_completed', thread, turn, result, ...reasonForError(ended.error) });
  }

  private tokens(thread: string, turn: string, usage: Fields): void {
    // Codex repeats the last update on a resume and after a failed attempt. The thread's total tells them apart.
    const total = count(fields(usage.total).inputTokens) + count(fields(usage.total).outputTokens);
    if (this.tokenTotals.get(thread) === total) return;
    this.tokenTotals.set(thread, total);
    const last = fields(usage.last);
    const tokens = {
      input: count(last.inputTokens),
      output: count(last.outputTokens),
      cached: count(last.cachedInputTokens),
      reasoning: count(last.reasoningOutputTokens),
    };
    this.recorder.record({ type: 'tokens', thread, turn, tokens });
  }

  private rateLimits(limits: Fields): void {
    for (const window of RATE_LIMIT_WINDOWS) {
      const { usedPercent, resetsAt } = fields(limits[window]);
      if (typeof usedPercent !== 'number' || !Number.isFinite(usedPercent)) continue;
      this.recorder.record({ type: 'rate_limit', window, usedPercent, resetsAt: count(resetsAt) || undefined });
    }
  }

  private warning(thread: string, message: string): void {
    if (!/^falling back from websockets/i.test(message)) return;
    this.recorder.record({ type: 'fallback_warning', thread, ...reasonFor({ message }) });
  }

  private clientAsked(id: unknown, thread: string | undefined): void {
    // A request that names no thread, such as a token refresh, holds up whichever turn is running.
    const held = thread ?? [...this.busyThreads.keys()][0];
    if (!held) return;
    this.serverRequests.set(id, ++this.serverRequestCount);
    this.recorder.record({ type: 'client_asked', thread: held, request: this.serverRequestCount });
  }

  private clientReplied(id: unknown): void {
    const request = this.serverRequests.get(id);
    if (request === undefined) return;
    this.serverRequests.delete(id);
    this.recorder.record({ type: 'client_replied', request });
  }
}
