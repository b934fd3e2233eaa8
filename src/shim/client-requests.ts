import { fields, list, name, text, type Fields } from '../json.js';
import { reasonForRefusal } from './causes.js';
import { Inputs } from './inputs.js';
import { readPrompt } from './nanoclaw/prompt.js';
import type { Recorder } from './recorder.js';
import type { Threads } from './threads.js';

const THREAD_STEPS = new Set(['thread/start', 'thread/resume', 'thread/fork']);

interface InputRequest {
  kind: 'input';
  input: number;
  thread: string;
  startsTurn: boolean;
  review?: boolean;
  /** It was still unanswered when the turn that it was meant for ended. */
  crossedEnd?: boolean;
}

type Request = InputRequest | { kind: 'startup'; request: number } | { kind: 'detached_review' };

/** Follows each of the client's requests to Codex's reply. */
export class ClientRequests {
  readonly inputs = new Inputs();
  private readonly open = new Map<unknown, Request>();
  private startups = 0;
  private fromNanoclaw = false;

  constructor(
    private readonly recorder: Recorder,
    private readonly threads: Threads,
  ) {}

  get anyOpen(): boolean {
    return this.open.size > 0;
  }

  sent(id: unknown, method: string, params: Fields): void {
    const thread = name(params.threadId);
    const turn = name(params.turnId);
    if (method === 'initialize' || THREAD_STEPS.has(method)) this.startup(id, method, params);
    else if (!thread) return;
    else if (method === 'turn/start') this.input(id, thread, 'start', params);
    else if (method === 'turn/steer') this.input(id, thread, 'steer', params);
    else if (method === 'thread/compact/start') this.open.set(id, this.promptless(thread, 'compaction'));
    else if (method === 'review/start')
      this.open.set(
        id,
        params.delivery === 'detached' ? { kind: 'detached_review' } : this.promptless(thread, 'review'),
      );
    else if (turn && method === 'turn/interrupt')
      this.recorder.record({ type: 'interrupt', thread, turn: this.threads.clientTurn(turn) });
  }

  answered(message: Fields): void {
    const request = this.open.get(message.id);
    if (!request) return;
    this.open.delete(message.id);
    const result = fields(message.result);
    const error = message.error ? fields(message.error) : undefined;
    if (request.kind === 'startup') this.startupAnswered(request.request, result, error);
    else if (request.kind === 'input') this.inputAnswered(request, result, error);
    else {
      // A detached review runs on a new thread, which only the reply names.
      const thread = name(result.reviewThreadId);
      if (thread) this.inputAnswered(this.promptless(thread, 'review'), result, undefined);
    }
  }

  /** Forgets the inputs that the turn never echoed. Call it while the thread still counts as busy. */
  turnEnded(thread: string): void {
    // A turn/start that raced this completion may yet become the next turn's prompt.
    const racing = this.threads.busy.get(thread);
    // A steer that Codex has yet to answer will most likely be refused, and then go back in the client's queue.
    const unanswered = [...this.open.values()]
      .filter((request) => request.kind === 'input')
      .filter((request) => request.thread === thread);
    for (const request of unanswered) request.crossedEnd = !request.startsTurn && request.input !== racing;
    this.inputs.forget(
      (sent) =>
        sent.thread === thread && sent.input !== racing && !unanswered.some(({ input }) => input === sent.input),
    );
  }

  private startup(id: unknown, method: string, params: Fields): void {
    const request = ++this.startups;
    this.open.set(id, { kind: 'startup', request });
    const nanoclaw = fields(params.clientInfo).name === 'nanoclaw' || undefined;
    this.fromNanoclaw ||= nanoclaw === true;
    const step = method === 'initialize' ? 'initialize' : 'thread';
    this.recorder.record({ type: 'startup', step, nanoclaw, request, resume: method === 'thread/resume' || undefined });
  }

  private startupAnswered(request: number, result: Fields, error: Fields | undefined): void {
    const version = /^[^/]*\/(\d+\.\d+\.\d+[\w.-]{0,24})/.exec(text(result.userAgent))?.[1];
    if (version) this.recorder.record({ type: 'codex', version });
    const thread = name(fields(result.thread).id);
    if (thread) this.threads.vouchFor(thread);
    const { cause, detail } = error ? reasonForRefusal(error) : {};
    this.recorder.record({
      type: 'startup_done',
      ok: !error,
      request,
      thread,
      model: name(result.model),
      cause,
      detail,
    });
  }

  private input(id: unknown, thread: string, via: 'start' | 'steer', params: Fields): void {
    const { input, followUp } = this.inputs.send(thread, params);
    const startsTurn = via === 'start' && !this.threads.busy.has(thread);
    if (via === 'start') this.threads.busy.set(thread, startsTurn ? undefined : input);
    this.open.set(id, { kind: 'input', input, thread, startsTurn });
    // Another client's users may well write <task> themselves.
    const task = this.fromNanoclaw ? readPrompt(text(fields(list(params.input)[0]).text)).task : undefined;
    this.recorder.record({ type: 'input', input, thread, via, followUp, model: name(params.model), task });
  }

  private promptless(thread: string, promptless: 'compaction' | 'review'): InputRequest {
    const input = this.inputs.sendPromptless();
    const startsTurn = !this.threads.busy.has(thread);
    const review = promptless === 'review';
    if (startsTurn) this.threads.busy.set(thread, undefined);
    if (startsTurn && review) this.threads.reviewBegan(thread);
    this.recorder.record({ type: 'input', input, thread, via: 'start', promptless });
    return { kind: 'input', input, thread, startsTurn, review };
  }

  private inputAnswered(request: InputRequest, result: Fields, error: Fields | undefined): void {
    const { input, thread } = request;
    if (error) {
      this.inputs.reject(input);
      if (request.startsTurn) this.threads.turnEnded(thread);
      this.recorder.record({ type: 'input_rejected', input, ...reasonForRefusal(error) });
      return;
    }
    if (request.crossedEnd) this.inputs.forget((sent) => sent.input === input);
    const turn = name(fields(result.turn).id) ?? name(result.turnId);
    if (request.review) this.threads.reviewBegan(thread, turn);
    this.recorder.record({ type: 'input_accepted', input, turn });
  }
}
