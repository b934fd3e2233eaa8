import { plural, sentence } from '../../../core/explain/wording.js';
import { alertNamed, ALERTS } from '../../../core/incidents/alerts.js';
import { failuresIn, hasAnswered, type TurnBrief, type IncidentKind } from '../../../core/incidents/incident.js';
import { isFailure } from '../../../core/turns/turn.js';
import { advisesRestart, listWords, restartCommand, spanWords, timeWords } from './phone.js';
import { who, type Scene, type Wording } from './scene.js';
import { safely } from './waiting.js';
import { warningWording } from './warning.js';

/** NanoClaw keeps the credentials in OneCLI's vault, and its sign-in does nothing while the old ones are there. */
const SIGN_IN_TO_NANOCLAW = [
  "Every turn fails until you sign in again. In NanoClaw's folder, remove the old OpenAI secret and add a new one:",
  'onecli secrets list',
  'onecli secrets delete --id ID',
  'pnpm exec tsx setup/index.ts --step provider-auth codex',
];

const WITH_THE_FAILURE = ['never_closed', 'answer_dropped', 'hook_blocked', 'review_denied'] as const;

/** Why a turn failed, as a clause. */
function whyOf({ outcome, cause, words }: TurnBrief): string {
  const unexplained = cause === 'other' || cause === 'silence';
  if (outcome === 'vanished' && unexplained) return 'it was cut short, as when a container is killed or restarted';
  if (outcome === 'crashed') return `Codex exited by itself${unexplained ? '' : `, and ${words.failure?.what}`}`;
  return words.failure?.what ?? outcome;
}

export function resetWords({ limit, now }: Scene): string | undefined {
  if (!limit?.resetsAt) return undefined;
  return `The limit resets at ${timeWords(limit.resetsAt, now)}, in ${spanWords((limit.resetsAt - now) / 1000)}.`;
}

function stepsFor(scene: Scene, turn: TurnBrief): Wording['body'] {
  const { cause, detail, nanoclaw, words, groupId } = turn;
  const step = safely(scene, words.failure?.next);
  if (cause === 'auth' && nanoclaw) return [detail && step, ...SIGN_IN_TO_NANOCLAW];
  if (cause === 'auth') return [step, 'To sign in, run this where Codex runs: codex login'];
  const full = (scene.limit?.usedPercent ?? 0) >= 100 - scene.settings.headroomPercent;
  const reset = cause === 'usage_limit' && !detail && full ? resetWords(scene) : undefined;
  if (reset) return [`${reset} Every turn fails until then, unless you raise it.`];
  return [step, advisesRestart(turn, step) && restartCommand(groupId)];
}

function taskWords({ tasks }: Scene, { id, byTask }: TurnBrief): string | false {
  const task = tasks.find(({ turnId }) => turnId === id)?.task;
  return byTask && `It was a run of ${task ? `the scheduled task ${task}` : 'a scheduled task'}.`;
}

function failureWording(scene: Scene, told: TurnBrief): Wording {
  const { incident, news, count, settings, now } = scene;
  const turn = count > 1 ? (incident.latestFailure ?? told) : told;
  const failures = failuresIn(incident);
  const alert = alertNamed(news.alert!);
  const failing = incident.groups.filter((group) => !hasAnswered(group));
  const groups = who(scene, failing.length > 0 ? failing : undefined);
  const silence = turn.silenceSeconds >= 5 ? `, after ${spanWords(turn.silenceSeconds)} of silence` : '';
  const when = `${failures > 1 ? 'The last' : 'It'} failed at ${timeWords(turn.time, now)}${silence}`;
  const warnings = WITH_THE_FAILURE.flatMap((kind) => turn.words[kind] ?? []);
  const besides = [
    ...warnings.map(({ what, next }) => `${sentence(what)} ${safely(scene, next)}`),
    taskWords(scene, turn),
  ];
  if (alert === ALERTS.authFailing || alert === ALERTS.usageLimitReached) {
    const several =
      failures > 1 ? `${failures} turns have failed since ${timeWords(incident.beganAt, now)}.` : `${when}.`;
    return { title: alert.summary(groups, settings), first: stepsFor(scene, turn), body: [several, ...besides] };
  }
  const one = turn.cause === 'startup' ? `${groups}: Codex did not start` : alert.summary(groups, settings);
  return {
    title: failures > 1 ? `${groups}: ${failures} turns have failed since ${timeWords(incident.beganAt, now)}` : one,
    body: [`${when}: ${whyOf(turn)}.`, ...stepsFor(scene, turn), ...besides],
  };
}

