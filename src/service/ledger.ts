import type { Clock } from '../clock.js';
import { activityOf } from '../core/messages/deliveries.js';
import type { RunEvent } from '../core/turns/events.js';
import type { OpenTurn, Source } from '../core/turns/source.js';
import type { Turn } from '../core/turns/turn.js';
import type { Database } from '../store/database.js';
import { assessOverdue } from '../store/messages/assess.js';
import { sessionChatOf } from '../store/messages/chats.js';
import { recordTurns, type ChangedTurn } from '../store/messages/turns.js';
import type { Consumer } from './consumer.js';

/** The events after which a turn's prompt or steers can stand differently. */
const TELLING = new Set<RunEvent['type']>([
  'turn_began',
  'startup_succeeded',
  'follow_up_joined',
  'steer_sent',
  'steer_decided',
  'warned',
  'turn_ended',
  'turn_settled',
  'ending_retracted',
]);

/** Keeps the list of waiting messages in step with the turns. It saves before the consumers that read the list. */
export class Ledger implements Consumer {
  readonly name = 'messages';
  private readonly changed = new Map<Turn, ChangedTurn>();
  private readonly atWork = new WeakSet<Turn>();

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    /** Told of each NanoClaw session whose turns have changed, since its queue will have too. */
    private readonly sessionActive: (chat: string) => void,
  ) {}

  consume({ type, turn }: RunEvent, source: Source): void {
    if (turn && !turn.parent && TELLING.has(type) && !this.changed.has(turn))
      this.changed.set(turn, { turn, source, isNew: type === 'turn_began' });
  }

  watch(open: OpenTurn[]): void {
    // No event marks the start of a turn's work. From then on, an earlier message is no longer safe to repeat.
    for (const { turn, source } of open) {
      if (this.atWork.has(turn) || !activityOf(turn)) continue;
      this.atWork.add(turn);
      recordTurns(this.database, [{ turn, source, isNew: false }], this.clock.wall());
    }
    if (assessOverdue(this.database, this.clock.wall())) this.database.showSoon();
  }

  save(): void {
    if (this.changed.size === 0) return;
    this.database.showSoon();
    const changed = [...this.changed.values()];
    this.changed.clear();
    recordTurns(this.database, changed, this.clock.wall());
    for (const chat of new Set(changed.map(({ source }) => sessionChatOf(source)))) if (chat) this.sessionActive(chat);
  }
}
