import type { Fact } from '../../../journal/facts.js';
import type { Mailbox } from '../nanoclaw.js';
import type { Rule, Scope } from '../rule.js';

/** The heartbeat must be later than the claim, also where file times are whole seconds. */
const BEAT_AFTER_MS = 1100;
const ENDING_BY_ITSELF_MS = 1000;
const ENDING_MS = 3000;
/** A prompt's echo can wait 15 s for Codex's warm-up. */
const PROMPT_ECHO_MS = 20_000;

interface Held {
  ids: string[];
  /** Its input, while Codex has it. `inTurn`: the turn that is open has it, and drops it unless it echoes it. */
  sent?: { input: number; via: 'start' | 'steer'; accepted?: boolean; inTurn: boolean; turnEnded?: string };
  /** A reconnect is about to send it again, as part of the next input. */
  resent?: boolean;
}

/** What outlasts a query: which messages have had their one more delivery, and the thread that they belong to. */
export class Redeliveries {
  readonly ids = new Set<string>();
  thread: string | undefined;

  /** NanoClaw forgets the thread of a conversation whose first query fails, unless its container restarts. */
  threadToResume(mailbox: Mailbox): string | undefined {
    const { thread } = this;
    this.thread = undefined;
    // After /clear, no thread is stored.
    return thread && mailbox.storedThread() === thread ? thread : undefined;
  }
}

/**
 * NanoClaw marks a follow-up completed as soon as it has handed it on, so one that never reaches the thread is lost.
 * This rule keeps it marked `processing` until Codex echoes it. If the query dies first, the mark is deleted, by this
 * rule or by NanoClaw after a restart, and NanoClaw delivers the message once more.
 */
export function requeued(scope: Scope, mailbox: Mailbox, redeliveries: Redeliveries): Rule {
  const { machine, sight } = scope;
  const held = new Map<number, Held>();
  const seen = new Set<'abort' | 'fatal' | 'exit' | 'closed' | 'released'>();
  let changed = (): void => {};

  function hold(followUp: number): void {
    const claimed = mailbox.claimed();
    const entry: Held = { ids: [] };
    held.set(followUp, entry);
    // NanoClaw completes the follow-up's messages straight after the push, which shows which they are.
    queueMicrotask(
      scope.guarded(() => {
        const stillClaimed = mailbox.claimed();
        entry.ids = claimed.filter(
          (id) => !stillClaimed.includes(id) && !redeliveries.ids.has(id) && !mailbox.wasRetried(id),
        );
        if (entry.ids.length === 0 || seen.has('abort')) return void held.delete(followUp);
        mailbox.claim(entry.ids);
        scope.note({ type: 'follow_up_held', followUp });
        if (seen.has('released')) release(() => true);
        // NanoClaw's host kills a container that has shown no sign of life since a claim.
        else setTimeout(scope.beat, BEAT_AFTER_MS).unref();
      }),
    );
  }

  function complete(matches: (entry: Held) => boolean): void {
    for (const [followUp, entry] of held) if (matches(entry) && held.delete(followUp)) mailbox.complete(entry.ids);
  }

  function release(matches: (entry: Held) => boolean): void {
    for (const [followUp, entry] of held) {
      if (!matches(entry) || entry.ids.length === 0) continue;
      mailbox.release(entry.ids);
      held.delete(followUp);
      for (const id of entry.ids) redeliveries.ids.add(id);
      redeliveries.thread = machine.thread;
      scope.act({ followUp });
    }
  }

  function follow(entry: Held, followUp: number, fact: Fact): void {
    const { sent } = entry;
    if (fact.type === 'input' && (fact.followUp === followUp || entry.resent)) {
      entry.sent = { input: fact.input, via: fact.via, inTurn: fact.via === 'steer' };
      entry.resent = false;
    } else if (!sent) return;
    else if (fact.type === 'turn_resumed') entry.resent = fact.resent.includes(sent.input);
    else if (fact.type === 'input_rejected' && fact.input === sent.input) delete entry.sent;
    else if (fact.type === 'input_accepted' && fact.input === sent.input) sent.accepted = true;
    else if (fact.type === 'turn_started' && fact.thread === machine.thread) sent.inTurn = true;
    else if (fact.type === 'turn_completed' && fact.thread === machine.thread && sent.inTurn)
      sent.turnEnded = fact.result;
  }

  function until(condition: () => boolean, limitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, limitMs);
      (changed = () => {
        if (!condition()) return;
        clearTimeout(timer);
        resolve();
      })();
    });
  }

  /** Stopped at the wrong moment, Codex puts a message in the history and does not echo it. It would be there twice. */
  async function endTheTurn(): Promise<void> {
    const inCodex = (): Held[] => (seen.has('exit') ? [] : [...held.values()].filter(({ sent }) => sent));
    const isPrompt = ({ sent }: Held): boolean => sent?.via === 'start' && !sent.turnEnded;
    const isDecided = (): boolean => inCodex().length === 0 || !sight.busyThreads.has(machine.thread!);
    scope.note({ type: 'stop' });
    await until(() => !inCodex().some(isPrompt), PROMPT_ECHO_MS);
    complete((entry) => inCodex().includes(entry) && isPrompt(entry));
    if (seen.has('fatal')) await until(isDecided, ENDING_BY_ITSELF_MS);
    if (isDecided()) return;
    scope.runtime.interruptCodexTurn(scope.server, machine.thread!, machine.turn!).catch(() => {});
    await until(isDecided, ENDING_MS);
  }

  async function close(kill: () => void): Promise<void> {
    try {
      await endTheTurn();
    } finally {
      kill();
    }
    // An echo can still be in the pipe.
    await until(() => seen.has('closed'), ENDING_MS);
    seen.add('released');
    scope.guarded(() => release(() => true))();
  }

  return {
    fact(fact) {
      for (const [followUp, entry] of held) follow(entry, followUp, fact);
      if (fact.type === 'follow_up') hold(fact.followUp);
      else if (fact.type === 'echo') complete(({ sent }) => sent !== undefined && sent.input === fact.input);
      else if (fact.type === 'exit' || fact.type === 'closed') seen.add(fact.type);
      else if (fact.type === 'error' && !fact.willRetry && fact.thread === machine.thread) seen.add('fatal');
      else if (fact.type === 'verdict' && fact.verdict === 'abort') {
        seen.add('abort');
        complete(() => true);
      }
      // A dying query must not pick them up again.
      if (machine.state !== 'stopped') release(({ sent }) => sent?.turnEnded === 'completed' && sent.accepted === true);
      changed();
    },

    kill(kill) {
      if (held.size > 0) return close(kill);
      seen.add('released');
      return undefined;
    },

    off: () => complete(() => true),
  };
}
