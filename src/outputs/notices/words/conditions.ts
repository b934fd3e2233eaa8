import { CAUSE_WORDS, CODEX_OWN_WORDS, plural, sentence } from '../../../core/explain/wording.js';
import { alertNamed } from '../../../core/incidents/alerts.js';
import { resetWords } from './ending.js';
import { restartCommand, shellWord, spanWords, timeWords } from './phone.js';
import { who, type Scene, type Wording } from './scene.js';

// The troubles that are not one turn's.

const HOST_LOG = "NanoClaw's logs/nanoclaw.error.log";

function taskWording(scene: Scene): Wording {
  const { task = '', count = 1, cause } = scene.incident.detail ?? {};
  const at = timeWords(scene.incident.lastTroubleAt, scene.now);
  const known = cause && cause !== 'other' ? CAUSE_WORDS[cause] : undefined;
  return {
    title: `${who(scene)}: the scheduled task ${task} ${count > 1 ? `has failed ${count} times in a row` : 'failed'}`,
    body: [
      `Its run at ${at} did not finish${known ? `: ${known.what}` : ''}. NanoClaw tells nobody of that.`,
      // A task posts no error to a chat.
      known?.next.replace(CODEX_OWN_WORDS, '').trim(),
      `ncl tasks get --id ${shellWord(task)}`,
    ],
  };
}

function bodyOf(scene: Scene): Wording['body'] {
  const { incident, news, limit, accountDown, now } = scene;
  const { why, remedy, count = 1 } = incident.detail ?? {};
  const since = `Since ${timeWords(incident.beganAt, now)}`;
  switch (news.kind) {
    case 'not_picked_up':
      return [
        accountDown
          ? 'NanoClaw can pause after a failed sign-in or a usage limit. Mend that first, and then restart the group:'
          : `The agent's container is not running, or is stuck. Read ${HOST_LOG}, and restart the group:`,
        restartCommand(incident.groups[0]!.groupId),
      ];
    case 'dropped':
      return [`Its container failed on every try. Read ${HOST_LOG} before sending more.`];
    case 'undelivered':
      return [
        `The agent answered, but ${plural(count, 'reply', 'replies')} never reached the chat, and will not be sent again. Ask the agent to repeat what it said, not what it did.`,
        `The last failed at ${timeWords(news.time, now)}. ${HOST_LOG} says why.`,
      ];
    case 'group_blind':
      return [`${since}, a stall there would not be told: ${why}.`, remedy];
    case 'log_missing':
      return ['Stalls and failures are still told. To see what to mend, run: turnwatch doctor'];
    case 'export_backlog':
      return [
        why && sentence(why),
        `${since}, spans have been missing there. To see what to mend, run: turnwatch doctor`,
      ];
    case 'headroom_low':
      return [
        limit && `${Math.round(limit.usedPercent)}% is used. ${resetWords(scene) ?? ''}`.trim(),
        'Put off scheduled work until it resets, or raise the limit. Every turn fails once it is used up.',
      ];
    default:
      return ["Replies are late, with no error to show for it. Check OpenAI's status page and any proxy on the way."];
  }
}

export function conditionWording(scene: Scene): Wording {
  const { news, settings } = scene;
  if (news.kind === 'task_failing') return taskWording(scene);
  const subject = news.kind === 'headroom_low' ? 'OpenAI account' : who(scene);
  return { title: alertNamed(news.alert!).summary(subject, settings), body: bodyOf(scene) };
}

const CLEARED: Record<string, string> = {
  not_picked_up: 'messages are being picked up again',
  group_blind: 'turnwatch is no longer blind to this group',
  log_missing: "no recent turn has run without Codex's log",
  export_backlog: 'traces are reaching the backend again',
  headroom_low: 'the rate limit has room again',
};

export function clearedWording(scene: Scene): Wording {
  const { kind, detail, beganAt, closedAt } = scene.incident;
  const subject = kind === 'headroom_low' ? 'OpenAI account' : who(scene);
  const lasted = spanWords(((closedAt ?? scene.now) - beganAt) / 1000);
  return {
    title: `${subject}: ${CLEARED[kind] ?? `the scheduled task ${detail?.task} is no longer failing`}`,
    body: [
      kind === 'headroom_low'
        ? `It had been low since ${timeWords(beganAt, scene.now)}.`
        : `The trouble is over. It lasted ${lasted}, from ${timeWords(beganAt, scene.now)}.`,
    ],
  };
}
