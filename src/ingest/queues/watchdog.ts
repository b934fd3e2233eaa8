// A thread of the reading process. The main thread cannot notice that its parent has died while it is inside a query.
import { workerData } from 'node:worker_threads';

setInterval(() => process.ppid !== workerData && process.kill(process.pid, 'SIGKILL'), 500);
