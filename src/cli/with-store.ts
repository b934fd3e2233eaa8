import { Database } from '../store/database.js';
import { asUserError } from '../store/errors.js';
import { isServed } from '../store/lock.js';

/** Runs a command's reads on the store, whether or not the service runs. */
export function withStore<T>(data: string, use: (database: Database) => T): T {
  const database = Database.openForReading(data);
  try {
    if (!isServed(data))
      console.error('The service is not running, so whatever has happened since it stopped is missing here.');
    return use(database);
  } catch (error) {
    throw asUserError(error, data);
  } finally {
    database.close();
  }
}
