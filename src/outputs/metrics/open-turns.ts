import { silenceFactsOf } from '../../core/incidents/which-alert.js';
import type { OpenTurn } from '../../core/turns/source.js';
import { isWaiting, underlyingPhase, wallTimeOf } from '../../core/turns/turn.js';
import { METRICS, OLD_AFTER_MS } from './catalogue.js';
import type { Reading, Series } from './series.js';

/** Works out the gauges about open turns, as of this moment. */
export function showOpenTurns(series: Series, all: OpenTurn[], wall: number): void {
  // A journal that broke off days ago has an open turn too, until it is judged to have vanished.
  const open = all
    .filter(({ turn, alive }) => alive || wall - wallTimeOf(turn, turn.lastProgress) < OLD_AFTER_MS)
    .map(({ turn, source, now }) => ({ turn, group: source.groupId, ...silenceFactsOf(turn, now) }));
  const each = (valueOf: (turn: (typeof open)[number]) => number): Reading[] =>
    open.map((one) => [[one.group], valueOf(one)]);
  const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;

  series.show(
    METRICS.openTurns,
    each(() => 1),
  );
  series.show(
    METRICS.silence,
    open.map(({ turn, group, silenceSeconds }) => [[group, underlyingPhase(turn.wait)], rounded(silenceSeconds)]),
  );
  series.show(
    METRICS.unacknowledged,
    each(({ unacknowledgedSeconds }) => rounded(unacknowledgedSeconds)),
  );
  series.show(
    METRICS.pendingSteers,
    each(({ turn }) => turn.steers.filter(isWaiting).length),
  );
  series.show(
    METRICS.pendingSteerSilence,
    each(({ followUpAtRisk, silenceSeconds }) => (followUpAtRisk ? rounded(silenceSeconds) : 0)),
  );
}
