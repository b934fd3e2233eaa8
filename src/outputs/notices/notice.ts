import type { Cause } from '../../journal/format.js';
import { diagnose, messageCount, stepWhileSilent, toSendAgain } from '../../core/explain/diagnosis.js';
import type { TurnRecord } from '../../core/turns/record.js';
import { isMissing, type Outcome, type Phase } from '../../core/turns/turn.js';
import { duration, plural, WAITING_FOR } from '../../core/explain/wording.js';
import { ALERTS, type AlertDefinition, type Thresholds } from '../../core/incidents/alerts.js';
import { alertForEnding } from '../../core/incidents/which-alert.js';
import type { News } from '../../core/incidents/news.js';

/** One notice about one turn. A webhook gets these fields as they are. */
export interface Notice {
  /** The same when a notice is sent again, so that a receiver can tell. */
  id: string;
  kind: News['kind'];
  /** The Prometheus alert that it corresponds to. */
  alert: string | null;
  severity: AlertDefinition['severity'] | 'info';
  /** An earlier notice opened the incident that this one closes. */
  closes: boolean;
  title: string;
  /** The whole notice as plain text, title and link included. */
  message: string;
  group: string;
  turnId: string;
  url: string;
  outcome: Outcome;
  cause: Cause | null;
  phase: Phase | null;
  silenceSeconds: number;
  /** Until the client's timer ends the turn. */
  secondsLeft: number | null;
  messagesAtRisk: number;
  messagesMissing: number;
}

const OPENINGS = {
  turn_silent: ALERTS.turnSilent,
  tool_silent: ALERTS.toolSilent,
  follow_up_waiting: ALERTS.followUpWaiting,
};

function messagesAtRisk(record: TurnRecord): number {
  return messageCount(record.steers.filter((steer) => steer.fate === 'pending' || steer.waiting));
}

function silentFor(seconds: number, phase: Phase): string {
  return `Silent for ${duration(seconds)} ${WAITING_FOR[phase]}.`;
}

function whileSilent(record: TurnRecord): string[] {
  const { secondsLeft, client, silenceSeconds } = record;
  const [phase, atRisk] = [record.phase ?? 'model', messagesAtRisk(record)];
  const timer =
    secondsLeft === null
      ? ''
      : ` ${duration(secondsLeft)} left before ${client ?? 'the client'}'s timer ends the turn.`;
  const risk =
    atRisk > 0 ? ` ${plural(atRisk, 'message is', 'messages are')} at risk.` : ' No follow-up is at risk so far.';
  return [silentFor(silenceSeconds, phase) + timer + risk, stepWhileSilent(phase)];
}

function wording(
  news: News,
  record: TurnRecord,
  thresholds: Thresholds,
): { alert?: AlertDefinition; title: string; body: string[] } {
  const { group } = record;
  if ('escalation' in news) {
    const alert = OPENINGS[news.kind];
    const title = alert.summary(group, thresholds) + (news.escalation ? ' (escalated)' : '');
    const past = news.over ? record.stalls.at(-1) : undefined;
    return { alert, title, body: past ? [silentFor(past.durationSeconds, past.phase)] : whileSilent(record) };
  }
  const { findings, nextStep } = diagnose(record);
  const numbered = toSendAgain(record).some(({ messages }) => messages.length > 0);
  const body = [
    findings.join(' '),
    nextStep ?? '',
    numbered ? `To read the messages: turnwatch show ${record.id} --messages` : '',
  ];
  if (news.kind === 'recovered')
    return { title: `${group}: the turn has recovered and is making progress again`, body };
  if (news.kind === 'corrected')
    return {
      title: `${group}: correction, the turn had not vanished after all`,
      body: ['Disregard the notice that it had.', ...body],
    };
  const alert = alertForEnding({ ...record, messagesMissing: record.steers.filter(isMissing).length });
  const calm = record.outcome === 'completed' ? 'the turn recovered and completed' : 'the silent turn was interrupted';
  return { alert, title: alert?.summary(group, thresholds) ?? `${group}: ${calm}`, body };
}

export function noticeFor(news: News, record: TurnRecord, thresholds: Thresholds, publicUrl: string): Notice {
  const { id: turnId, group, outcome, cause, phase, silenceSeconds, secondsLeft } = record;
  const { alert, title, body } = wording(news, record, thresholds);
  const url = `${publicUrl}/turns/${encodeURIComponent(turnId)}`;
  return {
    id: `${turnId}/${news.kind}/${Math.round(record.durationSeconds * 1000)}`,
    kind: news.kind,
    alert: alert?.name ?? null,
    severity: alert?.severity ?? 'info',
    closes: 'closes' in news && news.closes,
    title,
    message: [title, ...body, `Turn ${turnId}`, url].filter(Boolean).join('\n'),
    group,
    turnId,
    url,
    outcome,
    cause,
    phase,
    silenceSeconds,
    secondsLeft,
    messagesAtRisk: messagesAtRisk(record),
    messagesMissing: messageCount(record.steers.filter(isMissing)),
  };
}
