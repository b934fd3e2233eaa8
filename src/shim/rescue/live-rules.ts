import type { RescueKind } from '../../journal/format.js';
import type { Rule, Scope } from './rule.js';

/** The rules that the operator chose. One whose seam is missing has no maker. */
export type RuleMakers = [RescueKind, ((scope: Scope) => Rule) | undefined][];

/** The live rules of one query. One that throws is switched off alone, and the journal says so. */
export class LiveRules {
  private readonly live = new Map<RescueKind, Rule>();
  private readonly off: RescueKind[] = [];

  constructor(private readonly report: (live: RescueKind[], off: RescueKind[]) => void) {}

  make(makers: RuleMakers, scopeOf: (kind: RescueKind) => Scope): void {
    for (const [kind, make] of makers) {
      try {
        if (make) this.live.set(kind, make(scopeOf(kind)));
      } catch {
        // It is reported as off, below.
      }
      if (!this.live.has(kind)) this.off.push(kind);
    }
    this.report([...this.live.keys()], [...this.off]);
  }

  tell(hook: (rule: Rule) => void): void {
    for (const kind of this.live.keys()) this.ask(kind, hook);
  }

  /** The answer of the first rule that has one. */
  first<T>(hook: (rule: Rule) => T): T | undefined {
    for (const kind of this.live.keys()) {
      const answer = this.ask(kind, hook);
      if (answer) return answer;
    }
    return undefined;
  }

  ask<T>(kind: RescueKind, hook: (rule: Rule) => T): T | undefined {
    const rule = this.live.get(kind);
    try {
      return rule && hook(rule);
    } catch {
      this.switchOff(kind, rule!);
      return undefined;
    }
  }

  private switchOff(kind: RescueKind, rule: Rule): void {
    if (!this.live.delete(kind)) return;
    this.off.push(kind);
    this.report([...this.live.keys()], [...this.off]);
    try {
      rule.off?.();
    } catch {
      // A message that stays claimed is delivered again when the container restarts.
    }
  }
}
