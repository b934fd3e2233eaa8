import type { VNode } from 'preact';
import { diagnose } from '../../../core/explain/diagnosis.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { duration } from '../../../core/explain/wording.js';
import { useLinks } from '../links.js';
import { toneOf } from '../marks.js';
import { blindStretch, lacksLog } from '../readings.js';
import { SilenceMeter } from '../silence-meter.js';
import { runbookFor } from './runbook.js';
import { OwedMessages } from './send-again.js';

function Figures({ record }: { record: TurnRecord }): VNode {
  const blind = blindStretch(record);
  const unseen = lacksLog(record) ? 'unknown' : 'none';
  const figures = {
    Duration: record.durationSeconds,
    'Longest silence': record.longestSilenceSeconds,
    'First output': record.timeToFirstOutputSeconds ?? 'none',
    'First fault': record.timeToFirstFaultSeconds ?? unseen,
    'First error': record.timeToFirstErrorSeconds ?? 'none',
    'Client blind for': blind ? blind.to - blind.from : unseen,
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, seconds]) => (
        <div>
          <dt>{name}</dt>
          {typeof seconds === 'number' ? <dd>{duration(seconds)}</dd> : <dd class="muted">{seconds}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** The diagnosis and what to do, which is what a tired reader came for. */
export function Verdict({ record, stallSeconds }: { record: TurnRecord; stallSeconds: number }): VNode {
  const { findings, nextStep } = diagnose(record);
  const links = useLinks();
  const [headline, ...rest] = findings;
  return (
    <section id="verdict" class={`card verdict ${toneOf(record)}`} aria-label="Diagnosis">
      <div class="findings">
        <p class="headline">{headline}</p>
        {rest.length > 0 && (
          <ul>
            {rest.map((finding) => (
              <li>{finding}</li>
            ))}
          </ul>
        )}
        {record.outcome === 'open' && <SilenceMeter record={record} stallSeconds={stallSeconds} />}
      </div>
      <div class="advice">
        {nextStep && (
          <div id="next-step">
            <h2>Next step</h2>
            <p>{nextStep}</p>
            <a class="target" href={links.runbook(runbookFor(record, stallSeconds))}>
              Open the runbook
            </a>
          </div>
        )}
        <OwedMessages record={record} />
      </div>
      <Figures record={record} />
    </section>
  );
}
