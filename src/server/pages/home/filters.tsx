import type { VNode } from 'preact';
import { CAUSES } from '../../../journal/format.js';
import { OUTCOME_FILTERS } from '../../../store/filter.js';
import { foldCase } from '../../../store/fold-case.js';
import { useLinks } from '../links.js';
import type { Listing } from './view.js';

const OUTCOMES_FAILURE_FIRST = [...new Set(['failure', ...OUTCOME_FILTERS])];
const IN_UTC = /\dZ$/;

interface ChoiceProps {
  name: 'group' | 'outcome' | 'cause';
  label: string;
  options: readonly string[];
  listing: Listing;
}

function Choice({ name, label, options, listing }: ChoiceProps): VNode {
  const typed = (listing.filter ?? listing.typed)[name];
  const chosen = typed && (options.find((option) => foldCase(option) === foldCase(typed)) ?? typed);
  return (
    <div>
      <label for={name}>{label}</label>
      <select id={name} name={name}>
        <option value="">Any</option>
        {[...new Set(chosen ? [...options, chosen] : options)].map((option) => (
          // With its id, the chosen option stays chosen when an update adds another before it.
          <option id={`${name}-${encodeURIComponent(option)}`} value={option} selected={option === chosen}>
            {name === 'outcome' && option === 'failure' ? 'any failure' : option}
          </option>
        ))}
      </select>
    </div>
  );
}

function TimeField({ name, label, listing }: { name: 'since' | 'until'; label: string; listing: Listing }): VNode {
  const typed = listing.typed[name]?.trim() ?? '';
  const isZoned = IN_UTC.test(typed) || listing.typed.zone;
  return (
    <div>
      <label for={name}>{label}</label>
      <input
        id={name}
        name={name}
        value={typed}
        data-instant={isZoned ? listing.filter?.[name] : undefined}
        placeholder={name === 'since' ? '3h, yesterday, Jan 3' : 'now'}
        autocapitalize="off"
      />
    </div>
  );
}

/** A plain form, so that every filter is in the address. */
export function Filters({ listing, groups }: { listing: Listing; groups: string[] }): VNode {
  const links = useLinks();
  const { typed } = listing;
  return (
    // With autocomplete, Back would put the values that were last chosen above the earlier list.
    <form id="filters" class="filters" action={links.list({})} aria-label="Filters" autocomplete="off">
      <Choice name="group" label="Group" options={groups} listing={listing} />
      <Choice name="outcome" label="Outcome" options={OUTCOMES_FAILURE_FIRST} listing={listing} />
      <Choice name="cause" label="Cause" options={CAUSES} listing={listing} />
      <TimeField name="since" label="Since" listing={listing} />
      <TimeField name="until" label="Until" listing={listing} />
      {(['id', 'limit', 'zone'] as const).map(
        (name) => typed[name] && <input type="hidden" name={name} value={typed[name]} />,
      )}
      <div class="actions">
        <button>Filter</button>
        {Object.values(typed).some(Boolean) && (
          <a class="button" href={links.list({})}>
            Clear
          </a>
        )}
      </div>
    </form>
  );
}
