import type { Cause } from '../../journal/format.js';
import { grouped } from '../explain/numbers.js';
import { CAUSE_WORDS, listed, plural } from '../explain/wording.js';
import type { Figures } from './figures.js';
import type { Overview, Row } from './report.js';
import { compare, type Rate } from './significance.js';
import { dollars, length, periodLength, share } from './words.js';

// The few plain sentences with which a report opens.

const unanswered = ({ asked, answered }: Figures): Rate => ({ misses: asked - answered, of: asked });

function reliability(overview: Overview): string[] {
  const { total, previous } = overview;
  const before = `${share(previous.answeredShare)} in the ${periodLength(overview)} before`;
  const verdict = {
    higher: `That is worse than the ${before}.`,
    lower: `That is better than the ${before}.`,
    alike: `That is no clear change from the ${before}.`,
    too_few:
      previous.turns === 0 ? 'There is no earlier period to compare with.' : 'That is too few turns to tell a trend.',
  }[compare(unanswered(total), unanswered(previous))];
  if (total.asked === 0) return [`${plural(total.turns, 'turn')} ran, and none owed an answer.`];
  return [
    `${grouped(total.answered)} of ${plural(total.asked, 'turn')} that owed an answer gave one (${share(total.answeredShare)}).`,
    verdict,
  ];
}

function harm({ total: { lostMessages, incidents, rescuedTurns } }: Overview): string[] {
  const lost =
    lostMessages === 0 ? 'No message was lost' : `${plural(lostMessages, 'message was', 'messages were')} lost`;
  const lasted = incidents.count === 1 ? 'which lasted' : 'the longest of which lasted';
  const trouble =
    incidents.count === 0
      ? 'there was no incident'
      : `there ${incidents.count === 1 ? 'was' : 'were'} ${plural(incidents.count, 'incident')}, ${lasted} ${length(incidents.longestSeconds)}`;
  const rescued =
    rescuedTurns > 0 ? [`Rescue stepped into ${plural(rescuedTurns, 'turn')} that went on to answer.`] : [];
  return [`${lost}, and ${trouble}.`, ...rescued];
}

function worst({ total, rows: { cause, group, task } }: Overview): string[] {
  const of = ({ failures }: Row): string => `${grouped(failures)} of ${plural(total.failures, 'failure')}`;
  const [[topCause], [topGroup], [topTask]] = [cause, group, task];
  if (!topCause || total.failures === 0) return [];
  return [
    `The commonest cause was ${topCause.key} (${of(topCause)}): ${CAUSE_WORDS[topCause.key as Cause].what}.`,
    group.length > 1 && topGroup ? `The group with the most was ${topGroup.key} (${of(topGroup)}).` : [],
    topTask?.failures
      ? `The task ${topTask.key} failed in ${grouped(topTask.failures)} of ${plural(topTask.turns, 'run')}.`
      : [],
  ].flat();
}

/** Compares the two most used, if the difference is more than chance. */
function difference(rows: Row[], name: (key: string) => string): string[] {
  const [first, second] = rows.filter(({ key }) => key !== null).toSorted((a, b) => b.asked - a.asked);
  const verdict = first && second && compare(unanswered(first), unanswered(second));
  if (verdict !== 'higher' && verdict !== 'lower') return [];
  const [better, worse] = verdict === 'lower' ? [first!, second!] : [second!, first!];
  return [
    `More turns were answered ${name(better.key!)} (${share(better.answeredShare)}) than ${name(worse.key!)} (${share(worse.answeredShare)}).`,
  ];
}

function cost({ total }: Overview): string[] {
  const { estimatedCostUsd, unpricedModels } = total;
  const unpriced = listed(unpricedModels);
  if (estimatedCostUsd === null)
    return unpriced ? [`No price is known for ${unpriced}, so there is no estimate of cost.`] : [];
  const rest = unpriced ? `, without ${unpriced}, for which no price is known` : '';
  return [`The estimated cost at list prices is ${dollars({ ...total, unpricedModels: [] })}${rest}.`];
}

export function summaryOf(overview: Overview): string[] {
  const { total, previous, rows } = overview;
  if (total.turns === 0)
    return [
      previous.turns > 0
        ? `No turn ran, against ${grouped(previous.turns)} in the period before.`
        : 'No turn ran in this period.',
    ];
  return [
    ...reliability(overview),
    ...harm(overview),
    ...worst(overview),
    ...difference(rows.version, (version) => `on Codex ${version}`),
    ...difference(rows.model, (model) => `by ${model}`),
    ...difference(rows.transport, (transport) => `over ${transport === 'http' ? 'HTTP' : 'WebSocket'}`),
    ...cost(overview),
  ];
}