/** How long the incident lasted, and what it cost. */
function story({ incident, now }: Scene): string {
  const { beganAt, closedAt, latestFailure, turns } = incident;
  const failures = failuresIn(incident);
  const lasted = `It lasted ${spanWords(((closedAt ?? now) - beganAt) / 1000)}, from ${timeWords(beganAt, now)}`;
  if (failures === 0) return `${lasted}, and held up ${plural(turns, 'turn')}.`;
  const why = latestFailure ? `: ${whyOf(latestFailure)}` : '';
  return `${lasted}, and ${plural(failures, 'turn')} failed${why}.`;
}

export function recoveryWording(scene: Scene): Wording {
  const { groups, latestTurn } = scene.incident;
  const untried = groups.filter((group) => !hasAnswered(group));
  const stillRunning = failuresIn(scene.incident) === 0 && latestTurn?.outcome === 'open';
  return {
    title: `${who(scene, groups.filter(hasAnswered))}: ${stillRunning ? 'making progress again' : 'answering again'}`,
    body: [
      `The trouble is over. ${story(scene)}`,
      untried.length > 0 && `Not tried since: ${listWords(untried.map(({ groupId }) => scene.nameOf(groupId)))}.`,
    ],
  };
}

const OUT_OF_SIGHT: Partial<Record<IncidentKind, string>> = {
  not_picked_up:
    'Messages were waiting in the queue. Nothing shows that they were picked up: they are a week old, NanoClaw has given up on them, or their session is deleted or no longer watched.',
  export_backlog:
    'The trace backend has taken no spans since turnwatch restarted, so the trouble may or may not be over.',
};

export function lapseWording(scene: Scene): Wording {
  const { kind, latestFailure, lastTroubleAt, detail } = scene.incident;
  const last = `${detail?.task ? `The task ${detail.task} has not been seen to run` : 'No turn has been seen to complete'} since ${timeWords(lastTroubleAt, scene.now)}`;
  const failure = latestFailure && `The last one failed: ${whyOf(latestFailure)}.`;
  return {
    title: `${who(scene)}: closing an incident that has had no more news`,
    body: [OUT_OF_SIGHT[kind] ?? `${last}, so the trouble may or may not be over.`, failure],
  };
}

export function correctionWording(scene: Scene): Wording {
  return {
    title: `${who(scene, [scene.news.turn!])}: correction, the turn had not been cut short after all`,
    body: ['It had only stopped reporting, as when a container is paused. Disregard the notice that it failed.'],
  };
}

export function endingWording(scene: Scene): Wording {
  const { incident, news, now } = scene;
  const turn = news.turn!;
  if (incident.kind === 'warning') return warningWording(scene, turn);
  if (news.alert === null && turn.outcome !== 'interrupted') return recoveryWording(scene);
  if (news.alert === null)
    return { title: `${who(scene, [turn])}: the silent turn was interrupted`, body: [story(scene)] };
  if (news.alert !== ALERTS.steersLost.name) return failureWording(scene, turn);
  const how = isFailure(turn.outcome) ? 'failed' : turn.outcome === 'completed' ? 'completed' : 'was interrupted';
  return {
    title: ALERTS.steersLost.summary(who(scene, [turn])),
    body: [sentence(`a turn ${how} at ${timeWords(turn.time, now)} without answering every follow-up`)],
  };
}
