import type { VNode } from 'preact';
import { Layout } from '../layout.js';
import { useLinks } from '../links.js';
import { isStalled } from '../readings.js';
import { Troubles } from '../troubles.js';
import { OpenIncidents } from './incidents.js';
import { LastDay } from './last-day.js';
import { OpenTurns } from './open-turns.js';
import { RecentTurns } from './recent-turns.js';
import { SetUp } from './set-up.js';
import type { HomeView } from './view.js';
import { WaitingMessages } from './waiting.js';

/** The title can be read on a tab that is not in front. */
function titleFor({ health, open }: HomeView): string {
  if (!health.ok) return 'Blind';
  const stalled = open.turns.find(({ record }) => isStalled(record));
  return stalled ? `Stalled: ${stalled.record.group}` : 'Turns';
}

export function HomePage(view: HomeView): VNode {
  const { health, empty, setUp, waiting, open, hours, listing } = view;
  const links = useLinks();
  return (
    <Layout title={titleFor(view)} current="Turns" live={links.list(listing.typed)}>
      <h1 class="unseen">Turns</h1>
      <Troubles health={health} />
      {setUp && !empty && (
        <p id="not-set-up" class="notice running">
          <strong>{health.watchesBot ? 'No bot has had a turn yet.' : 'No bot is watched.'}</strong>{' '}
          <a href="#set-up">See the set-up steps</a>
        </p>
      )}
      {(!empty || waiting.total > 0) && <WaitingMessages {...waiting} blind={!health.ok} />}
      <OpenIncidents incidents={view.incidents} now={waiting.now} />
      {!empty && (
        <>
          <OpenTurns {...open} health={health} />
          <LastDay hours={hours} group={listing.filter?.group} />
          <RecentTurns listing={listing} choices={view.choices} />
        </>
      )}
      {setUp && <SetUp {...setUp} health={health} empty={empty} />}
    </Layout>
  );
}
