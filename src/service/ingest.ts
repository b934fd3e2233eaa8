import type { Clock } from '../clock.js';
import type { Fact } from '../journal/facts.js';
import { statOf } from '../ingest/folder.js';
import { FORMAT_VERSION } from '../journal/format.js';
import type { WatchedFile } from '../ingest/group-watch.js';
import { parseFact } from '../journal/parse.js';
import { readChunk, START, type Chunk } from '../ingest/reader.js';
import type { Refusal } from '../ingest/refusals.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import type { Series } from '../outputs/metrics/series.js';
import { loadCursor, saveCursor } from '../store/cursors.js';
import type { Database } from '../store/database.js';
import { applyFact } from '../core/turns/fold.js';
import type { Runs, TrackedRun } from './runs.js';

/** A chunk counts as written just now if it is no older and spans no longer than this. */
const FRESH_MS = 30_000;
const TOLERATED_SKEW_MS = 120_000;

export interface IngestEvents {
  refused(group: string, reason: Refusal, path: string, count: number): void;
  grew(file: WatchedFile): void;
  /** The service has read all that was there when it started. */
  caughtUp(): boolean;
}

function isNewerFormat(firstLine: string = ''): boolean {
  return firstLine.includes('"type":"journal"') && Number(/"version":(\d+)/.exec(firstLine)?.[1]) > FORMAT_VERSION;
}

function look(file: WatchedFile): void {
  const stats = statOf(file.path);
  file.size = stats?.size ?? -1;
  file.modified = stats?.mtimeMs ?? 0;
}

/** Reads chunks of journals into their runs. Call it inside the transaction that stores the results. */
export class Ingest {
  constructor(
    private readonly database: Database,
    private readonly runs: Runs,
    private readonly series: Series,
    private readonly clock: Clock,
    private readonly events: IngestEvents,
  ) {}

  /** Reads one chunk, and returns whether there is more. */
  read(file: WatchedFile): boolean {
    const cursor = loadCursor(this.database, file.path);
    if (cursor?.finished) {
      look(file);
      file.finished = cursor.offset === file.size && cursor.modified === file.modified;
      if (file.finished) return false;
    }

    const chunk = readChunk(file.path, cursor ?? START);
    if (typeof chunk === 'string') look(file);
    else Object.assign(file, { size: chunk.size, modified: chunk.modified });
    let tracked = cursor?.run ? this.runs.get(cursor.run) : undefined;
    if (tracked) tracked.behind = false;
    if (typeof chunk === 'string' || (chunk.fromStart && isNewerFormat(chunk.lines[0]))) {
      // The cursor stays, so the journal is read once it can be.
      file.group.refuse(file, chunk === 'gone' ? undefined : typeof chunk === 'string' ? chunk : 'newer_format');
      return false;
    }
    file.group.refuse(file, undefined);

    const lines = chunk.lines.map((line) => line.trim()).filter(Boolean);
    const facts = lines.flatMap((line) => parseFact(line) ?? []);
    // A journal that was truncated under a running shim goes on without a header, as the same run.
    if (facts[0]?.type === 'journal' && (chunk.fromStart || !tracked)) tracked = this.runs.begin(facts[0], file);
    const bad = lines.length - (tracked ? facts.length : 0) + Number(chunk.overlong);
    if (bad > 0) this.events.refused(file.group.name(), 'bad_line', file.path, bad);
    if (tracked) this.apply(tracked, facts, chunk, file);

    file.finished = chunk.atEnd && (tracked ? tracked.run.state.closed === true : chunk.next.offset > 0);
    const position = {
      ...chunk.next,
      modified: chunk.modified,
      run: tracked?.key ?? null,
      finished: Number(file.finished),
    };
    if (chunk.next.offset !== (cursor?.offset ?? 0) || chunk.modified !== (cursor?.modified ?? chunk.modified)) {
      saveCursor(this.database, file.path, position);
      this.events.grew(file);
    }
    return !chunk.atEnd;
  }

  private apply(tracked: TrackedRun, facts: Fact[], chunk: Chunk, file: WatchedFile): void {
    const { run } = tracked;
    const wall = this.clock.wall();
    const before = run.state.n;
    this.measureSkew(tracked, facts, chunk, wall);
    let applied = 0;
    this.runs.withRoom(tracked, () => {
      // A run that vanished gave its memory back, and cannot return to a group that has since filled up.
      const shutOut = run.state.vanished && run.room < 0;
      if (shutOut) run.refused += facts.length;
      for (const fact of shutOut ? [] : facts) {
        fact.wall = Math.min(wall, fact.wall + tracked.skew);
        const events = applyFact(run, fact);
        if (!events) continue;
        applied++;
        this.runs.deliver(events, tracked);
      }
    });
    this.series.add(METRICS.facts, [], applied);
    if (run.refused > 0) this.events.refused(run.state.group, 'too_many_turns', file.path, run.refused);
    run.refused = 0;
    const grew = run.state.n > before || tracked.heardAt === 0;
    if (grew) this.runs.heard(tracked, wall, chunk.modified);
    // Of two copies of one journal, the one that grows is the one to keep an eye on.
    if (grew || !tracked.file) tracked.file = file;
    tracked.behind = !chunk.atEnd && applied > 0;
  }

  /**
   * A container's clock can be hours off the host's. That can be told only from facts that are seen being written:
   * an old journal that is copied in has old facts and a new modification time too.
   */
  private measureSkew(tracked: TrackedRun, facts: Fact[], chunk: Chunk, wall: number): void {
    const [first, last] = [facts[0], facts.at(-1)];
    if (!first || !last || !chunk.atEnd || !this.events.caughtUp()) return;
    const wholeRun = chunk.fromStart && last.type === 'closed';
    if (wholeRun || Math.abs(wall - chunk.modified) > FRESH_MS || last.mono - first.mono > FRESH_MS) return;
    const skew = Math.round(chunk.modified - last.wall);
    tracked.skew = Math.abs(skew) > TOLERATED_SKEW_MS ? skew : 0;
  }
}
