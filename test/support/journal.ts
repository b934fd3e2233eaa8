import type { Fact, Observation } from '../../src/journal/facts.js';
import { derivedId } from '../../src/core/turns/ids.js';

const TOKENS = { input: 120, output: 30, cached: 20, reasoning: 10 };
let journals = 0;

/** Writes the facts that a shim would, a step at a time. `at` sets the time, in seconds since the journal began. */
export class Journal {
  readonly facts: Fact[] = [];
  readonly run: string;
  thread: string;
  /** The id of the turn that was started last. */
  turn = '';
  mono = 0;
  private serial = 0;
  private inputs = 0;

  constructor(
    readonly began: number = Date.now(),
    { shim = 'nanoclaw' as 'nanoclaw' | 'tap', run = `run-${process.pid}-${++journals}`, log = true } = {},
  ) {
    this.run = run;
    this.thread = derivedId(`thread ${run}`, 0);
    this.add({ type: 'journal', version: 2, run, shim, turnTimeoutMs: 600_000 });
    this.add({ type: 'codex', version: '0.155.1' });
    if (log) this.add({ type: 'log' });
  }

  get ids() {
    return { thread: this.thread, turn: this.turn };
  }

  add(observation: Observation) {
    this.facts.push({ ...observation, n: this.facts.length, wall: this.began + this.mono, mono: this.mono });
    return this;
  }

  at(seconds: number) {
    this.mono = Math.round(seconds * 1000);
    return this;
  }

  /** Passes time as an open turn does, with a heartbeat every 5 s. */
  until(seconds: number) {
    while (this.mono + 5000 <= seconds * 1000) this.at(this.mono / 1000 + 5).add({ type: 'heartbeat' });
    return this.at(seconds);
  }

  /** A turn that Codex has accepted and echoed, with its first request in flight. */
  start(messages: number[] = []) {
    const input = ++this.inputs;
    this.turn = derivedId(`turn ${this.run}`, ++this.serial);
    if (messages.length > 0) this.add({ type: 'prompt', messages });
    this.add({ type: 'input', input, thread: this.thread, via: 'start', model: 'gpt-5.5' });
    this.add({ type: 'input_accepted', input, turn: this.turn }).add({ type: 'turn_started', ...this.ids });
    return this.add({ type: 'echo', ...this.ids, input }).request();
  }

  request() {
    return this.add({ type: 'request', thread: this.thread, transport: 'websocket', sent: this.mono });
  }

  output() {
    return this.add({ type: 'progress', ...this.ids, first: this.mono, last: this.mono, model: this.mono });
  }

  /** The model's response ends with a tool call, which starts. */
  tool(item = 'call_1', name = 'commandExecution') {
    this.add({ type: 'response', thread: this.thread, tokens: TOKENS }).output();
    return this.add({ type: 'item_started', ...this.ids, item, kind: 'command', name });
  }

  toolDone(item = 'call_1', failed = false) {
    this.add({ type: 'progress', ...this.ids, first: this.mono, last: this.mono });
    return this.add({ type: 'item_completed', ...this.ids, item, failed }).request();
  }

  /** An accepted steer. With message numbers, it goes through NanoClaw's queue first. */
  steer(messages?: number[]) {
    const input = ++this.inputs;
    if (messages) this.add({ type: 'follow_up', followUp: input, messages });
    this.add({ type: 'input', input, thread: this.thread, via: 'steer', followUp: messages && input });
    return this.add({ type: 'input_accepted', input, turn: this.turn });
  }

  echoSteer() {
    return this.add({ type: 'echo', ...this.ids, input: this.inputs });
  }

  hiddenRetry() {
    this.add({ type: 'request_failed', thread: this.thread, cause: 'idle_timeout' });
    return this.add({ type: 'retry_logged', turn: this.turn, number: 1, fallback: false }).request();
  }

  error(cause: Extract<Observation, { type: 'error' }>['cause'], willRetry: boolean) {
    this.add({ type: 'request_failed', thread: this.thread, cause });
    return this.add({ type: 'error', ...this.ids, cause, willRetry });
  }

  complete() {
    this.output()
      .add({ type: 'message', ...this.ids, phase: 'final_answer' })
      .add({ type: 'response', thread: this.thread, tokens: TOKENS });
    this.add({ type: 'tokens', ...this.ids, tokens: TOKENS });
    return this.add({ type: 'turn_completed', ...this.ids, result: 'completed', cause: 'other' });
  }

  stop() {
    return this.add({ type: 'stop' }).add({ type: 'exit', spawned: true, code: 0 }).add({ type: 'closed' });
  }

  timeOut() {
    return this.add({ type: 'verdict', verdict: 'timeout' }).stop();
  }

  /** The headline case: a steer at 45 s, the hidden retry at 315 s and NanoClaw's timer at 600 s. */
  stall() {
    const from = this.mono / 1000;
    return this.start([11])
      .until(from + 45)
      .steer([13])
      .until(from + 315)
      .hiddenRetry()
      .until(from + 600)
      .timeOut();
  }

  /** The journal as it stood at that time. */
  text(untilSeconds = Infinity) {
    return this.facts.flatMap((fact) => (fact.mono <= untilSeconds * 1000 ? `${JSON.stringify(fact)}\n` : [])).join('');
  }
}
