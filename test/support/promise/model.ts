import type { Entry } from '../stored-history.js';
import type { Fault, Schedule, Step } from './schedule.js';

export const CHILD_PROMPT = 'MARK_CHILD';

export interface Plan {
  /** Until the first frame. */
  ackMs: number;
  thinkMs: number;
  next: { status: number } | 'drop' | { answer: string } | { does: 'command' | 'spawn' | 'wait'; call: string };
}

export function messagesIn(history: Entry[]): number[] {
  const texts = history.flatMap((entry) => ('user' in entry ? entry.user : []));
  return [...texts.join().matchAll(/MARK_MESSAGE_(\d+)/g)].map((match) => Number(match[1]));
}

/** It names each message that the model has seen, and those that it answers for the first time. */
export function readAnswer(answer: string) {
  const [seen = [], fresh = []] = [...answer.matchAll(/\[[\d,]*\]/g)].map((list): number[] => JSON.parse(list[0]));
  return { seen, fresh };
}

/** A model that goes by the history, as a real one does: it repeats a call only if the history has lost it. */
export class Model {
  /** The times for which a request on the main thread was acknowledged and still thought about. */
  readonly thinking: { from: number; to: number }[] = [];
  readonly firstRequest: Promise<void>;
  private began: number | undefined;
  private begin!: () => void;
  private readonly attempts = new Map<Step, number>();

  constructor(
    private readonly schedule: Schedule,
    private readonly msPerSecond: number,
  ) {
    this.firstRequest = new Promise((resolve) => (this.begin = resolve));
  }

  /** Undefined if no frame ever comes. */
  plan(history: Entry[]): Plan | undefined {
    const { schedule, msPerSecond } = this;
    const now = performance.now();
    this.began ??= now;
    this.begin();
    const step = this.stepFor(history);
    const fault = now < this.began + schedule.outageUntil * msPerSecond ? 'dead' : this.faultFor(step);
    // A new request on the main thread takes the place of the one before.
    const before = step === schedule.child ? undefined : this.thinking.at(-1);
    if (before) before.to = Math.min(before.to, now);
    if (fault === 'dead') return undefined;
    if (fault === 'drop') return { ackMs: 0, thinkMs: 0, next: 'drop' };
    if (fault && 'status' in fault) return { ackMs: fault.after * msPerSecond, thinkMs: 0, next: fault };
    const [ackMs, thinkMs] = [(fault?.ackAfter ?? 0) * msPerSecond, step.thinks * msPerSecond];
    if (step !== schedule.child) this.thinking.push({ from: now + ackMs, to: now + ackMs + thinkMs });
    if (step.does !== 'answer') return { ackMs, thinkMs, next: { does: step.does, call: this.callOf(step) } };
    const fresh = messagesIn(history.slice(history.findLastIndex((entry) => 'answer' in entry) + 1));
    const answer =
      step === schedule.child ? 'MARK_FROM_CHILD' : `seen [${messagesIn(history).join()}] new [${fresh.join()}]`;
    return { ackMs, thinkMs, next: { answer } };
  }

  private stepFor(history: Entry[]): Step {
    const { steps, child, later } = this.schedule;
    if (history.some((entry) => 'user' in entry && entry.user === CHILD_PROMPT)) return child;
    if (!messagesIn(history).includes(1) || history.some((entry) => 'answer' in entry)) return later;
    return steps.find((step) => !history.some((entry) => 'call' in entry && entry.call === this.callOf(step)))!;
  }

  private faultFor(step: Step): Fault | undefined {
    const attempt = this.attempts.get(step) ?? 0;
    this.attempts.set(step, attempt + 1);
    return step.faults[attempt] ?? step.always;
  }

  private callOf(step: Step) {
    return `call_${this.schedule.steps.indexOf(step)}`;
  }
}
