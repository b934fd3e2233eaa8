import type { Turn } from '../turns/turn.js';
import { activityOf, deliveriesOf, type NamedDelivery } from './deliveries.js';
import { sendAgainOf, type SendAgain } from './entry.js';
import { standingOf } from './standing.js';

/**
 * What to send again for each of one journal's turns, by the ledger's rules but with no store and no queue. It is
 * for `replay` and the drills. Nothing leaves the list by age.
 */
export function sendAgainAmong(turns: Turn[]): Map<Turn, SendAgain[]> {
  const activity = turns.flatMap((turn) => activityOf(turn) ?? []);
  const byMessage = new Map<string, NamedDelivery[]>();
  for (const delivery of turns.flatMap((turn) => deliveriesOf(turn, 0, false)))
    byMessage.set(delivery.id, [...(byMessage.get(delivery.id) ?? []), delivery]);
  const owed = [...byMessage.values()]
    .flatMap((deliveries) => standingOf({ deliveries, activity }, -Infinity) ?? [])
    .map(({ delivery, sentAt, reason }) => ({ serial: delivery!.serial, message: delivery!.message, sentAt, reason }))
    .sort((a, b) => a.sentAt - b.sentAt);
  return new Map(turns.map((turn) => [turn, sendAgainOf(owed.filter(({ serial }) => serial === turn.serial))]));
}
