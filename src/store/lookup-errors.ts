import type { TurnRecord } from '../core/turns/record.js';
import { UserError } from '../user-error.js';

export class UnknownTurn extends UserError {}

export class AmbiguousTurn extends UserError {
  constructor(
    reference: string,
    /** The newest few. */
    readonly candidates: TurnRecord[],
    readonly total: number,
  ) {
    const ids = candidates.map((candidate) => candidate.id).join(', ');
    const which = total > candidates.length ? `. The newest are ${ids}` : `: ${ids}`;
    super(
      `${JSON.stringify(reference)} is ambiguous: it matches ${total.toLocaleString('en')} turns${which}. Give more of the id`,
    );
  }
}
