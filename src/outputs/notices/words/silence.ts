import { requestWords, stepForOpenTurn, waitingFor } from '../../../core/explain/waits.js';
import { plural } from '../../../core/explain/wording.js';
import { alertNamed } from '../../../core/incidents/alerts.js';
import { failuresIn, type TurnBrief } from '../../../core/incidents/incident.js';
import { advisesRestart, restartCommand, spanWords, timeWords } from './phone.js';
import { who, type Scene, type Wording } from './scene.js';

function waitWords({ phase, wait, hook }: TurnBrief): string {
  return waitingFor({ phase, subagentPhase: phase === wait ? null : wait, hook });
}

/** The command, after what it can cost. */
function restartLines({ groupId, followUpsAtRisk, requeues, worked }: TurnBrief): string[] {
  const costs = [
    followUpsAtRisk > 0 && !requeues && `lose ${plural(followUpsAtRisk, 'follow-up')}`,
    worked && 'repeat what the agent has already done in this turn',
  ].filter(Boolean);
  return [costs.length > 0 ? `A restart can ${costs.join(', and ')}.` : '', restartCommand(groupId)];
}

/** The turn as it stands now, if it is still in the silence that the news is about. */
export function stillSilent({ news, silent }: Scene): TurnBrief | undefined {
  return silent.find(({ key }) => key === news.turn?.key);
}

export function silenceWording(scene: Scene): Wording {
  const { news, silent, count, incident, settings, now } = scene;
  const current = stillSilent(scene);
  const turn = current ?? news.turn!;
  // A drill has a shorter threshold of its own.
  const silentAfterSeconds = Math.min(settings.silentAfterSeconds, Math.max(1, Math.floor(turn.silenceSeconds)));
  const groups = count > 1 && current ? silent : [turn];
  const overtaken = news.kind === 'unacknowledged' && turn.acknowledged === true;
  const title = overtaken
    ? `${who(scene, groups)}: OpenAI was slow to acknowledge a request`
    : alertNamed(news.alert!).summary(who(scene, groups), { ...settings, silentAfterSeconds });
  const silence = `${spanWords(turn.silenceSeconds)}, ${waitWords(turn)}`;
  if (!current) return { title, body: [`It was silent for ${silence}, until ${timeWords(turn.time, now)}.`] };

  const step = stepForOpenTurn({ ...turn, subagentPhase: turn.wait });
  const timer = `${turn.nanoclaw ? 'NanoClaw' : 'The client'}'s timer ends the turn in`;
  const [others, failures] = [silent.length - 1, failuresIn(incident)];
  return {
    title,
    body: [
      news.kind === 'unacknowledged' && !overtaken
        ? 'The connection is most likely dead.'
        : requestWords(turn, spanWords),
      step,
      ...(advisesRestart(turn, step) ? restartLines(turn) : []),
      `Silent for ${silence}.${turn.secondsLeft === null ? '' : ` ${timer} ${spanWords(turn.secondsLeft)}.`}`,
      others > 0 && `${plural(others, 'other turn is', 'other turns are')} silent too.`,
      failures > 0 && `${plural(failures, 'turn has', 'turns have')} failed since ${timeWords(incident.beganAt, now)}.`,
    ],
  };
}
