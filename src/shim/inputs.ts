import { fields, list, text, type Fields } from '../json.js';

/** Short enough to survive the outline of a huge line, so that an input and its echo are cut alike. */
const COMPARED_CHARACTERS = 1024;
const MAX_REMEMBERED = 1000;

interface Sent {
  input: number;
  thread: string;
  clientId: unknown;
  opening: string;
  followUp: number | undefined;
}

function openingOf(content: unknown): string {
  return list(content)
    .slice(0, 16)
    .map((part) => text(fields(part).text).slice(0, COMPARED_CHARACTERS))
    .join('\n');
}

function takeFirst<T>(items: T[], matches: (item: T) => boolean): T | undefined {
  const index = items.findIndex(matches);
  return index < 0 ? undefined : items.splice(index, 1)[0];
}

function remember<T>(items: T[], item: T): void {
  if (items.push(item) > MAX_REMEMBERED) items.shift();
}

/** Matches prompts and steers to their echoes. The text stays in this object's memory; only numbers leave it. */
export class Inputs {
  private unechoed: Sent[] = [];
  private readonly queued: Pick<Sent, 'opening' | 'followUp'>[] = [];
  private inputs = 0;
  private followUps = 0;

  /** A follow-up that the client has taken on and will send later, or never. */
  queue(message: string): number {
    remember(this.queued, { opening: openingOf([{ text: message }]), followUp: ++this.followUps });
    return this.followUps;
  }

  /** A compaction or a review: it has no text, and no echo is its own. */
  sendPromptless(): number {
    return ++this.inputs;
  }

  send(thread: string, params: Fields): { input: number; followUp: number | undefined } {
    const opening = openingOf(params.input);
    const followUp = takeFirst(this.queued, (queued) => queued.opening === opening)?.followUp;
    const input = ++this.inputs;
    remember(this.unechoed, { input, thread, clientId: params.clientUserMessageId, opening, followUp });
    return { input, followUp };
  }

  reject(input: number): void {
    const sent = takeFirst(this.unechoed, (candidate) => candidate.input === input);
    if (sent?.followUp !== undefined) this.queued.unshift(sent);
  }

  /** By id where the client gave one, else by text, first in, first out. */
  echo(thread: string, item: Fields): number | undefined {
    const opening = openingOf(item.content);
    const same = (sent: Sent): boolean =>
      item.clientId && sent.clientId ? sent.clientId === item.clientId : sent.opening === opening;
    return takeFirst(this.unechoed, (sent) => sent.thread === thread && same(sent))?.input;
  }

  /** Without this, a lost steer would claim the echo of the same text when it is sent again. */
  forget(matches: (sent: Pick<Sent, 'input' | 'thread'>) => boolean): void {
    this.unechoed = this.unechoed.filter((sent) => !matches(sent));
  }
}
