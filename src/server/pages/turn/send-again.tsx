import type { VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';
import { messageCount, REASONS, type SendAgain } from '../../../core/messages/entry.js';
import { ADVICE_WORDS } from '../../../core/messages/words.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { CopyButton, StateTag, Time } from '../marks.js';

const MAX_SHOWN = 30;

function Line({ message, sentAt, advice, reason }: Omit<SendAgain, 'messages'> & { message?: number }): VNode {
  return (
    <li>
      <strong>{message === undefined ? 'A message' : `#${message}`}</strong> <StateTag state={REASONS[reason].state} />{' '}
      <span class="muted">
        sent <Time at={sentAt} format="short" />:
      </span>{' '}
      {reason === 'hook_blocked' ? 'mend the hook first' : ADVICE_WORDS[advice]}
    </li>
  );
}

/** The turn's messages that someone has to do something about, as the ledger has them now. */
export function OwedMessages({ record: { id, sendAgain } }: { record: TurnRecord }): VNode | null {
  const total = messageCount(sendAgain);
  if (total === 0) return null;
  const lines = sendAgain.flatMap(({ messages, ...rest }) =>
    (messages.length > 0 ? messages : [undefined]).map((message) => ({ message, ...rest })),
  );
  return (
    <div id="resend">
      <h2>Still owed an answer</h2>
      <ul class="resend">
        {lines.slice(0, MAX_SHOWN).map((line) => (
          <Line {...line} />
        ))}
        {total > MAX_SHOWN && <li>and {grouped(total - MAX_SHOWN)} more</li>}
      </ul>
      {sendAgain.some(({ messages }) => messages.length > 0) && (
        <>
          <p class="muted">To read them, run this on the host:</p>
          <p class="copyable">
            <code id="read-messages">
              turnwatch show {id} <span class="unbroken">--messages</span>
            </code>
            <CopyButton of="read-messages" what="the command" />
          </p>
        </>
      )}
    </div>
  );
}
