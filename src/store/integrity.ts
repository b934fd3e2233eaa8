import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

const CHECK = `
  const { parentPort, workerData } = require('node:worker_threads');
  const { DatabaseSync } = require(workerData.sqlite);
  const database = new DatabaseSync(workerData.path, { readOnly: true, timeout: 2000 });
  let verdict;
  try {
    verdict = database.prepare('PRAGMA quick_check(1)').all()[0].quick_check;
  } catch (error) {
    if (!/malformed|not a database/.test(error.message)) throw error;
  } finally {
    database.close();
  }
  parentPort.postMessage(verdict === 'ok');`;

/** What SQLite throws when it comes across damage by itself. */
export function damageError(): Error {
  return Object.assign(new Error('database disk image is malformed'), { code: 'ERR_SQLITE_ERROR', errcode: 11 });
}

/** Reads the whole file on another thread, since that can take seconds. */
export async function isSound(path: string): Promise<boolean> {
  const sqlite = createRequire(import.meta.url).resolve('@photostructure/sqlite');
  const [sound] = await once(new Worker(CHECK, { eval: true, workerData: { sqlite, path } }), 'message');
  return sound === true;
}
