import { Session } from 'node:inspector';

const CHECK_EVERY_MS = 10_000;
const QUIET_CPU_SHARE = 0.05;
const WORTH_RETURNING_BYTES = 24 * 1024 * 1024;

/**
 * On a large host V8 keeps up to 200 MB of empty heap after one burst of reading. This has it give that back once the
 * process is quiet. V8's own thrifty mode would instead slow reading by 40% and triple the slowest lookups.
 */
export function returnMemoryWhenQuiet(): void {
  let cpu = process.cpuUsage();
  let heapAfterLast = 0;
  setInterval(() => {
    const { user, system } = process.cpuUsage(cpu);
    cpu = process.cpuUsage();
    const quiet = (user + system) / 1000 < CHECK_EVERY_MS * QUIET_CPU_SHARE;
    if (!quiet || process.memoryUsage().heapTotal - heapAfterLast < WORTH_RETURNING_BYTES) return;
    // A session within the process, which opens no port.
    const session = new Session();
    session.connect();
    session.post('HeapProfiler.collectGarbage', () => {
      heapAfterLast = process.memoryUsage().heapTotal;
      // Disconnecting from within its own callback can hang the session.
      setImmediate(() => session.disconnect());
    });
  }, CHECK_EVERY_MS).unref();
}
