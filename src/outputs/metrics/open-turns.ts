import { silenceFactsOf } from '../../core/incidents/which-alert.js';
import { currentStall } from '../../core/turns/silence.js';
import type { OpenTurn } from '../../core/turns/source.js';
import { isWaiting, underlyingPhase, wallTimeOf } from '../../core/turns/turn.js';
import { METRICS } from './catalogue.js';
import type { Reading, Series } from './series.js';

const RESTART_WITHIN_MS = 300_000;

/**
 * A turn whose journal has gone quiet may be long dead, and must page nobody. But just after a restart no journal
 * has been heard yet, so a stall that was going on moments ago stays, or its alert would resolve and fire again.
 */
function mayAlert({ turn, now, alive }: OpenTurn, wall: number): boolean {
  return alive || (currentStall(turn) !== undefined && wall - wallTimeOf(turn, now) < RESTART_WITHIN_MS);
}

/** Works out the gauges about open turns, as of this moment. */
export function showOpenTurns(series: Series, open: OpenTurn[], wall: number): void {
  series.show(
    METRICS.openTurns,
    open.map(({ source }) => [[source.groupId], 1]),
  );
  series.show(
    METRICS.pendingSteers,
    open.map(({ turn, source }) => [[source.groupId], turn.steers.filter(isWaiting).length]),
  );

  const [silence, unacknowledged, followUp]: [Reading[], Reading[], Reading[]] = [[], [], []];
  const rounded = (seconds: number): number => Math.round(seconds * 1000) / 1000;
  for (const { turn, source, now } of open.filter((one) => mayAlert(one, wall))) {
    const { silenceSeconds, unacknowledgedSeconds, followUpAtRisk } = silenceFactsOf(turn, now);
    silence.push([[source.groupId, underlyingPhase(turn.wait)], rounded(silenceSeconds)]);
    unacknowledged.push([[source.groupId], rounded(unacknowledgedSeconds)]);
    if (followUpAtRisk) followUp.push([[source.groupId], rounded(silenceSeconds)]);
  }
  series.show(METRICS.silence, silence);
  series.show(METRICS.unacknowledged, unacknowledged);
  series.show(METRICS.pendingSteerSilence, followUp);
}
