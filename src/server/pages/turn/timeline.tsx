import type { VNode } from 'preact';
import { grouped } from '../../../core/explain/numbers.js';
import type { Row, Waterfall } from '../../../outputs/tracing/waterfall.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { duration, plural } from '../../../core/explain/wording.js';
import { useLinks } from '../links.js';
import { percent, Tag } from '../marks.js';
import { blindStretch, isStalled } from '../readings.js';
import { Terms } from '../terms.js';
import { Axis, extentOf, type Stretch } from './axis.js';
import { outlineOf, SPANS_PER_PAGE, type Fold } from './outline.js';
import { Cells, SpanRow } from './span-row.js';

interface TimelineProps {
  record: TurnRecord;
  waterfall: Waterfall;
  /** Shows the spans from this number on, counting from 1, instead of the outline. */
  from?: number;
}

/** The client's timer, if it is what a stalled turn is heading for. */
function timerOf(record: TurnRecord, origin: number): Stretch | undefined {
  const { durationSeconds, secondsLeft } = record;
  if (secondsLeft === null || !isStalled(record)) return undefined;
  return { start: origin, end: origin + (durationSeconds + secondsLeft) * 1000 };
}

/** A stalled turn's axis runs on to the client's timer. A page of spans is zoomed to. */
function axisFor({ record, waterfall }: TimelineProps, page: Row[] | undefined): Axis {
  const origin = waterfall.rows[0]!.span.start;
  const steps = page?.map(({ span }) => span).filter(({ role }) => role !== 'turn');
  const { start, end } = extentOf(steps?.length ? steps : [waterfall, timerOf(record, origin) ?? waterfall]);
  return new Axis(origin, start, end);
}

function Backdrop({ axis, blind }: { axis: Axis; blind?: Stretch }): VNode {
  const [from, to] = blind ? [Math.max(0, axis.place(blind.start)), Math.min(1, axis.place(blind.end))] : [0, 0];
  return (
    <svg class="backdrop" aria-hidden="true">
      <pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="2" height="6" />
      </pattern>
      {to > from && <rect class="blind" x={percent(from)} width={percent(to - from)} height="100%" />}
      {axis.ticks().map(({ place }) => (
        <line x1={percent(place)} x2={percent(place)} y2="100%" />
      ))}
    </svg>
  );
}

function Ruler({ axis }: { axis: Axis }): VNode {
  return (
    <div class="line ruler" aria-hidden="true">
      <span class="label">Span</span>
      <span class="figure at">At</span>
      <span class="figure took">Took</span>
      <svg class="track">
        {axis.ticks().map(({ place, label }) => (
          <text x={percent(place)} y="14" text-anchor={place < 0.04 ? 'start' : place > 0.96 ? 'end' : 'middle'}>
            {label}
          </text>
        ))}
      </svg>
    </div>
  );
}

function FoldRow({ fold: { from, spans }, id, axis }: { fold: Fold; id: string; axis: Axis }): VNode {
  const links = useLinks();
  const errors = spans.filter(({ error }) => error).length;
  return (
    <a class="line span fold" id={`fold-${from}`} href={links.spans(id, from)}>
      <Cells kind="fold" depth={1} axis={axis} {...extentOf(spans)}>
        <span class="name">{grouped(spans.length)} more spans</span>{' '}
        {errors > 0 && <Tag tone="bad">{plural(errors, 'error')}</Tag>}
      </Cells>
    </a>
  );
}

/** The client's side of the turn, which has no spans. */
function ClientRows({ record, axis, blind }: { record: TurnRecord; axis: Axis; blind?: Stretch }): VNode {
  const client = record.client ?? 'Client';
  const left = duration(record.secondsLeft ?? 0);
  const rows = [
    { kind: 'blind', stretch: blind, name: `${client} blind`, note: 'not told of the fault' },
    { kind: 'timeout', stretch: timerOf(record, axis.origin), name: `${client}'s timer`, note: `${left} left` },
  ] as const;
  return (
    <>
      {rows.map(
        ({ kind, stretch, name, note }) =>
          stretch &&
          axis.shows(stretch) && (
            <div class={`line span ${kind}`} id={`client-${kind}`}>
              <Cells kind={kind} depth={0} axis={axis} {...stretch}>
                <span class="name">{name}</span> <Tag>{note}</Tag>
              </Cells>
            </div>
          ),
      )}
    </>
  );
}

function Paging({ id, first, total }: { id: string; first: number; total: number }): VNode {
  const links = useLinks();
  const next = first + SPANS_PER_PAGE;
  return (
    <nav class="actions paging" aria-label="Pages of spans">
      <a class="button" href={links.spans(id)}>
        Whole turn
      </a>
      {first > 1 && (
        <a class="button" href={links.spans(id, Math.max(1, first - SPANS_PER_PAGE))}>
          Earlier spans
        </a>
      )}
      {next <= total && (
        <a class="button" rel="next" href={links.spans(id, next)}>
          Later spans
        </a>
      )}
    </nav>
  );
}

export function Timeline(props: TimelineProps): VNode {
  const { record, waterfall, from } = props;
  const { rows } = waterfall;
  const first = Math.min(from ?? 1, rows.length);
  const page = from === undefined ? undefined : rows.slice(first - 1, first - 1 + SPANS_PER_PAGE);
  const axis = axisFor(props, page);
  const seconds = blindStretch(record);
  const blind = seconds && { start: axis.origin + seconds.from * 1000, end: axis.origin + seconds.to * 1000 };
  return (
    <section id="timeline" aria-labelledby="timeline-title">
      <div class="heading">
        <h2 id="timeline-title">Timeline</h2>
        <p class="muted">
          {page
            ? `Spans ${grouped(first)} to ${grouped(first + page.length - 1)} of ${grouped(rows.length)}.`
            : `${grouped(rows.length)} ${rows.length === 1 ? 'span' : 'spans'}.`}{' '}
          Open one for its attributes. × marks an error.
        </p>
      </div>
      <div class="card waterfall">
        <Ruler axis={axis} />
        <div class="lines">
          <Backdrop axis={axis} blind={blind} />
          {(page ?? outlineOf(rows)).map((line) =>
            'spans' in line ? <FoldRow fold={line} id={record.id} axis={axis} /> : <SpanRow {...line} axis={axis} />,
          )}
          <ClientRows record={record} axis={axis} blind={blind} />
        </div>
      </div>
      <Terms records={[record]} />
      {page && <Paging id={record.id} first={first} total={rows.length} />}
    </section>
  );
}
