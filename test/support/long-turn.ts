import type { Journal } from './journal.js';

/** A turn of over 5,000 spans: 1,700 tool calls, with a hidden retry, a failed tool and a lost steer deep inside. */
export function longTurn(journal: Journal) {
  journal.start([1]);
  for (let step = 1; step <= 1700; step++) {
    if (step === 800) journal.hiddenRetry();
    if (step === 1200) journal.steer([3]);
    journal.at(step * 0.35 - 0.1).tool(`call_${step}`, step === 400 ? 'flaky.tool' : 'commandExecution');
    journal.at(step * 0.35).toolDone(`call_${step}`, step === 400);
  }
  return journal.at(600).timeOut();
}
