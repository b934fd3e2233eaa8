import { endOf, type Attempt, type Fault, type Turn } from '../../core/turns/turn.js';
import { HTTP_STATUS } from './attributes.js';
import { genAi, usage, type Draft } from './draft.js';

function attemptDraft(turn: Turn, attempt: Attempt, key: string): Draft {
  const fault = turn.faults[attempt.fault ?? -1];
  const unfinished = attempt.end === undefined ? endOf(turn)?.cause : undefined;
  const { start, acknowledged } = attempt;
  const attributes = {
    'turnwatch.transport': attempt.transport,
    'turnwatch.request.acknowledged': acknowledged === undefined ? undefined : acknowledged !== null,
    'turnwatch.request.time_to_ack_seconds':
      typeof acknowledged === 'number' ? Math.round(Math.max(0, acknowledged - start)) / 1000 : undefined,
    [HTTP_STATUS]: fault?.status,
  };
  const error = fault?.cause ?? unfinished;
  return {
    role: 'attempt',
    name: 'codex.attempt',
    key,
    start,
    end: attempt.end,
    error,
    attributes,
    note: [fault?.cause, acknowledged === null && 'unacknowledged'],
  };
}

/** A retry runs from the failure until the repeated attempt ends. */
function retryDraft(fault: Fault, number: number, repeat: Pick<Draft, 'end' | 'error' | 'attributes'>): Draft {
  const attributes = {
    ...repeat.attributes,
    'turnwatch.retry.number': number,
    'turnwatch.retry.cause': fault.cause,
    'turnwatch.retry.hidden': !fault.reported,
    'turnwatch.retry.fallback': fault.fallback || undefined,
  };
  const note = [fault.reported ? 'reported' : 'hidden', fault.cause, fault.fallback && 'falls back to HTTP'];
  return {
    role: 'retry',
    name: 'codex.retry',
    key: `retry ${number}`,
    start: fault.at,
    end: repeat.end,
    error: repeat.error,
    attributes,
    note,
  };
}

/** Groups attempts into model calls: a call goes on for as long as its attempts fail and are repeated. */
export function modelCalls(turn: Turn): Draft[] {
  const numbers = new Map(turn.faults.filter((fault) => fault.retried).map((fault, index) => [fault, index + 1]));
  const retry = (fault: Fault, repeat: Parameters<typeof retryDraft>[2]): Draft => {
    const draft = retryDraft(fault, numbers.get(fault)!, repeat);
    numbers.delete(fault);
    return draft;
  };
  const calls: Draft[] = [];
  let repeating: Fault | undefined;
  for (const [index, attempt] of turn.attempts.entries()) {
    const step = attemptDraft(turn, attempt, `attempt ${index}`);
    if (!repeating) {
      const name = turn.model ? `chat ${turn.model}` : 'chat';
      calls.push({ role: 'chat', name, key: `chat ${index}`, start: attempt.start, children: [] });
    }
    const call = calls.at(-1)!;
    call.children!.push(repeating ? retry(repeating, step) : step);
    Object.assign(call, {
      end: step.end,
      error: step.error,
      attributes: { ...genAi(turn, 'chat'), ...usage(attempt.tokens) },
    });
    const fault = turn.faults[attempt.fault ?? -1];
    repeating = fault && numbers.has(fault) ? fault : undefined;
  }
  if (repeating) {
    calls.at(-1)!.children!.push(retry(repeating, {}));
    delete calls.at(-1)!.end;
  }
  // Without the log there are no attempts, and a retry lasts until the next failure.
  const unlogged = turn.faults.flatMap((fault, index) =>
    numbers.has(fault) ? retry(fault, { end: turn.faults[index + 1]?.at }) : [],
  );
  return [...calls, ...unlogged];
}
