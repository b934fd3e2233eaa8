export const STATES = ['queued', 'in_turn', 'lost', 'unanswered'] as const;
export type State = (typeof STATES)[number];

export const ADVICE = ['wait', 'resend', 'ask_again', 'check_first'] as const;
export type Advice = (typeof ADVICE)[number];

/** Each reason why a message is still owed an answer, with the state and the advice that follow from it. */
export const REASONS = {
  not_picked_up: { state: 'queued', advice: 'wait' },
  running: { state: 'in_turn', advice: 'wait' },
  redelivery: { state: 'in_turn', advice: 'wait' },
  never_arrived: { state: 'lost', advice: 'resend' },
  hook_blocked: { state: 'lost', advice: 'resend' },
  gave_up: { state: 'lost', advice: 'resend' },
  no_answer: { state: 'unanswered', advice: 'ask_again' },
  work_done: { state: 'unanswered', advice: 'check_first' },
  gave_up_after_work: { state: 'unanswered', advice: 'check_first' },
  journal_gap: { state: 'unanswered', advice: 'check_first' },
} as const satisfies Record<string, { state: State; advice: Advice }>;
export type Reason = keyof typeof REASONS;

/** Whether someone has to do something about a message, and not just wait. */
export function needsAction({ reason }: { reason: Reason }): boolean {
  return REASONS[reason].advice !== 'wait';
}

/** Enough to find a message in NanoClaw's database. */
export interface MessageAddress {
  /** `<group id>/<session id>` for NanoClaw, and `<group id>/<thread id>` for other clients. */
  chat: string;
  /** NanoClaw's number for the message. Other clients have none. */
  message: number | null;
}

/** A chat message that is still owed an answer. Times are the host's wall clock, in milliseconds. */
export interface Entry extends MessageAddress {
  group: string;
  /** The group's folder name, which survives a rename. */
  groupId: string;
  sentAt: number;
  state: State;
  advice: Advice;
  reason: Reason;
  /** When it came into this state. */
  since: number;
  /** Its latest turn. Null if it has had none that turnwatch could see. */
  turnId: string | null;
  /** It was sent during that turn, and did not begin it. */
  followUp: boolean;
  /** When its chat was next answered without it. Nothing shows whether it had been sent again by then. */
  chatAnsweredAt: number | null;
}

/** One entry as `turnwatch waiting --json` and `/api/waiting` give it. */
export interface WaitingRecord {
  group: string;
  message: number | null;
  sentAt: string;
  state: State;
  advice: Advice;
  turnId: string | null;
  reason: Reason;
  chatAnsweredAt: string | null;
}

/** Messages of one turn that someone has to do something about. */
export interface SendAgain {
  /** NanoClaw's numbers. Empty for other clients, where it stands for one message. */
  messages: number[];
  sentAt: string;
  advice: Exclude<Advice, 'wait'>;
  reason: Reason;
}

/** Who sent a message, and how it begins. It is read when it is needed, and never stored or logged. */
export interface Quote {
  sender: string | null;
  text: string;
}

/** Gives a quote for each address, or null where there is none to be had. It never rejects. */
export type Quoter = (addresses: MessageAddress[]) => Promise<(Quote | null)[]>;

const iso = (time: number): string => new Date(time).toISOString();

export function waitingRecordOf(entry: Entry): WaitingRecord {
  const { group, message, sentAt, state, advice, turnId, reason, chatAnsweredAt } = entry;
  const answered = chatAnsweredAt === null ? null : iso(chatAnsweredAt);
  return { group, message, sentAt: iso(sentAt), state, advice, turnId, reason, chatAnsweredAt: answered };
}

/** The entries of one turn, oldest first, as its record shows them. Those that came together stay together. */
export function sendAgainOf(entries: Pick<Entry, 'message' | 'sentAt' | 'reason'>[]): SendAgain[] {
  const list: SendAgain[] = [];
  for (const { message, sentAt, reason } of entries) {
    const { advice } = REASONS[reason];
    if (advice === 'wait') continue;
    const last = list.at(-1);
    const together = last?.sentAt === iso(sentAt) && last.reason === reason && last.messages.length > 0;
    if (together && message !== null) last.messages.push(message);
    else list.push({ messages: message === null ? [] : [message], sentAt: iso(sentAt), advice, reason });
  }
  return list;
}

/** One input can carry several chat messages. One without numbers is taken for a single message. */
export function messageCount(inputs: readonly { messages: readonly number[] }[]): number {
  return inputs.reduce((sum, { messages }) => sum + Math.max(1, messages.length), 0);
}
