import type { VNode } from 'preact';
import type { Health } from '../../service/health.js';
import { useLinks } from './links.js';
import { Icon, type Tone } from './marks.js';

const MAX_SHOWN = 4;

interface NoticeProps {
  tone: Tone;
  title: string;
  lines: string[];
  /** The anchor of its runbook. */
  runbook?: string;
}

function Notice({ tone, title, lines, runbook }: NoticeProps): VNode | null {
  const links = useLinks();
  if (lines.length === 0) return null;
  const items = lines.map((line) => <li>{line}</li>);
  return (
    <section id={`trouble-${tone}`} class={`notice ${tone}`} aria-label={title}>
      <strong>
        <Icon tone={tone} /> {title}
      </strong>
      <ul>{items.slice(0, MAX_SHOWN)}</ul>
      {items.length > MAX_SHOWN && (
        <details>
          <summary>and {items.length - MAX_SHOWN} more</summary>
          <ul>{items.slice(MAX_SHOWN)}</ul>
        </details>
      )}
      {runbook && (
        <a class="target" href={links.runbook(runbook)}>
          Open the runbook
        </a>
      )}
    </section>
  );
}

/** A quiet page must not pass for a quiet bot, so whatever turnwatch cannot see comes before all else. */
export function Troubles({ health }: { health: Health }): VNode {
  // A refusal that blinds its group has been said above.
  const warnings = health.warnings.filter(
    ({ kind, message }) => kind !== 'refusal' || !health.blind.some(({ group }) => message.startsWith(`${group}: `)),
  );
  return (
    <>
      <Notice
        tone="bad"
        title="turnwatch is blind: turns may be missing or out of date"
        lines={health.errors}
        runbook={health.blind.length > 0 ? 'turnwatchgroupblind' : 'turnwatchnotreading'}
      />
      <Notice tone="warning" title="turnwatch needs attention" lines={warnings.map(({ message }) => message)} />
    </>
  );
}
