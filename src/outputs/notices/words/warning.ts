import { sentence } from '../../../core/explain/wording.js';
import type { TOLD_WARNINGS } from '../../../core/incidents/alerts.js';
import type { TurnBrief } from '../../../core/incidents/incident.js';
import { timeWords } from './phone.js';
import { who, type Scene, type Wording } from './scene.js';
import { safely } from './waiting.js';

const HEADLINES: Record<(typeof TOLD_WARNINGS)[number], string> = {
  answer_dropped: "NanoClaw dropped the agent's answer",
  hook_blocked: 'a hook kept a message from the agent',
  review_denied: "Codex's reviewer stopped a turn",
  no_reply: 'a turn ended with no reply',
  history_lost: 'the agent has lost the conversation so far',
  tools_missing: 'the agent ran without some of its tools',
};

export function warningWording(scene: Scene, turn: TurnBrief): Wording {
  const { incident, now } = scene;
  const warning = incident.detail!.warning as keyof typeof HEADLINES;
  const words = turn.words[warning];
  const at = timeWords(turn.time, now);
  return {
    title: `${who(scene)}: ${HEADLINES[warning]}`,
    body: [
      words && `${sentence(words.what)} ${safely(scene, words.next)}`,
      incident.turns > 1
        ? `It has happened in ${incident.turns} turns since ${timeWords(incident.beganAt, now)}, the last at ${at}.`
        : `It happened at ${at}.`,
    ],
  };
}
