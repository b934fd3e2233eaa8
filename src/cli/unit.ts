import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../package.js';
import { BadValue } from '../user-error.js';
import { folder } from './values.js';

function forSystemd(word: string): string {
  return JSON.stringify(word).replace(/[%$]/g, (character) => character + character);
}

function forPlist(word: string): string {
  return `<string>${word.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`;
}

/** A service manager has neither the operator's PATH nor their version manager, so the unit names both programs in full. */
export function unit(kind: string): void {
  const [node, main] = [process.execPath, packagePath('dist/cli/main.js')];
  // The service must find the same settings and the same store as the commands in this shell.
  const inherited = ['TURNWATCH_SETTINGS', 'TURNWATCH_DATA', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME'].filter(
    (name) => process.env[name],
  );
  const command = [
    ...(inherited.length > 0 ? ['/usr/bin/env'] : []),
    ...inherited.map((name) => `${name}=${folder(name, process.env[name]!)}`),
    node,
    main,
  ];
  const template = (file: string): string => readFileSync(packagePath(`nanoclaw/units/${file}`), 'utf8');
  switch (kind.trim().toLowerCase()) {
    case 'systemd':
      return console.log(
        template('turnwatch.service')
          .replace('/usr/bin/env turnwatch', () => command.map(forSystemd).join(' '))
          .trimEnd(),
      );
    case 'launchd':
      return console.log(
        template('turnwatch.plist')
          .replace(/<string>\/usr\/bin\/env<\/string>(\s+)<string>turnwatch<\/string>/, (_, gap: string) =>
            command.map(forPlist).join(gap),
          )
          .replaceAll(forPlist('/tmp/turnwatch.log'), () => forPlist(join(homedir(), 'Library/Logs/turnwatch.log')))
          .trimEnd(),
      );
    default:
      throw new BadValue(`${JSON.stringify(kind)} is neither systemd nor launchd`);
  }
}
