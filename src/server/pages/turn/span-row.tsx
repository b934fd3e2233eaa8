import type { ComponentChildren, VNode } from 'preact';
import { GEN_AI } from '../../../outputs/tracing/attributes.js';
import type { Span } from '../../../outputs/tracing/spans.js';
import { momentOf, type Row } from '../../../outputs/tracing/waterfall.js';
import { duration } from '../../../core/explain/wording.js';
import { Tag, Time, type Tone } from '../marks.js';
import type { Axis } from './axis.js';
import { Bar, type BarProps } from './bar.js';

const DEEPEST_INDENT = 5;
const NOTE_TONES: Record<string, Tone> = {
  hidden: 'warning',
  pending: 'warning',
  unknown: 'warning',
  lost: 'bad',
  unanswered: 'bad',
  failed: 'bad',
  answered: 'good',
  recovered: 'good',
};

/** What a span is, in the operator's words. Its name in a tracing backend is among its details. */
function labelOf({ role, attributes }: Span, depth: number): string {
  switch (role) {
    case 'turn':
      return depth === 0 ? 'Turn' : 'Sub-agent';
    case 'startup':
      return 'Start-up';
    case 'chat':
      return 'Model call';
    case 'attempt':
      return 'Attempt';
    case 'retry':
      return `Retry ${String(attributes['turnwatch.retry.number'])}`;
    case 'tool':
      return `Tool ${String(attributes[GEN_AI.tool])}`;
    case 'compaction':
      return 'Compaction';
    case 'approval':
      return 'Approval';
    case 'hook':
      return `Hook ${String(attributes['turnwatch.hook.event'])}`;
    case 'review':
      return 'Review';
    case 'safety_check':
      return 'Safety check';
    case 'rescue':
      return 'Rescue';
    case 'steer':
      return ['Steer', ...[attributes['turnwatch.steer.messages'] ?? []].flat()].join(' #');
    case 'stall':
      return 'Silence';
    case 'timeout':
      return 'Timeout';
  }
}

/** The cells that every line of the waterfall has. */
export function Cells({ depth, children, ...bar }: BarProps & { depth: number; children: ComponentChildren }): VNode {
  const offset = (momentOf({ ...bar, role: bar.kind }) - bar.axis.origin) / 1000;
  return (
    <>
      <span class={`label depth-${Math.min(depth, DEEPEST_INDENT)}`}>{children}</span>
      <span class="figure at">
        <span class="word">at </span>
        {offset === 0 ? '0 s' : (offset < 0 ? '−' : '') + duration(Math.abs(offset))}
      </span>
      <span class="figure took">
        {bar.kind !== 'timeout' && bar.kind !== 'rescue' && (
          <>
            <span class="word"> for </span>
            {duration((bar.end - bar.start) / 1000)}
          </>
        )}
      </span>
      <Bar {...bar} />
    </>
  );
}

function Attributes({ span }: { span: Span }): VNode {
  const entries = Object.entries({ name: span.name, 'span id': span.spanId, ...span.attributes });
  return (
    <div class="attributes">
      <dl>
        <dt>start</dt>
        <dd>
          <Time at={span.start} format="full" />
        </dd>
        {entries.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{String(value)}</dd>
          </>
        ))}
      </dl>
    </div>
  );
}

export function SpanRow({ span, depth, axis }: Row & { axis: Axis }): VNode {
  const label = labelOf(span, depth);
  const notes = span.note.split(', ').filter((note) => note && note !== 'sub-agent' && !label.endsWith(` ${note}`));
  return (
    <details id={`span-${span.spanId}`} class={`span ${span.role}${span.error ? ' failed' : ''}`}>
      <summary class="line">
        <Cells kind={span.role} start={span.start} end={span.end} failed={span.error !== null} {...{ axis, depth }}>
          <span class="name">{label}</span>
          {notes.map((note) => (
            <>
              {' '}
              <Tag tone={NOTE_TONES[note]}>{note}</Tag>
            </>
          ))}
          {span.error && <span class="unseen"> (error)</span>}
        </Cells>
      </summary>
      <Attributes span={span} />
    </details>
  );
}
