import { existsSync } from 'node:fs';
import { checkNanoClaw, type Check } from '../nanoclaw/checks.js';
import { NanoClaw } from '../nanoclaw/tree.js';
import { plural } from '../core/explain/wording.js';
import { UserError } from '../user-error.js';
import { askService, checkExport, checkNotices, checkService, SESSIONS } from './service-checks.js';
import { localUrl, receiversFrom, type ServiceSettings } from './service-settings.js';
import { inert, styled } from './terminal.js';
import { folder } from './values.js';

export async function doctor(dir: string | undefined, settings: ServiceSettings & { notify?: boolean }): Promise<void> {
  const receivers = receiversFrom(settings);
  const url = localUrl(settings.host, settings.port);
  const answer = await askService(url);
  const health = 'watching' in answer ? answer : undefined;
  const named = dir ? [folder('the folder', dir)] : settings.nanoclaw;
  const served = (health?.watching ?? [])
    .flatMap(({ path }) => (path.endsWith(SESSIONS) ? path.slice(0, -SESSIONS.length) : []))
    .filter((root) => existsSync(root));
  const installs = (named.length > 0 ? named : served).map((root) => new NanoClaw(root));
  const folders = [...installs.map(({ sessions }) => sessions), ...settings.journals];
  const groups = installs.flatMap((nanoclaw) => nanoclaw.groups().map(({ name }) => name));

  const checks: Check[] = [
    ...(await Promise.all(installs.map((nanoclaw) => checkNanoClaw(nanoclaw, Date.now())))).flat(),
    ...(installs.length === 0
      ? [{ finding: 'No NanoClaw install was named, so no shim was checked.', skipped: true }]
      : []),
    ...('watching' in answer ? checkService(answer, url, folders, groups) : [answer]),
    await checkExport(health),
    ...(settings.notify ? await checkNotices(receivers, health) : []),
  ];
  for (const { finding, remedy, skipped } of checks) {
    const mark = remedy ? styled('red', 'FAIL') : skipped ? styled('dim', 'note') : styled('green', 'ok  ');
    console.log(`${mark}  ${inert(finding)}${remedy ? `\n      ${inert(remedy)}` : ''}`);
  }
  const failed = checks.filter(({ remedy }) => remedy).length;
  if (failed > 0) throw new UserError(`${plural(failed, 'check')} failed`);
}
