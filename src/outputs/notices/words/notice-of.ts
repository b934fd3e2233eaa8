import { oneLine } from '../../../core/explain/wording.js';
import { isSilence, isTurnTrouble, type TurnBrief } from '../../../core/incidents/incident.js';
import { needsAction } from '../../../core/messages/entry.js';
import type { Worded } from '../../../store/outbox.js';
import type { Message, Notice } from '../notice.js';
import { clearedWording, conditionWording } from './conditions.js';
import { correctionWording, endingWording, lapseWording, recoveryWording } from './ending.js';
import { linkOrCommand, shellWord, timeWords } from './phone.js';
import type { Scene, Wording } from './scene.js';
import { silenceWording, stillSilent } from './silence.js';
import { waitingLines } from './waiting.js';

function wordingOf(scene: Scene): Wording {
  const { kind } = scene.news;
  if (isSilence(kind)) return silenceWording(scene);
  switch (kind) {
    case 'ended':
      return endingWording(scene);
    case 'recovered':
      return recoveryWording(scene);
    case 'corrected':
      return correctionWording(scene);
    case 'lapsed':
      return lapseWording(scene);
    case 'cleared':
      return clearedWording(scene);
    default:
      return conditionWording(scene);
  }
}

/** The lines on who is waiting, in a notice whose trouble can keep someone waiting. */
function whoWaits(scene: Scene): string[] {
  const { incident, news } = scene;
  const lasting = isTurnTrouble(incident.kind) || incident.kind === 'not_picked_up';
  if (!lasting && incident.kind !== 'lost' && incident.kind !== 'warning') return [];
  const lines = waitingLines(scene);
  // Messages that have only dropped off the list are still unanswered.
  if (incident.kind === 'not_picked_up' && news.kind === 'lapsed') return lines;
  const reassuring = lasting && (news.closes || news.turn?.outcome === 'vanished');
  return lines.length === 0 && reassuring ? ['Nobody is waiting for an answer.'] : lines;
}

/** Of an incident of one turn, that turn's count, as its record has it. Of a wider one, that of all its groups. */
function missingIn({ incident, counts, entriesOf }: Scene, turn: TurnBrief | undefined): number {
  if (turn && incident.turns === 1) return entriesOf(turn).filter(needsAction).length;
  return counts.filter(needsAction).reduce((sum, { count }) => sum + count, 0);
}

export function noticeOf(scene: Scene, id: string): Notice {
  const { incident, news, count, counts, publicUrl } = scene;
  const turn = (isSilence(news.kind) ? stillSilent(scene) : undefined) ?? news.turn;
  const turnId = turn?.id ?? incident.detail?.turnId ?? null;
  const groupId = turn?.groupId ?? incident.groups[0]?.groupId;
  const url = `${publicUrl}/${turnId ? `turns/${encodeURIComponent(turnId)}` : ''}`;
  const { title, first, body } = wordingOf(scene);
  const waiting = whoWaits(scene);
  const lead = first ? [...first, waiting.length > 0 && 'After that:'] : [];
  const more = turnId && linkOrCommand(url, `turnwatch show ${shellWord(turnId)}`);
  const lines = [title, turn?.drill && 'This is a drill.', ...lead, ...waiting, ...body, more].flatMap((line) =>
    line ? oneLine(line) : [],
  );
  return {
    id,
    incidentId: incident.id,
    kind: news.kind,
    alert: news.alert,
    severity: news.severity,
    closes: news.closes,
    title: lines[0]!,
    message: lines.join('\n'),
    time: new Date(news.time).toISOString(),
    count,
    group: groupId === undefined ? null : scene.nameOf(groupId),
    groups: incident.groups.map((group) => scene.nameOf(group.groupId)),
    turns: incident.turns,
    turnId,
    task: incident.detail?.task ?? null,
    url,
    outcome: turn?.outcome ?? null,
    cause: turn?.cause ?? incident.detail?.cause ?? null,
    warnings: turn?.warnings ?? [],
    phase: turn && turn.outcome !== 'completed' ? turn.phase : null,
    silenceSeconds: turn?.silenceSeconds ?? 0,
    secondsLeft: turn?.secondsLeft ?? null,
    messagesAtRisk: turn?.followUpsAtRisk ?? 0,
    messagesMissing: missingIn(scene, turn),
    messagesWaiting: counts.reduce((sum, waiting) => sum + waiting.count, 0),
  };
}

/**
 * A notice from database format 1 has only the words that it was given then. Its advice may no longer be safe to
 * follow, so it is sent with its headline, its date, and the way to what is true now.
 */
export function repeatWorded({ worded, time, incidentId }: Worded, count: number, now: number): Message {
  const message = worded as Message;
  if (!('turnId' in message)) return message;
  const lines = [
    message.title,
    `This is from ${timeWords(time, now, true)}, and could not be delivered at the time. To see how things stand:`,
    linkOrCommand(message.url, `turnwatch show ${shellWord(message.turnId!)}`),
  ];
  return { ...message, incidentId, count, time: new Date(time).toISOString(), message: lines.map(oneLine).join('\n') };
}
