import { beforeCall } from '../../child.js';
import type { Rule, Scope } from '../rule.js';

const LONGEST_TURN_MS = 3600_000;
/** A timer of 600 s is restarted at most every 10 s, which keeps the journal short. */
const RESTARTS_PER_TIMER = 60;

interface Caught {
  timer: NodeJS.Timeout;
  ms: number;
}

/** Notes the timers that are made until the function that it returns is called. They are made as they would be. */
function catchTimers(): () => Caught[] {
  const original = globalThis.setTimeout;
  const caught: Caught[] = [];
  const catching = (callback: () => void, ms: number, ...rest: []): NodeJS.Timeout => {
    const timer = original(callback, ms, ...rest);
    caught.push({ timer, ms });
    return timer;
  };
  const stop = (): Caught[] => {
    if (globalThis.setTimeout === (catching as unknown)) globalThis.setTimeout = original;
    return caught;
  };
  globalThis.setTimeout = catching as typeof setTimeout;
  // In a NanoClaw that does not go straight on to start the turn, no other code's timer must be taken for it.
  queueMicrotask(() => (stop().length = 0));
  return stop;
}

/**
 * NanoClaw's fixed timer ends a busy turn just as it ends a dead one. This rule restarts it on progress, for up to an
 * hour. NanoClaw makes that timer between adding the turn's exit handler and starting the turn, and no other there.
 */
export function timerExtended({ machine, sight, server, act, note }: Scope): Rule {
  let stopCatching: (() => Caught[]) | undefined;
  let turn: (Caught & { beganAt: number; restartedAt: number; outlives?: NodeJS.Timeout }) | undefined;
  let on = true;
  let reconnectedAt = -1;
  const forget = (): void => {
    clearTimeout(turn?.outlives);
    turn = undefined;
  };
  beforeCall(server.exitHandlers, 'push', () => {
    stopCatching?.();
    if (on) stopCatching = catchTimers();
  });

  return {
    moved(event) {
      if (event === 'begin' || event === 'end' || event === 'stop') forget();
      if (event === 'interrupt') reconnectedAt = performance.now();
      if (event !== 'begin') return;
      const [caught, another] = stopCatching?.() ?? [];
      if (!caught || another || !(caught.ms > 0)) throw new TypeError("NanoClaw's timer was not found");
      const now = performance.now();
      turn = { ...caught, beganAt: now, restartedAt: now };
      machine.deadline = now + caught.ms;
    },

    fact({ type }) {
      if (!turn || !machine.ids) return;
      const progressed = sight.progressAt >= turn.restartedAt + turn.ms / RESTARTS_PER_TIMER;
      // The model may think for minutes, and must not have less time for it because of a reconnect.
      const cameBack = type === 'acknowledged' && reconnectedAt > sight.progressAt;
      if (!progressed && !cameBack) return;
      const now = performance.now();
      // A restart would also set off a timer that has already fired.
      if (now >= machine.deadline! || now + turn.ms > turn.beganAt + LONGEST_TURN_MS) return;
      turn.timer.refresh();
      turn.restartedAt = now;
      machine.deadline = now + turn.ms;
      turn.outlives ??= setTimeout(() => act(), turn.beganAt + turn.ms - now).unref();
      note({ type: 'deadline', ...machine.ids, inMs: Math.round(turn.ms) });
    },

    off() {
      on = false;
      forget();
    },
  };
}
