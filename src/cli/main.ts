#!/usr/bin/env node
import { exitOnUserError } from '../user-error.js';

const [command, ...rest] = process.argv.slice(2);
await exitOnUserError(async () => {
  // The tap sits between a bot and its model, so it loads the shim and nothing else.
  if (command === 'tap') (await import('./tap.js')).tap(rest);
  else if (command === 'help' && rest[0] === 'tap') (await import('./tap.js')).tap(['--help']);
  else await (await import('./program.js')).run(process.argv);
});
