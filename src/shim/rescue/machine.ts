import type { TurnParams } from './nanoclaw.js';

/**
 * Where NanoClaw's turn stands. An event that its state does not list changes nothing.
 *
 *     idle ──begin──▶ running ──interrupt──▶ interrupting ──interrupted──▶ restarting ──restarted──▶ running
 *
 * `end` is Codex's last word on the turn, and `stop` is NanoClaw's on the whole query.
 */
const TRANSITIONS = {
  idle: { begin: 'running', stop: 'stopped' },
  running: { begin: 'running', interrupt: 'interrupting', end: 'idle', stop: 'stopped' },
  interrupting: { interrupted: 'restarting', end: 'idle', stop: 'stopped' },
  restarting: { restarted: 'running', end: 'idle', stop: 'stopped' },
  stopped: {},
} as const;

export type State = keyof typeof TRANSITIONS;
export type Event = 'begin' | 'interrupt' | 'interrupted' | 'restarted' | 'end' | 'stop';

export class Machine {
  state: State = 'idle';
  /** The conversation's thread. Any other is a sub-agent's. */
  thread: string | undefined;
  /** Codex's id for the turn. A reconnect changes it. */
  turn: string | undefined;
  /** What NanoClaw began the turn with. */
  params: TurnParams | undefined;
  /** When NanoClaw's timer will end the turn, if that is known. */
  deadline: number | undefined;

  constructor(private readonly moved: (event: Event) => void) {}

  /** Returns whether the event applied. */
  move(event: Event): boolean {
    const next = (TRANSITIONS[this.state] as Partial<Record<Event, State>>)[event];
    if (!next) return false;
    this.state = next;
    this.moved(event);
    return true;
  }

  get reconnecting(): boolean {
    return this.state === 'interrupting' || this.state === 'restarting';
  }

  /** The turn's ids, as a fact has them. */
  get ids(): { thread: string; turn: string } | undefined {
    return this.thread && this.turn ? { thread: this.thread, turn: this.turn } : undefined;
  }
}
