// Seeded schedules for rescue's promise. All times are seconds on the real timers, and a run may scale them.

export const ACK_TIMEOUT = 60;
export const IDLE_TIMEOUT = 300;
export const TURN_TIMEOUT = 600;

/** What one request meets: no frame ever, a stream that breaks off, an HTTP status, or a late acknowledgement. */
export type Fault = 'dead' | 'drop' | { status: number; after: number } | { ackAfter: number };

/** One response that the model owes the prompt. */
export interface Step {
  does: 'command' | 'spawn' | 'wait' | 'answer';
  /** One for each request, until they are used up. */
  faults: Fault[];
  /** What every later request meets. */
  always?: Fault;
  thinks: number;
}

/** `kill` is the container's, and `crash` Codex's alone. Times count from the first request to the model. */
export interface Happening {
  at: number;
  kind: 'follow_up' | 'abort' | 'kill' | 'crash';
}

export interface Schedule {
  seed: number;
  steps: Step[];
  child: Step;
  /** For the requests that come after the prompt's answer. */
  later: Step;
  /** No request is acknowledged until then. */
  outageUntil: number;
  happenings: Happening[];
  /** For a scripted Codex. */
  version: string;
}

/** Mulberry32. */
function generator(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** `edge` is how many seconds an interrupt and a restart take, so that what is aimed at them falls inside. */
export function scheduleOf(seed: number, edge: number): Schedule {
  const random = generator(seed);
  const pick = <T>(...choices: T[]) => choices[Math.floor(random() * choices.length)]!;
  const chance = (share: number) => random() < share;
  const some = <T>(most: number, make: () => T) => Array.from({ length: Math.floor(random() * (most + 1)) }, make);
  const atTheReconnect = () => ACK_TIMEOUT + (random() * 1.25 - 0.25) * edge;
  const passing = () => pick<Fault>('dead', 'dead', 'drop', { status: 503, after: 0 });
  const step = (does: Step['does']): Step => ({
    does,
    faults: chance(0.4) ? some(2, passing) : [],
    thinks: pick(0, 0, 0, 20, 100, 240),
  });

  const work = chance(0.2) ? (['spawn', pick('wait', 'command')] as const) : some(3, () => 'command' as const);
  const steps = [...work, 'answer' as const].map(step);
  const [first, any] = [steps[0]!, pick(...steps)];
  const aimed = chance(0.45);
  let outageUntil = 0;
  if (aimed) first.faults = pick<Fault[]>(['dead'], ['dead', 'dead'], [{ ackAfter: atTheReconnect() - edge / 4 }]);
  else if (chance(0.2)) outageUntil = pick(30, 150, 290, 450, 700);
  // These never pass, so that both runs meet them, however many requests each makes.
  else if (chance(0.3))
    any.always = pick<Fault>(
      'dead',
      { status: 401, after: 0 },
      { status: 429, after: 50 },
      { ackAfter: pick(70, 250) },
    );
  else if (chance(0.25)) first.faults = [{ status: pick(400, 429), after: 50 }];

  const when = () => (aimed && chance(0.6) ? atTheReconnect() : pick(45, random() * 100, random() * 700));
  const happenings: Happening[] = some(3, () => ({ at: when(), kind: 'follow_up' }));
  // Never in the same tick as a push. A kill there, before rescue has marked the follow-up, loses it as without rescue.
  if (chance(0.35)) happenings.push({ at: when() + edge / 16, kind: pick('abort', 'kill', 'crash') });
  return {
    seed,
    steps,
    child: { ...step('answer'), always: chance(0.2) ? { status: 400, after: 10 } : undefined },
    later: { does: 'answer', faults: some(1, passing), thinks: 0 },
    outageUntil,
    happenings: happenings.sort((a, b) => a.at - b.at),
    version: pick('0.138.0', '0.155.1', '0.169.0'),
  };
}
