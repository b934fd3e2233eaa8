import type { VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';
import { sentence } from '../../../core/explain/wording.js';
import type { Choices } from '../../../store/choices.js';
import { useLinks } from '../links.js';
import { Icon, Time } from '../marks.js';
import { Terms } from '../terms.js';
import { TurnTable } from '../turn-table.js';
import { Filters } from './filters.js';
import type { Listing } from './view.js';

function Results({ listing: { problem, records } }: { listing: Listing }): VNode {
  if (records.length > 0) return <TurnTable records={records} />;
  if (!problem) return <p class="nothing">No turns match.</p>;
  return (
    <p class="notice bad" role="alert">
      <Icon tone="bad" /> {sentence(problem)}
    </p>
  );
}

/** Says how many turns match, and how the typed times were understood. */
function Scope({ listing: { filter, total } }: { listing: Listing }): VNode | null {
  if (!filter) return null;
  const { id, since, until, startedWithin } = filter;
  return (
    <p id="scope" class="muted">
      {grouped(total)} {total === 1 ? 'turn' : 'turns'}
      {id && (
        <>
          {' '}
          of <code>{id}</code>
        </>
      )}
      {(since ?? until) !== undefined && (startedWithin ? ' that started' : ' that ran')}
      {since !== undefined && (
        <>
          {' '}
          from <Time at={since} format="short" />
        </>
      )}
      {until !== undefined && (
        <>
          {' '}
          until <Time at={until} format="short" />
        </>
      )}
    </p>
  );
}

export function RecentTurns({ listing, choices }: { listing: Listing; choices: Choices }): VNode {
  const links = useLinks();
  const { typed, ignored, nextPage } = listing;
  const isByDuration = listing.filter?.sort === 'duration';
  return (
    <section id="turns" aria-labelledby="turns-title">
      <div class="heading">
        <h2 id="turns-title">{isByDuration ? 'Longest turns' : 'Recent turns'}</h2>
        <Scope listing={listing} />
      </div>
      <div class="card">
        <Filters listing={listing} choices={choices} />
        {ignored.length > 0 && (
          <p class="notice warning">
            <Icon tone="warning" /> Not a filter, and ignored: {ignored.join(', ')}
          </p>
        )}
        <Results listing={listing} />
      </div>
      {(typed.before || nextPage) && (
        <nav class="actions paging" aria-label="Pages of turns">
          {typed.before && (
            <a class="button" href={links.list({ ...typed, before: undefined })}>
              {isByDuration ? 'Longest turns' : 'Newest turns'}
            </a>
          )}
          {nextPage && (
            <a class="button" rel="next" href={links.list({ ...typed, before: nextPage })}>
              {isByDuration ? 'Shorter turns' : 'Older turns'}
            </a>
          )}
        </nav>
      )}
      <Terms records={listing.records} />
    </section>
  );
}
