import type { Fact } from '../journal/facts.js';
import { PROCESS_FACTS } from '../journal/process-facts.js';

/** About twenty minutes of a turn that streams all the time, or five hours of a stall. Up to twice this is held. */
const RECENT_BYTES = 256 * 1024;
const MAX_OLDER_FACTS = 256;
/** The first of each is kept. The first start-up names the client. */
const ABOUT_THE_PROCESS = new Set<Fact['type']>([...PROCESS_FACTS, 'startup', 'startup_done']);
/** These say that a turn is open, and which messages it holds. */
const ABOUT_A_TURN = new Set<Fact['type']>(['input', 'turn_started', 'echo', 'subagent']);

/** Those of `facts` without which the turns that are open at their end could not be rebuilt. */
function stillNeeded(facts: Fact[]): Fact[] {
  const endedAt = new Map<string, number>();
  for (const fact of facts) if (fact.type === 'turn_completed') endedAt.set(fact.thread, fact.n);
  const isOfOpenTurn = (fact: Fact): boolean =>
    ABOUT_A_TURN.has(fact.type) && 'thread' in fact && fact.n > (endedAt.get(fact.thread ?? '') ?? -1);
  const inputs = facts.filter((fact) => fact.type === 'input').filter(isOfOpenTurn);
  const lastEnding = Math.max(-1, ...endedAt.values());
  return facts.filter((fact) => {
    switch (fact.type) {
      case 'prompt':
        return fact.n > lastEnding || inputs.some(({ input }) => input === 1);
      case 'follow_up':
      case 'follow_up_held':
        return fact.n > lastEnding || inputs.some(({ followUp }) => followUp === fact.followUp);
      case 'input_accepted':
      case 'input_rejected':
        return inputs.some(({ input }) => input === fact.input);
      default:
        return isOfOpenTurn(fact);
    }
  });
}

/**
 * What a run's next file begins with, so that the service can do without the files before it: the facts about the
 * process, the older facts that open turns need, and all recent ones. The service passes over those that it has read.
 */
export class Recap {
  private readonly process = new Map<Fact['type'], Fact>();
  private older: Fact[] = [];
  private recent: string[] = [];
  private recentBytes = 0;

  /** `line` is a fact as the journal has it. */
  add(line: string): void {
    this.recent.push(line);
    this.recentBytes += line.length;
    if (this.recentBytes > RECENT_BYTES * 2) this.condense();
  }

  text(): string {
    const kept = [...this.process.values(), ...this.older].sort((a, b) => a.n - b.n);
    return [...kept.map((fact) => `${JSON.stringify(fact)}\n`), ...this.recent].join('');
  }

  private condense(): void {
    const leaving: Fact[] = [];
    for (let left = this.recentBytes; left > RECENT_BYTES;) {
      const line = this.recent[leaving.length]!;
      leaving.push(JSON.parse(line) as Fact);
      left -= line.length;
    }
    // A turn that is cut through has a gap, so the cut moves back to its start, unless that would free too little.
    const openFrom = leaving.indexOf(stillNeeded(leaving)[0]!);
    if (openFrom > leaving.length / 4) leaving.length = openFrom;
    for (const line of this.recent.splice(0, leaving.length)) this.recentBytes -= line.length;
    for (const fact of leaving)
      if (ABOUT_THE_PROCESS.has(fact.type) && !this.process.has(fact.type)) this.process.set(fact.type, fact);
    // Of a turn with very many steers, the first facts matter most: they open it.
    this.older = stillNeeded([...this.older, ...leaving]).slice(0, MAX_OLDER_FACTS);
  }
}
