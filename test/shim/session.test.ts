import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { JournalFile } from '../../src/shim/journal-file.js';
import { Session } from '../../src/shim/session.js';
import { FakeClock, NOON } from '../support/clock.js';
import { tempDir, write } from '../support/files.js';

const DAY = 86_400_000;
const beat = (session: Session) => session.observe((observer) => observer.note({ type: 'heartbeat' }));
const numbersIn = (path: string) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).n);

afterEach(() => vi.restoreAllMocks());

function blockedSession() {
  const complaints = vi.spyOn(console, 'error').mockImplementation(() => {});
  const obstacle = write(join(tempDir(), 'journals'), 'a file where the folder should be');
  return { complaints, obstacle, session: new Session({ folder: join(obstacle, 'family'), shim: 'tap' }) };
}

test('a journal that cannot be written is reported once, and written in full when it can be', () => {
  const { complaints, obstacle, session } = blockedSession();
  for (let count = 0; count < 3; count++) beat(session);
  rmSync(obstacle);
  session.close();
  expect(complaints.mock.calls).toEqual([[expect.stringContaining('cannot write the journal')]]);
  expect(numbersIn(session.file.path)).toEqual([0, 1, 2, 3, 4]);
});

test('what waits in memory is bounded, and what is dropped leaves a gap in the numbers', () => {
  const { obstacle, session } = blockedSession();
  for (let count = 0; count < 30_000; count++) beat(session);
  rmSync(obstacle);
  beat(session);
  session.close();
  const numbers = numbersIn(session.file.path);
  expect(numbers.length).toBeLessThan(20_000);
  expect(numbers.at(-1)).toBe(30_002);
});

test('a bug in the observer is reported as one, and leaves a gap after the facts that came before it', () => {
  const complaints = vi.spyOn(console, 'error').mockImplementation(() => {});
  const session = new Session({ folder: tempDir(), shim: 'tap' });
  for (let count = 0; count < 2; count++)
    session.observe((observer) => {
      observer.note({ type: 'heartbeat' });
      throw new TypeError('MARK_ the wire');
    });
  expect(numbersIn(session.file.path)).toEqual([0, 1, 3]);
  session.close();
  expect(numbersIn(session.file.path)).toEqual([0, 1, 3, 5]);
  expect(complaints.mock.calls).toEqual([[expect.stringMatching(/^turnwatch: a bug in the shim .* \(TypeError\)\./)]]);
});

test('a link or a FIFO in the place of the journal is neither followed nor waited for', () => {
  const folder = tempDir();
  const target = write(join(folder, 'precious'), 'untouched');
  symlinkSync(target, join(folder, 'link.jsonl'));
  execFileSync('mkfifo', [join(folder, 'fifo.jsonl')]);
  for (const name of ['link', 'fifo']) {
    const file = new JournalFile(folder, name);
    file.add({ type: 'heartbeat', n: 0, wall: 0, mono: 0 });
    expect(() => file.flush()).toThrow(/ELOOP|ENXIO/);
  }
  expect(readFileSync(target, 'utf8')).toBe('untouched');
});

test('its own journals are removed 30 days after their last write, and nothing else is', () => {
  const folder = tempDir();
  const aged = (name: string, days: number) => {
    utimesSync(write(join(folder, name), ''), new Date(NOON - days * DAY), new Date(NOON - days * DAY));
    return name;
  };
  aged(`${NOON - 40 * DAY}-aaaaaaaaaaaa.jsonl`, 31);
  aged(`${NOON - 40 * DAY}-aaaaaaaaaaaa_0001.jsonl`, 31);
  const kept = [aged(`${NOON - 40 * DAY}-bbbbbbbbbbbb.jsonl`, 29), aged('notes.jsonl', 400)];
  const session = new Session({ folder, shim: 'tap', clock: new FakeClock() });
  session.close();
  expect(readdirSync(folder).filter((name) => !session.file.path.endsWith(name))).toEqual(kept);
});
