import type { VNode } from 'preact';
import { WARNINGS } from '../../../core/turns/turn.js';
import { CAUSES } from '../../../journal/format.js';
import type { Choices } from '../../../store/choices.js';
import { OUTCOME_FILTERS } from '../../../store/filter.js';
import { foldCase } from '../../../store/fold-case.js';
import { useLinks } from '../links.js';
import type { Listing } from './view.js';

const OUTCOMES_FAILURE_FIRST = [...new Set(['failure', ...OUTCOME_FILTERS])];
const RARER = ['model', 'version', 'transport', 'warning', 'task', 'sort'] as const;
const IN_UTC = /\dZ$/;

interface ChoiceProps {
  name: 'group' | 'outcome' | 'cause' | (typeof RARER)[number];
  label: string;
  options: readonly string[];
  /** For the options whose words are not their value. The empty value is no choice. */
  words?: Record<string, string>;
  listing: Listing;
}

function Choice({ name, label, options, words = {}, listing }: ChoiceProps): VNode {
  const typed = (listing.filter ?? listing.typed)[name] ?? '';
  const chosen = options.find((option) => foldCase(option) === foldCase(typed)) ?? typed;
  const wordsFor = new Map(Object.entries({ '': 'Any', ...words }));
  return (
    <div>
      <label for={name}>{label}</label>
      <select id={name} name={name}>
        {[...new Set(['', ...options, chosen])].map((option) => (
          // With its id, the chosen option stays chosen when an update adds another before it.
          <option id={`${name}-${encodeURIComponent(option)}`} value={option} selected={option === chosen}>
            {wordsFor.get(option) ?? option}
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
export function Filters({ listing, choices }: { listing: Listing; choices: Choices }): VNode {
  const links = useLinks();
  const { typed } = listing;
  return (
    // With autocomplete, Back would put the values that were last chosen above the earlier list.
    <form id="filters" class="filters" action={links.list({})} aria-label="Filters" autocomplete="off">
      <div class="fields">
        <Choice name="group" label="Group" options={choices.groups} listing={listing} />
        <Choice
          name="outcome"
          label="Outcome"
          options={OUTCOMES_FAILURE_FIRST}
          words={{ failure: 'any failure' }}
          listing={listing}
        />
        <Choice name="cause" label="Cause" options={CAUSES} listing={listing} />
        <TimeField name="since" label="Since" listing={listing} />
        <TimeField name="until" label="Until" listing={listing} />
      </div>
      <details id="more-filters" open={RARER.some((name) => typed[name])}>
        <summary>More filters</summary>
        <div class="fields">
          <Choice name="model" label="Model" options={choices.models} listing={listing} />
          <Choice name="version" label="Codex version" options={choices.versions} listing={listing} />
          <Choice name="transport" label="Transport" options={choices.transports} listing={listing} />
          <Choice name="warning" label="Warning" options={WARNINGS} listing={listing} />
          <Choice name="task" label="Task" options={choices.tasks} listing={listing} />
          <Choice
            name="sort"
            label="Order"
            options={['duration']}
            words={{ '': 'Newest first', duration: 'Longest first' }}
            listing={listing}
          />
        </div>
      </details>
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
