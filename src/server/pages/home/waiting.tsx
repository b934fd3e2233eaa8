import type { VNode } from 'preact';
import { plural } from '../../../core/explain/wording.js';
import { entryWords } from '../../../core/messages/words.js';
import { useLinks } from '../links.js';
import { age, StateTag, Time, toneOfState } from '../marks.js';
import { Rows } from './rows.js';
import type { WaitingView } from './waiting-view.js';

function Message({ entry, now }: { entry: WaitingView['entries'][number]; now: number }): VNode {
  const links = useLinks();
  const { group, message, sentAt, state, turnId, quote } = entry;
  const name = <bdi>{group}</bdi>;
  return (
    <li class={`row message ${toneOfState(state)}`}>
      <p class="who">
        {turnId ? (
          <a class="covering" href={links.turn(turnId)}>
            {name}
          </a>
        ) : (
          <strong>{name}</strong>
        )}{' '}
        <StateTag state={state} />
      </p>
      <div>
        <p>
          {message === null ? 'A message' : `Message #${message}`} {entryWords(entry)}.
        </p>
        {quote && (
          <p class="quote">
            {quote.sender && (
              <>
                <bdi>{quote.sender}</bdi>:{' '}
              </>
            )}
            <q dir="auto">{quote.text}</q>
          </p>
        )}
      </div>
      <p class="aside muted">
        Sent <Time at={sentAt} format="short" />, <span class="unbroken">{age(now - sentAt)} ago</span>
      </p>
    </li>
  );
}

/** The first of an operator's questions: is anyone waiting for the bot? `blind` says that the list may be short. */
export function WaitingMessages({ entries, byState, total, now, blind }: WaitingView & { blind: boolean }): VNode {
  const rows = entries.map((entry) => <Message entry={entry} now={now} />);
  return (
    <section id="waiting" aria-labelledby="waiting-title">
      <div class="heading">
        <h2 id="waiting-title">Waiting for an answer</h2>
        {total > 0 && (
          <p class="notes">
            <span class="muted">{plural(total, 'message')}:</span>{' '}
            {byState.map((part) => part.count > 0 && <StateTag {...part} />)}
          </p>
        )}
      </div>
      {total === 0 ? (
        <p class="card nothing">{blind ? 'Nobody that can be seen.' : 'Nobody is waiting.'}</p>
      ) : (
        <Rows id="more-waiting" rows={rows} total={total}>
          {total > rows.length && (
            <p class="nothing">
              These are the first {rows.length}. <code>turnwatch waiting</code> lists them all.
            </p>
          )}
        </Rows>
      )}
    </section>
  );
}
