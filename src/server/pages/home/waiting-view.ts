import type { Clock } from '../../../clock.js';
import { STATES, type Entry, type Quote, type Quoter, type State } from '../../../core/messages/entry.js';
import type { Waiting } from '../../../store/messages/waiting.js';

const MAX_LISTED = 50;
const KEEP_QUOTES_MS = 60_000;

export interface WaitingView {
  /** Oldest first, but those that nobody has picked up come before the rest, which can be a week old. */
  entries: (Entry & { quote?: Quote | null })[];
  byState: { state: State; count: number }[];
  total: number;
  now: number;
}

/** An open tab asks once a second, and quotes come from a live bot's database. So the same list is read once a minute. */
function reusing(quote: Quoter, clock: Clock): Quoter {
  let last: { key: string; at: number; quotes: ReturnType<Quoter> } | undefined;
  return (addresses) => {
    const key = JSON.stringify(addresses.map(({ chat, message }) => [chat, message]));
    if (last?.key !== key || clock.monotonic() - last.at > KEEP_QUOTES_MS)
      last = { key, at: clock.monotonic(), quotes: quote(addresses) };
    return last.quotes;
  };
}

export function waitingViewer(waiting: Waiting, quoter: Quoter | undefined, clock: Clock): () => Promise<WaitingView> {
  const quote = quoter && reusing(quoter, clock);
  return async () => {
    const queued = waiting.list({ reason: 'not_picked_up', limit: MAX_LISTED });
    const rest = waiting.list({ limit: MAX_LISTED }).filter(({ reason }) => reason !== 'not_picked_up');
    const entries = [...queued, ...rest].slice(0, MAX_LISTED);
    const counts = waiting.counts();
    const sum = (rows: typeof counts): number => rows.reduce((total, { count }) => total + count, 0);
    const quotes = await quote?.(entries);
    return {
      entries: entries.map((entry, index) => ({ ...entry, quote: quotes?.[index] })),
      byState: STATES.map((state) => ({ state, count: sum(counts.filter((row) => row.state === state)) })),
      total: sum(counts),
      now: clock.wall(),
    };
  };
}
