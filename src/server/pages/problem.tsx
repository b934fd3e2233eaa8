import type { VNode } from 'preact';
import type { Health } from '../../service/health.js';
import { AmbiguousTurn, UnknownTurn } from '../../store/lookup.js';
import { grouped } from '../../core/explain/numbers.js';
import { sentence } from '../../core/explain/wording.js';
import { BareLayout, Layout } from './layout.js';
import { useLinks } from './links.js';
import { Troubles } from './troubles.js';
import { TurnTable } from './turn-table.js';

interface ProblemProps {
  error: Error;
  status: number;
  searched?: string;
  /** Given where being blind or behind could be the reason. */
  health?: Health;
}

function Explanation({ error, searched }: Pick<ProblemProps, 'error' | 'searched'>): VNode {
  const links = useLinks();
  if (error instanceof AmbiguousTurn) {
    return (
      <>
        <p>
          Choose one, or give more of the id.{' '}
          {error.total > error.candidates.length && (
            <>
              These are the newest {error.candidates.length} of {grouped(error.total)}.{' '}
              <a href={links.list({ id: searched })}>See them all</a>
            </>
          )}
        </p>
        <div class="card">
          <TurnTable records={error.candidates} wholeIds />
        </div>
      </>
    );
  }
  return (
    <>
      <p>{sentence(error.message)}</p>
      {error instanceof UnknownTurn && (
        <ul class="muted">
          <li>The start of an id is enough, and so is a link, a traceparent or a log line with the id in it.</li>
          <li>
            Turns are removed when they are older than <code class="unbroken">--retention-days</code>.
          </li>
          <li>Each service knows only the turns of its own host.</li>
        </ul>
      )}
    </>
  );
}

function titleFor(error: Error, status: number): string {
  if (error instanceof AmbiguousTurn) return 'More than one turn matches';
  if (error instanceof UnknownTurn) return 'No such turn';
  return status === 404 ? 'No such page' : 'This page cannot be shown';
}

export function ProblemPage({ error, status, searched, health }: ProblemProps): VNode {
  const links = useLinks();
  const title = titleFor(error, status);
  return (
    <Layout title={title} searched={searched}>
      {health && <Troubles health={health} />}
      <section class="problem">
        <h1>{title}</h1>
        <Explanation error={error} searched={searched} />
        <p class="actions">
          <a class="button" href={links.list({ outcome: 'failure' })}>
            Recent failures
          </a>
          <a class="button" href={links.home}>
            All turns
          </a>
        </p>
      </section>
    </Layout>
  );
}

const REFUSALS: Record<number, [title: string, advice: VNode]> = {
  401: [
    'The password is missing or wrong',
    <>
      Reload the page to try again. The password is the service's <code>TURNWATCH_PASSWORD</code>, and any user name
      will do.
    </>,
  ],
  403: [
    'This host name is not allowed',
    <>
      turnwatch answers only to the names that it was given, so that other web sites cannot read it. If this name is
      yours, start the service with <code class="unbroken">--allowed-host NAME</code>.
    </>,
  ],
};

/** Says no more than why the visitor was not let in. */
export function RefusalPage({ status }: { status: number }): VNode {
  const [title, advice] = REFUSALS[status] ?? ['This request cannot be read', 'Check the address for a typing error.'];
  return (
    <BareLayout title={title}>
      <section class="card sheet problem">
        <h1>{title}</h1>
        <p>{advice}</p>
      </section>
    </BareLayout>
  );
}
