import type { VNode } from 'preact';
import { CAUSES } from '../../../journal/format.js';
import { OUTCOME_FILTERS } from '../../../store/filter.js';
import { useLinks } from '../links.js';
import type { Listing } from './view.js';

const AGE = /^[\d.]+ ?[a-z]$/i;
const OUTCOMES_FAILURE_FIRST = [...new Set(['failure', ...OUTCOME_FILTERS])];

interface ChoiceProps {
  name: 'group' | 'outcome' | 'cause';
  label: string;
  options: readonly string[];
  listing: Listing;
}

function Choice({ name, label, options, listing }: ChoiceProps): VNode {
  const chosen = (listing.filter ?? listing.typed)[name];
  return (
    <div>
      <label for={name}>{label}</label>
      <select id={name} name={name}>
        <option value="">Any</option>
        {[...new Set(chosen ? [...options, chosen] : options)].map((option) => (
          <option value={option} selected={option === chosen}>
            {name === 'outcome' && option === 'failure' ? 'any failure' : option}
          </option>
        ))}
      </select>
    </div>
  );
}

function TimeField({ name, label, listing }: { name: 'since' | 'until'; label: string; listing: Listing }): VNode {
  const typed = listing.typed[name]?.trim() ?? '';
  const instant = AGE.test(typed) ? undefined : listing.filter?.[name];
  return (
    <div>
      <label for={name}>{label}</label>
      <input
        id={name}
        name={name}
        value={typed}
        data-instant={instant ?? ''}
        placeholder="3h, or 2027-01-02 15:00"
        autocomplete="off"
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
    <form id="filters" class="filters" action={links.list({})} aria-label="Filters" data-keep>
      <Choice name="group" label="Group" options={groups} listing={listing} />
      <Choice name="outcome" label="Outcome" options={OUTCOMES_FAILURE_FIRST} listing={listing} />
      <Choice name="cause" label="Cause" options={CAUSES} listing={listing} />
      <TimeField name="since" label="Since" listing={listing} />
      <TimeField name="until" label="Until" listing={listing} />
      {(['id', 'limit'] as const).map((name) => typed[name] && <input type="hidden" name={name} value={typed[name]} />)}
      <div class="actions">
        <button>Filter</button>
        {Object.values(typed).some(Boolean) && <a href={links.list({})}>Clear</a>}
      </div>
    </form>
  );
}
