import type { Fact } from '../../src/journal/facts.js';
import { Observer, type Channel } from '../../src/shim/observer.js';
import { FakeClock } from './clock.js';
import { recordsOf } from './recordings.js';

export const THREAD = '01a2d67c-ad10-7621-b4b4-c732f7e0a235';
export const TURN = '01a2d67c-ad41-7cb1-9d06-dbec01f52225';
export const IDS = { threadId: THREAD, turnId: TURN };

export const input = (text: string) => [{ type: 'text', text, text_elements: [] }];

/** The shim's core with a client and a Codex that the test speaks for. */
export class Wire {
  readonly clock = new FakeClock();
  readonly facts: Fact[] = [];
  readonly observer: Observer;
  private id = 0;

  constructor(shim: 'tap' | 'nanoclaw' = 'tap') {
    this.observer = new Observer({ run: 'run', shim, turnTimeoutMs: 600_000 }, this.clock, (fact) =>
      this.facts.push(structuredClone(fact)),
    );
  }

  get records() {
    this.observer.note({ type: 'heartbeat' });
    return recordsOf(this.facts);
  }

  get record() {
    return this.records[0]!;
  }

  ofType(type: Fact['type']) {
    return this.facts.filter((fact) => fact.type === type);
  }

  send(channel: Channel, message: object) {
    this.observer.read(channel, Buffer.from(`${JSON.stringify(message)}\n`));
    return this;
  }

  request(method: string, params: object = {}) {
    return this.send('stdin', { id: ++this.id, method, params });
  }

  reply(result: object) {
    return this.send('stdout', { id: this.id, result });
  }

  refuse(message = 'no') {
    return this.send('stdout', { id: this.id, error: { code: -32600, message } });
  }

  notify(method: string, params: object = {}) {
    return this.send('stdout', { method, params: { ...IDS, ...params } });
  }

  log(event: string, fields: object = {}, thread = THREAD) {
    return this.send('stderr', {
      fields: { 'event.name': `codex.${event}`, 'conversation.id': thread, ...fields },
      target: 'codex_otel.trace_safe',
    });
  }

  start(prompt = 'prompt', turnId = TURN) {
    this.request('turn/start', { threadId: THREAD, input: input(prompt) }).reply({ turn: { id: turnId } });
    return this.notify('turn/started', { turnId }).echo(prompt, turnId);
  }

  steer(text: string) {
    return this.request('turn/steer', { threadId: THREAD, input: input(text) });
  }

  echo(text: string, turnId = TURN) {
    return this.notify('item/completed', {
      turnId,
      item: { type: 'userMessage', clientId: null, content: input(text) },
    });
  }

  delta(ids: object = {}) {
    return this.notify('item/agentMessage/delta', { ...ids, itemId: 'm', delta: 'x' });
  }

  /** A whole message of the model's. */
  answer(phase: string | null = 'final_answer', ids: object = {}) {
    return this.notify('item/completed', { ...ids, item: { type: 'agentMessage', id: 'm', text: 'x', phase } });
  }

  error(message: string, willRetry: boolean, ids: object = {}) {
    return this.notify('error', { ...ids, error: { message, codexErrorInfo: 'other' }, willRetry });
  }

  complete(status = 'completed', turnId = TURN) {
    return this.notify('turn/completed', { turnId, turn: { id: turnId, status } });
  }

  /** Passes time, with the shim's timer running. */
  wait(seconds: number) {
    for (let left = seconds * 1000; left > 0; left -= 250) {
      this.clock.advance(Math.min(250, left));
      this.observer.tick();
    }
    return this;
  }

  exit(code = 0, spawned = true) {
    this.observer.note({ type: 'exit', spawned, code });
    this.observer.note({ type: 'closed' });
    return this;
  }

  stop() {
    this.observer.note({ type: 'stop' });
    return this.exit();
  }

  verdict(verdict: 'timeout' | 'error' | 'abort') {
    this.observer.note({ type: 'verdict', verdict });
    return this;
  }
}
