import type { VNode } from 'preact';
import type { Health } from '../../service/health.js';
import { AmbiguousTurn, UnknownTurn } from '../../store/lookup.js';
import { sentence } from '../../core/explain/wording.js';
import { Layout } from './layout.js';
import { useLinks } from './links.js';
import { Troubles } from './troubles.js';
import { TurnTable } from './turn-table.js';

interface ProblemProps {
  error: Error;
  searched?: string;
  /** Given where being blind or behind could be the reason. */
  health?: Health;
}

function Explanation({ error }: { error: Error }): VNode {
  if (error instanceof AmbiguousTurn) {
    return (
      <>
        <p>Choose one of these, or give more of the id.</p>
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

function titleFor(error: Error): string {
  if (error instanceof AmbiguousTurn) return 'More than one turn matches';
  return error instanceof UnknownTurn ? 'No such turn' : 'This page cannot be shown';
}

export function ProblemPage({ error, searched, health }: ProblemProps): VNode {
  const links = useLinks();
  const title = titleFor(error);
  return (
    <Layout title={title} searched={searched}>
      {health && <Troubles health={health} />}
      <section class="problem">
        <h1>{title}</h1>
        <Explanation error={error} />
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
