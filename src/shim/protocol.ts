import { fields, name, parseLine, text, type Fields } from '../json.js';
import type { Acknowledgements } from './acknowledgements.js';
import { reasonForError, retryNumber } from './causes.js';
import { ClientRequests } from './client-requests.js';
import { Deltas } from './deltas.js';
import { Items } from './items.js';
import type { Recorder } from './recorder.js';
import type { Threads } from './threads.js';
import type { ItemIds } from './tools.js';
import { Usage } from './usage.js';
import { Waits } from './waits.js';

/** What the readers of Codex's stdout and of its log both need. */
export interface Shared {
  recorder: Recorder;
  threads: Threads;
  ids: ItemIds;
  acknowledgements: Acknowledgements;
}

/** Reads the JSON-RPC between a client and `codex app-server`, and records what it means. */
export class Protocol {
  readonly requests: ClientRequests;
  readonly deltas: Deltas;
  private readonly recorder: Recorder;
  private readonly threads: Threads;
  private readonly acknowledgements: Acknowledgements;
  private readonly items: Items;
  private readonly waits: Waits;
  private readonly usage: Usage;
  /** Codex's requests to the client have their own ids, from 0. */
  private readonly serverRequests = new Map<unknown, number>();
  private serverRequestCount = 0;

  constructor({ recorder, threads, ids, acknowledgements }: Shared) {
    this.recorder = recorder;
    this.threads = threads;
    this.acknowledgements = acknowledgements;
    this.requests = new ClientRequests(recorder, threads);
    this.deltas = new Deltas(recorder);
    this.items = new Items(recorder, threads, ids);
    this.waits = new Waits(recorder, ids);
    this.usage = new Usage(recorder);
  }

  get anythingOpen(): boolean {
    return this.threads.busy.size > 0 || this.requests.anyOpen;
  }

  fromClient(line: string): void {
    const message = parseLine(line);
    if (!message) return;
    const method = text(message.method);
    if (method) this.requests.sent(message.id, method, fields(message.params));
    else this.clientReplied(message.id);
  }

  fromCodex(line: string): void {
    const message = parseLine(line);
    if (!message) return;
    const method = text(message.method);
    const params = fields(message.params);
    const thread = name(params.threadId) ?? name(params.conversationId);
    const turn = name(params.turnId) ?? name(fields(params.turn).id);
    if (!method) this.requests.answered(message);
    else if (message.id !== undefined && message.id !== null) this.clientAsked(message.id, thread);
    else if (method === 'serverRequest/resolved') this.clientReplied(params.requestId);
    else if (method === 'account/rateLimits/updated') this.usage.rateLimits(fields(params.rateLimits));
    else if (this.waits.read(method, thread, turn && this.threads.clientTurn(turn), params)) return;
    else if (thread && turn) this.turnNotification(line, method, thread, this.threads.clientTurn(turn), params);
  }

  private turnNotification(line: string, method: string, thread: string, turn: string, params: Fields): void {
    if (method === 'item/started' || method === 'item/completed') {
      this.item(thread, turn, fields(params.item), method === 'item/started');
    } else if (method.startsWith('item/')) this.deltas.read(line, method, thread, turn);
    else if (method === 'turn/plan/updated') this.recorder.progress(thread, turn, true);
    else if (method === 'thread/tokenUsage/updated') this.usage.tokens(thread, turn, fields(params.tokenUsage));
    else if (method === 'turn/completed') this.turnCompleted(thread, turn, fields(params.turn));
    else if (method === 'turn/started') this.turnStarted(thread, turn);
    else if (method === 'error') {
      const willRetry = params.willRetry === true;
      const number = willRetry ? retryNumber(fields(params.error).message) : undefined;
      this.recorder.record({ type: 'error', thread, turn, ...reasonForError(params.error), willRetry, number });
    }
  }

  private item(thread: string, turn: string, item: Fields, started: boolean): void {
    if (item.type === 'enteredReviewMode') this.threads.reviewBegan(thread, turn);
    else if (item.type === 'userMessage') {
      if (!started)
        this.recorder.record({ type: 'echo', thread, turn, input: this.requests.inputs.echo(thread, item) });
    } else if (item.type !== 'hookPrompt') this.items.read(thread, turn, item, started);
  }

  private turnStarted(thread: string, turn: string): void {
    this.threads.vouchFor(thread);
    this.threads.turnStarted(thread, turn);
    this.acknowledgements.heardFrom(thread);
    this.recorder.record({ type: 'turn_started', thread, turn: this.threads.clientTurn(turn) });
  }

  private turnCompleted(thread: string, turn: string, ended: Fields): void {
    this.requests.turnEnded(thread);
    this.threads.turnEnded(thread);
    const known = ended.status === 'completed' || ended.status === 'interrupted' ? ended.status : undefined;
    const result = known ?? (ended.status === 'failed' || ended.error ? 'failed' : 'completed');
    // An interrupt is the one end of a request that Codex does not log.
    if (result === 'interrupted') this.acknowledgements.ended(thread);
    const reason = reasonForError(ended.error);
    if (this.waits.takeReviewerStop(thread)) reason.detail ??= 'too_many_denials';
    this.recorder.record({ type: 'turn_completed', thread, turn, result, ...reason });
  }

  private clientAsked(id: unknown, thread: string | undefined): void {
    // A request that names no thread, such as a token refresh, holds up whichever turn is running.
    const held = thread ?? [...this.threads.busy.keys()][0];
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
