import { keepsFollowUpWaiting, rescueIsTrying, silenceOf, unacknowledgedFor } from '../../core/turns/silence.js';
import type { OpenTurn } from '../../core/turns/source.js';
import { isWaiting, underlyingPhase, wallTimeOf } from '../../core/turns/turn.js';
import { METRICS, OLD_AFTER_MS } from './catalogue.js';
import type { Reading, Series } from './series.js';

/** Works out the gauges about open turns, as of this moment. */
export function showOpenTurns(series: Series, all: OpenTurn[], wall: number): void {
  // A journal that broke off days ago has an open turn too, until it is judged to have vanished.
  const open = all.filter(({ turn, alive }) => alive || wall - wallTimeOf(turn, turn.lastProgress) < OLD_AFTER_MS);
  const each = (valueOf: (turn: OpenTurn) => number): Reading[] =>
    open.map((one) => [[one.source.groupId], valueOf(one)]);
  const seconds = (ms: number): number => Math.round(ms) / 1000;
  const silence = ({ turn, now }: OpenTurn): number => seconds(silenceOf(turn, now));

  series.show(
    METRICS.openTurns,
    each(() => 1),
  );
  series.show(
    METRICS.silence,
    open.map((one) => [[one.source.groupId, underlyingPhase(one.turn.wait)], silence(one)]),
  );
  series.show(
    METRICS.unacknowledged,
    each(({ turn, now }) => (rescueIsTrying(turn) ? 0 : seconds(unacknowledgedFor(turn, now)))),
  );
  series.show(
    METRICS.pendingSteers,
    each(({ turn }) => turn.steers.filter(isWaiting).length),
  );
  series.show(
    METRICS.pendingSteerSilence,
    each((one) => (keepsFollowUpWaiting(one.turn) ? silence(one) : 0)),
  );
}
