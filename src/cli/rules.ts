import { thresholdsFor } from '../core/incidents/alerts.js';
import { INSTANCE_PLACEHOLDER } from '../outputs/rules/settings.js';
import { rulesFile } from '../outputs/rules/rules.js';
import { BadValue } from '../user-error.js';

interface Options {
  silentAfter: number;
  followUpAfter?: number;
  ackTimeout?: number;
  failuresInARow: number;
  hiddenRetries: number;
  headroom: number;
  hold: number;
  job: string;
  publicUrl: string;
  runbookUrl?: string;
}

function whole(option: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new BadValue(`${option} is ${value}, but must be a whole number from ${least} to ${most}`);
}

/** A link goes into a Prometheus template, which would run what is in braces, and from there into a chat. */
function checkLink(option: string, link: string): void {
  if (/[{}#\s]/.test(link)) throw new BadValue(`${option} must have no braces, spaces or # in it`);
  if (/^[^/]*\/\/[^/]*@/.test(link)) throw new BadValue(`${option} must have no user or password in it`);
}

export function rules(options: Options): void {
  const { job, publicUrl, runbookUrl } = options;
  checkLink('--public-url', publicUrl.replaceAll(INSTANCE_PLACEHOLDER, 'host'));
  if (publicUrl.includes('?')) throw new BadValue('--public-url must have no query in it');
  if (runbookUrl) checkLink('--runbook-url', runbookUrl);
  else if (publicUrl.includes(INSTANCE_PLACEHOLDER))
    throw new BadValue(`give --runbook-url too: not every alert has an instance to put in ${INSTANCE_PLACEHOLDER}`);
  process.stdout.write(
    rulesFile({
      ...thresholdsFor(options.silentAfter, options.followUpAfter, options.ackTimeout),
      failuresInARow: whole('--failures-in-a-row', options.failuresInARow, 2, 1000),
      hiddenRetriesPerDay: whole('--hidden-retries', options.hiddenRetries, 1, 1000),
      headroomPercent: whole('--headroom', options.headroom, 1, 99),
      holdSeconds: whole('--hold', options.hold, 1, 3600),
      job,
      publicUrl: publicUrl.replace(/\/+$/, ''),
      runbookUrl,
    }),
  );
}
