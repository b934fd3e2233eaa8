import { fields, type Fields } from '../../json.js';
import { openSession, QueryWatch, switchOff, type Query } from './query.js';

export { seamOf } from '../seam.js';

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** The query whose code is running, for each provider whose runtime has been decorated. */
const running = new WeakMap<object, QueryWatch | undefined>();
let switchedOff = false;

function giveUp(provider: Fields): void {
  if (running.has(provider)) running.set(provider, undefined);
  if (!switchedOff) switchOff(openSession());
  switchedOff = true;
}

/** Gives the provider a runtime of its own that watches each spawn. The shared one is left as it is. */
function decorateRuntime(provider: Fields): void {
  if (running.has(provider)) return;
  const runtime = fields(provider.runtime);
  if (typeof runtime.spawnCodexAppServer !== 'function') throw new TypeError('no runtime');
  const spawnCodexAppServer: Method = (...args) => {
    const spawn = (): unknown => (runtime.spawnCodexAppServer as Method)(...args);
    const watch = running.get(provider);
    return watch ? watch.spawn(spawn) : spawn();
  };
  provider.runtime = Object.create(runtime, { spawnCodexAppServer: { value: spawnCodexAppServer, enumerable: true } });
}

function isQuery(value: unknown): value is Query {
  const query = fields(value);
  return [query.push, query.abort, fields(query.events).next].every((method) => typeof method === 'function');
}

/** Wraps `CodexProvider.prototype.query`. It does no I/O until the first query. */
export function watchProvider(providerClass: unknown): void {
  const prototype = fields((providerClass as Fields | undefined)?.prototype);
  const original = prototype.query as Method | undefined;
  if (typeof original !== 'function') return;
  prototype.query = function (this: Fields, ...args: unknown[]): unknown {
    let watch: QueryWatch | undefined;
    try {
      decorateRuntime(this);
      watch = new QueryWatch(fields(args[0]).prompt);
      running.set(this, watch);
    } catch {
      giveUp(this);
    }
    const query = original.apply(this, args);
    try {
      if (isQuery(query)) watch?.attach(query, () => running.set(this, watch));
      else giveUp(this);
    } catch {
      giveUp(this);
    }
    return query;
  };
}
