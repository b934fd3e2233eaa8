import type { VNode } from 'preact';
import { Layout } from '../layout.js';
import { useLinks } from '../links.js';
import { isStalled } from '../readings.js';
import { Troubles } from '../troubles.js';
import { LastDay } from './last-day.js';
import { OpenTurns } from './open-turns.js';
import { RecentTurns } from './recent-turns.js';
import type { HomeView } from './view.js';
import { Welcome } from './welcome.js';

/** The title can be read on a tab that is not in front. */
function titleFor({ health, open }: HomeView): string {
  if (!health.ok) return 'Blind';
  const stalled = open.records.find(isStalled);
  return stalled ? `Stalled: ${stalled.group}` : 'Turns';
}

export function HomePage(view: HomeView): VNode {
  const { health, empty, open, hours, listing } = view;
  const links = useLinks();
  return (
    <Layout title={titleFor(view)} live={links.list(listing.typed)}>
      <h1 class="unseen">Turns</h1>
      <Troubles health={health} />
      {empty ? (
        <Welcome health={health} />
      ) : (
        <>
          <OpenTurns {...open} health={health} />
          <LastDay hours={hours} />
          <RecentTurns listing={listing} groups={health.groups} />
        </>
      )}
    </Layout>
  );
}
