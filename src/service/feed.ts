import type { Clock } from '../clock.js';
import type { WatchedFile } from '../ingest/entries.js';
import { look, readFacts, skewOf, type Batch } from '../ingest/facts.js';
import { lateFacts, withGaps } from '../ingest/missed.js';
import { START } from '../ingest/reader.js';
import type { Refusal } from '../ingest/refusals.js';
import { claimSession } from '../ingest/succession.js';
import type { Fact } from '../journal/facts.js';
import { loadCursor, saveCursor } from '../store/cursors.js';
import type { Database } from '../store/database.js';
import type { Runs, TrackedRun } from './runs.js';
import type { SetAside } from './set-aside.js';

const MAX_LATE_RUNS = 8;

export interface FeedEvents {
  applied(facts: number): void;
  refused(group: string, reason: Refusal, path: string, count: number): void;
  grew(file: WatchedFile): void;
  /** The service has read all that was there when it started. */
  caughtUp(): boolean;
}

/** Feeds journals to their runs, and keeps their cursors. Call it inside the transaction that stores the results. */
export class Feed {
  constructor(
    private readonly database: Database,
    private readonly runs: Runs,
    private readonly setAside: SetAside,
    private readonly clock: Clock,
    private readonly events: FeedEvents,
  ) {}

  /** Reads one chunk, and returns whether there is more. */
  read(file: WatchedFile): boolean {
    const cursor = loadCursor(this.database, file.path);
    if (cursor?.finished) {
      look(file);
      file.finished = cursor.offset === file.size && cursor.modified === file.modified;
      file.readToEnd ||= file.finished;
      if (file.finished) return false;
    }
    const batch = readFacts(file, cursor ?? START);
    let tracked: TrackedRun | undefined;
    try {
      tracked = cursor?.run ? this.runs.get(cursor.run) : undefined;
      if (tracked) tracked.pulse.behind = false;
      // The cursor of a journal that is refused stays, so the journal is read once it can be.
      if (typeof batch === 'string') return refuse(file, batch === 'gone' ? undefined : batch);
      // A journal that was truncated under an older shim goes on without a header, as the same run.
      const [first] = batch.facts;
      if (first?.type === 'journal' && (batch.chunk.fromStart || !tracked)) tracked = this.runs.begin(first, file);
      if (tracked && this.setAside.has(tracked)) return refuse(file, 'set_aside');
      if (tracked) this.apply(tracked, batch, file);
    } catch (error) {
      this.setAside.add(tracked, file, error);
      return false;
    }
    file.group.refuse(file, undefined);
    const { next, modified, atEnd } = batch.chunk;
    const bad = batch.bad + (tracked ? 0 : batch.facts.length);
    if (bad > 0) this.events.refused(file.group.name(), 'bad_line', file.path, bad);
    file.readToEnd ||= atEnd;
    file.finished = atEnd && (tracked ? tracked.run.state.closed === true : next.offset > 0);
    if (next.offset !== (cursor?.offset ?? 0) || modified !== (cursor?.modified ?? modified)) {
      const position = { modified, run: tracked?.key ?? null, finished: Number(file.finished), ...next };
      saveCursor(this.database, file.path, position);
      this.events.grew(file);
    }
    return !atEnd;
  }

  private apply(tracked: TrackedRun, batch: Batch, file: WatchedFile): void {
    const { run, pulse } = tracked;
    const wall = this.clock.wall();
    if (this.events.caughtUp()) tracked.skew = skewOf(batch, wall) ?? tracked.skew;
    // The runs that this one takes over from end before its own turns begin.
    const [header] = batch.facts;
    if (header?.type === 'journal' && claimSession(file, header, pulse))
      for (const other of this.runs.all())
        if (other !== tracked && other.file?.parent === file.parent) this.runs.judge(other);

    const claimedAge = Math.abs(wall - tracked.skew - (batch.facts.at(-1)?.wall ?? wall));
    this.applyLate(tracked, batch.facts, file, 1);
    if (file.name.part > 0) tracked.missed = withGaps(tracked.missed, run.state.n, batch.facts);
    const applied = this.runs.apply(tracked, batch.facts, wall);
    this.events.applied(applied);
    if (run.refused > 0) this.events.refused(file.group.name(), 'too_many_turns', file.path, run.refused);
    run.refused = 0;
    if (applied > 0) {
      // New facts were seen to arrive if the service had read all that there was, in this file or the one before.
      const seenToArrive = file.readToEnd || (pulse.alive && tracked.file?.readToEnd);
      pulse.heard(seenToArrive ? 0 : claimedAge);
      tracked.heardAt = Math.round(seenToArrive ? wall : run.state.wall);
      if (pulse.alive) file.group.turnTimeoutMs = run.state.turnTimeoutMs;
    }
    // Of a run's files and their copies, the one to keep an eye on is the one that grows, or else the latest.
    if (applied > 0 || !tracked.file || tracked.file.gone || file.name.part > tracked.file.name.part)
      tracked.file = file;
    pulse.behind = !batch.chunk.atEnd && applied > 0;
  }

  /** Folds the facts that a run has missed. The run that takes them can miss some in turn, and so on. */
  private applyLate(tracked: TrackedRun, facts: Fact[], file: WatchedFile, depth: number): void {
    const late = tracked.missed && depth <= MAX_LATE_RUNS ? lateFacts(tracked.missed, facts) : [];
    if (late.length === 0) return;
    const { id, format: version, shim, turnTimeoutMs, wall, mono } = tracked.run.state;
    const stamp = { n: 0, wall: Math.max(0, wall - mono), mono: 0 };
    const apart = this.runs.begin({ type: 'journal', version, run: `${id}+`, shim, turnTimeoutMs, ...stamp }, file);
    this.applyLate(apart, late, file, depth + 1);
    apart.missed = withGaps(apart.missed, apart.run.state.n, late);
    apart.skew = tracked.skew;
    // Folding dates the facts in place, and the caller has yet to use them.
    const copies = late.map((fact) => ({ ...fact }));
    this.events.applied(this.runs.apply(apart, copies, this.clock.wall()));
    apart.pulse.heard(Infinity);
    apart.heardAt = apart.run.state.wall;
  }
}

function refuse(file: WatchedFile, reason: Refusal | undefined): false {
  file.group.refuse(file, reason);
  return false;
}
