import { DAY_MS, HOUR_MS } from '../../time-units.js';
import { grouped } from '../explain/numbers.js';
import { duration, plural } from '../explain/wording.js';
import type { Figures } from './figures.js';
import type { Part } from './measures.js';
import type { Period } from './period.js';
import type { Breakdown, Totals } from './report.js';

// The report's words and numbers, the same in the terminal and on the page.

export const NOTHING = '–';

export const PART_NAMES: Record<Part, string> = {
  turn: 'Whole turn',
  startup: 'Start-up',
  acknowledgement: 'Acknowledgement',
  model: 'Model',
  tools: 'Tools',
  hooks: 'Hooks',
  retries: 'Retries',
};

export const BREAKDOWN_NAMES: Record<Breakdown, string> = {
  day: 'Day (UTC)',
  group: 'Group',
  cause: 'Cause',
  model: 'Model',
  version: 'Codex version',
  transport: 'Transport',
  task: 'Task',
};

/** Never rounded to all or to none, unless it is so. */
export function share(fraction: number | null): string {
  if (fraction === null) return NOTHING;
  if (fraction === 0 || fraction === 1) return `${fraction * 100}%`;
  return `${Math.min(99.9, Math.max(0.1, fraction * 100)).toFixed(1)}%`;
}

export function length(seconds: number | null): string {
  if (seconds === null) return NOTHING;
  if (seconds < 900) return duration(seconds);
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function dollars({ estimatedCostUsd: cost, unpricedModels }: Figures): string {
  if (cost === null) return unpricedModels.length > 0 ? 'no price' : NOTHING;
  const amount = cost < 0.005 ? 'under $0.01' : `$${cost < 100 ? cost.toFixed(2) : grouped(Math.round(cost))}`;
  return unpricedModels.length > 0 ? `${amount} + unpriced` : amount;
}

export function periodLength({ since, until }: Period): string {
  const ms = until - since;
  return ms % DAY_MS === 0 && ms > DAY_MS ? plural(ms / DAY_MS, 'day') : plural(ms / HOUR_MS, 'hour');
}

/** The lines that set a period beside the one before. */
export const HEADLINES = {
  Turns: ({ turns }) => grouped(turns),
  Answered: ({ answeredShare }) => share(answeredShare),
  Failures: ({ failures }) => grouped(failures),
  'Messages lost': ({ lostMessages }) => grouped(lostMessages),
  'Messages left unanswered': ({ unansweredMessages }) => grouped(unansweredMessages),
  Incidents: ({ incidents }) => grouped(incidents.count),
  'Median incident': ({ incidents }) => length(incidents.medianSeconds),
  'Longest incident': ({ incidents }) => length(incidents.longestSeconds),
  'Turns rescued': ({ rescuedTurns }) => grouped(rescuedTurns),
  'Input tokens': ({ tokens }) => grouped(tokens.input),
  'Of those, cached': ({ tokens }) => grouped(tokens.cached),
  'Output tokens': ({ tokens }) => grouped(tokens.output),
  'Estimated cost': dollars,
} satisfies Record<string, (totals: Totals) => string>;

/** The columns of a breakdown. */
export const COLUMNS = {
  Turns: ({ turns }) => grouped(turns),
  Failures: ({ failures }) => grouped(failures),
  Answered: ({ answeredShare }) => share(answeredShare),
  Lost: ({ lostMessages }) => grouped(lostMessages),
  Median: ({ time }) => length(time.turn.medianSeconds),
  '95th': ({ time }) => length(time.turn.p95Seconds),
  'Est. cost': dollars,
} satisfies Record<string, (figures: Figures) => string>;

export const COST_NOTE = 'Cost is an estimate at list prices for the API. A ChatGPT plan is billed otherwise.';
