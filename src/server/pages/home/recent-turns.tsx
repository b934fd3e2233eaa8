import type { VNode } from 'preact';
import { sentence } from '../../../core/explain/wording.js';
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

/** Says how the typed times were understood. */
function Scope({ listing: { filter } }: { listing: Listing }): VNode | null {
  if (!filter) return null;
  const { id, since, until, startedWithin } = filter;
  return (
    <p id="scope" class="muted">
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

export function RecentTurns({ listing, groups }: { listing: Listing; groups: string[] }): VNode {
  const links = useLinks();
  const { typed, ignored, nextPage } = listing;
  return (
    <section id="turns" aria-labelledby="turns-title">
      <div class="heading">
        <h2 id="turns-title">Recent turns</h2>
        <Scope listing={listing} />
      </div>
      <div class="card">
        <Filters listing={listing} groups={groups} />
        {ignored.length > 0 && (
          <p class="notice warning">
            <Icon tone="warning" /> Not a filter, and ignored: {ignored.join(', ')}
          </p>
        )}
        <Results listing={listing} />
      </div>
      <Terms records={listing.records} />
      {(typed.before || nextPage) && (
        <nav class="actions paging" aria-label="Pages of turns">
          {typed.before && (
            <a class="button" href={links.list({ ...typed, before: undefined })}>
              Newest turns
            </a>
          )}
          {nextPage && (
            <a class="button" rel="next" href={links.list({ ...typed, before: nextPage })}>
              Older turns
            </a>
          )}
        </nav>
      )}
    </section>
  );
}
