import type { VNode } from 'preact';
import { DEFAULT_DAYS } from '../../../core/trends/period.js';
import type { TypedQuestion } from '../../../outputs/report/report.js';
import { useLinks } from '../links.js';

const USUAL_PERIODS = { Week: '7d', Month: `${DEFAULT_DAYS}d`, Quarter: '91d', Year: '365d' };

interface FormProps {
  typed: TypedQuestion;
  groups: string[];
  /** The name of the group that the report is about. */
  chosen: string | null | undefined;
}

export function QuestionForm({ typed, groups, chosen }: FormProps): VNode {
  const links = useLinks();
  const current = typed.until ? undefined : typed.since || USUAL_PERIODS.Month;
  return (
    <form id="filters" class="filters" action={links.report({})} aria-label="Period and group" autocomplete="off">
      <div class="fields">
        <div>
          <label for="group">Group</label>
          <select id="group" name="group">
            <option value="">All</option>
            {groups.map((name) => (
              <option selected={name === chosen}>{name}</option>
            ))}
          </select>
        </div>
        <div>
          <label for="since">Since</label>
          <input id="since" name="since" value={typed.since} placeholder="30d, last week, Jan 3" autocapitalize="off" />
        </div>
        <div>
          <label for="until">Until</label>
          <input id="until" name="until" value={typed.until} placeholder="now" autocapitalize="off" />
        </div>
      </div>
      <nav class="periods" aria-label="Usual periods">
        {Object.entries(USUAL_PERIODS).map(([name, since]) => (
          <a
            class="button"
            href={links.report({ group: chosen ?? undefined, since })}
            aria-current={since === current ? 'true' : undefined}
          >
            {name}
          </a>
        ))}
      </nav>
      <div class="actions">
        <button>Show</button>
      </div>
    </form>
  );
}
