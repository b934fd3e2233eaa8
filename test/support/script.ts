import type { RunEvent } from '../../src/core/turns/events.js';
import { applyClockFact, applyFact, type ClockFact } from '../../src/core/turns/fold.js';
import { recordOf } from '../../src/core/turns/record.js';
import { startRun } from '../../src/core/turns/run.js';
import type { Fact, FactOf, Observation } from '../../src/journal/facts.js';
import { NOON } from './clock.js';

export const TOKENS = { input: 100, output: 10, cached: 5, reasoning: 2 };
type Given<T extends Fact['type']> = Partial<Omit<FactOf<T>, 'type'>>;

/** Feeds the fold one fact at a time, with no shim before it. Facts are about thread T and turn A unless they say otherwise. */
export class Script {
  readonly run;
  readonly events: RunEvent[] = [];
  private n = 0;
  private mono = 0;

  constructor({ version = 2, frames = true, shim = 'nanoclaw' as FactOf<'journal'>['shim'] } = {}) {
    const header = { version, run: 'run', shim, turnTimeoutMs: 600_000, n: 0, wall: NOON, mono: 0 };
    this.run = startRun({ type: 'journal', ...header }, 'family', 300_000);
    this.add('log');
    if (frames) this.add('frames');
  }

  get turns() {
    return [...this.run.changed].filter(({ life }) => life.stage !== 'discarded');
  }

  get records() {
    this.add('heartbeat');
    return this.turns.map((turn) => recordOf(turn, this.mono));
  }

  get record() {
    return this.records[0]!;
  }

  get types() {
    return this.events.map(({ type }) => type);
  }

  eventsOf<T extends RunEvent['type']>(wanted: T) {
    return this.events.filter((event): event is Extract<RunEvent, { type: T }> => event.type === wanted);
  }

  add<T extends Fact['type']>(type: T, fields: Given<T> = {}) {
    const observation = { type, thread: 'T', turn: 'A', ...fields } as Observation;
    const fact = { ...observation, n: ++this.n, wall: NOON + this.mono, mono: this.mono };
    this.events.push(...applyFact(this.run, fact)!);
    return this;
  }

  clock(type: ClockFact['type']) {
    this.events.push(...applyClockFact(this.run, { type }));
    return this;
  }

  /** Leaves a gap in the journal. */
  skip() {
    this.n++;
    return this;
  }

  /** Passes time, with a heartbeat every 5 s, or whatever `each` adds. */
  wait(seconds: number, each: (script: this) => unknown = () => this.add('heartbeat')) {
    const end = this.mono + seconds * 1000;
    while (this.mono + 5000 <= end) {
      this.mono += 5000;
      each(this);
    }
    this.mono = end;
    return this;
  }

  /** A turn that Codex has accepted and not yet echoed. */
  ask(input = 1, turn = 'A', fields: Given<'input'> = {}) {
    this.add('input', { input, via: 'start', model: 'gpt-5.5', ...fields });
    return this.add('input_accepted', { input, turn }).add('turn_started', { turn });
  }

  /** A turn with its first request in flight. */
  start(input = 1, turn = 'A') {
    return this.ask(input, turn).add('echo', { input, turn }).request();
  }

  request(thread = 'T') {
    return this.add('request', { thread, transport: 'websocket', sent: this.mono });
  }

  respond(thread = 'T') {
    return this.add('acknowledged', { thread }).add('response', { thread, tokens: TOKENS });
  }

  fail(cause: FactOf<'request_failed'>['cause'] = 'idle_timeout', thread = 'T') {
    return this.add('request_failed', { thread, cause });
  }

  output(ids: Given<'progress'> = {}) {
    return this.add('progress', { first: this.mono, last: this.mono, model: this.mono, ...ids });
  }

  toolOutput(ids: Given<'progress'> = {}) {
    return this.add('progress', { first: this.mono, last: this.mono, ...ids });
  }

  say(phase?: FactOf<'message'>['phase']) {
    return this.output().add('message', { phase });
  }

  command(item = 'c1') {
    return this.output().add('item_started', { item, kind: 'command', name: 'commandExecution' });
  }

  /** An accepted steer that carries follow-up and message number `input`. */
  steer(input = 2) {
    this.add('follow_up', { followUp: input, messages: [input] });
    return this.add('input', { input, via: 'steer', followUp: input }).add('input_accepted', { input });
  }

  /** The turn spawns the sub-agent S, with the turn SA, and waits for it. */
  awaitSubagent() {
    this.respond().add('subagent', { child: 'S' }).add('turn_started', { thread: 'S', turn: 'SA' });
    this.add('item_started', { item: 'w', kind: 'subagent', name: 'wait', waitsFor: ['S'] });
    return this.add('echo', { thread: 'S', turn: 'SA' }).request('S');
  }

  complete(result: FactOf<'turn_completed'>['result'] = 'completed', fields: Given<'turn_completed'> = {}) {
    return this.add('turn_completed', { result, cause: 'other', ...fields });
  }

  stop() {
    return this.add('stop').add('exit', { spawned: true, code: 0 }).add('closed');
  }

  timeOut() {
    return this.add('verdict', { verdict: 'timeout' }).stop();
  }
}
