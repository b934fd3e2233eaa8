import type { ChildProcess } from 'node:child_process';
import type { Fact, Observation } from '../journal/facts.js';
import { observeChild } from './child.js';
import type { Session } from './session.js';

const LINE_END = Buffer.from('\n');

/** A session's process, and what the shim offers rescue: its facts, its journal, and a way to change that process. */
export class Seam {
  /** Whether the process that is being spawned belongs to this session. */
  replacing = false;
  private child: ChildProcess | undefined;

  constructor(readonly session: Session) {}

  /** Watches this process in place of the one before, whose end is then not the end of the session. */
  watch(child: ChildProcess): void {
    const { session } = this;
    this.child = child;
    const untilReplaced: Pick<Session, 'observe' | 'close'> = {
      observe: (step) => this.child === child && session.observe(step),
      close: () => this.child === child && session.close(),
    };
    observeChild(child, untilReplaced, { hideFrames: true });
  }

  listen(listener: (fact: Fact) => void): void {
    this.session.observe((observer) => observer.subscribe(listener));
  }

  note(observation: Observation): void {
    this.session.observe((observer) => observer.note(observation));
  }

  /** The process that `spawn` starts carries on in the same journal. */
  replace<T>(spawn: () => T): T {
    // The old process may be in the middle of a line.
    for (const channel of ['stdout', 'stderr'] as const)
      this.session.observe((observer) => observer.read(channel, LINE_END));
    this.replacing = true;
    try {
      return spawn();
    } finally {
      this.replacing = false;
    }
  }
}

export const seams = new WeakMap<object, Seam>();

/** The seam of a server that `spawnCodexAppServer` returned, if that server is watched. */
export function seamOf(server: unknown): Seam | undefined {
  return seams.get(server as object);
}
