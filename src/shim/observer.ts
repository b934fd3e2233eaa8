import type { Clock } from '../clock.js';
import type { Fact, FactOf, Observation } from '../journal/facts.js';
import { FORMAT_VERSION } from '../journal/format.js';
import { Acknowledgements } from './acknowledgements.js';
import { CodexLog } from './codex-log.js';
import { Lines } from './lines.js';
import { Protocol } from './protocol.js';
import { Recorder } from './recorder.js';
import { Threads } from './threads.js';
import { ItemIds } from './tools.js';

/** NanoClaw's timer. */
export const DEFAULT_TURN_TIMEOUT_SECONDS = 600;

export type Channel = 'stdin' | 'stdout' | 'stderr';
export type Header = Pick<FactOf<'journal'>, 'run' | 'shim' | 'turnTimeoutMs' | 'stallAfterMs'>;

/** The shim's core: the bytes of one app-server process in, facts out. It does no I/O. */
export class Observer {
  private readonly recorder: Recorder;
  private readonly acknowledgements: Acknowledgements;
  private readonly protocol: Protocol;
  private readonly channels: Record<Channel, Lines>;
  private readonly listeners: ((fact: Fact) => void)[] = [];
  private readonly untold: Fact[] = [];
  private telling = false;
  private exited = false;

  constructor(header: Header, clock: Clock, write: (fact: Fact) => void) {
    const recorder = (this.recorder = new Recorder(clock, (fact) => {
      write(fact);
      if (this.listeners.length > 0) this.untold.push(fact);
    }));
    const acknowledgements = (this.acknowledgements = new Acknowledgements(recorder));
    const shared = { recorder, acknowledgements, threads: new Threads(), ids: new ItemIds() };
    const protocol = (this.protocol = new Protocol(shared));
    this.channels = {
      stdin: new Lines({ line: (line) => protocol.fromClient(line) }),
      stdout: new Lines({
        line: (line) => protocol.fromCodex(line),
        skim: (chunk, start) => protocol.deltas.skim(chunk, start),
      }),
      stderr: new Lines(new CodexLog(shared)),
    };
    recorder.record({ type: 'journal', version: FORMAT_VERSION, ...header });
  }

  /**
   * Tells the listener of every fact from now on, in order. It is called once the bytes in hand have been read, so it
   * may write to Codex or note facts of its own. What it throws is dropped.
   */
  subscribe(listener: (fact: Fact) => void): void {
    this.listeners.push(listener);
  }

  read(channel: Channel, chunk: Buffer): void {
    this.catchUp();
    this.channels[channel].push(chunk);
    this.tell();
  }

  /** Stands for log lines of a data frame that were too many to read. */
  dataFrame(): void {
    this.catchUp();
    this.acknowledgements.frameLine(true);
    this.tell();
  }

  /** Records something that is not on the wire, such as a signal or the client's verdict. */
  note(observation: Observation): void {
    this.exited ||= observation.type === 'exit';
    this.catchUp();
    this.recorder.record(observation);
    this.tell();
  }

  followUp(message: string, messages: number[], task?: boolean): void {
    this.note({ type: 'follow_up', followUp: this.protocol.requests.inputs.queue(message), messages, task });
  }

  /** Leaves a gap in the facts' numbers. */
  skip(): void {
    this.recorder.skip();
  }

  tick(): void {
    this.catchUp();
    this.recorder.tick(this.anythingOpen);
    this.tell();
  }

  get needsTicks(): boolean {
    return this.anythingOpen || this.recorder.holdsProgress;
  }

  private get anythingOpen(): boolean {
    return !this.exited && this.protocol.anythingOpen;
  }

  private catchUp(): void {
    this.recorder.readClock();
    this.acknowledgements.recordFrame();
  }

  private tell(): void {
    if (this.telling) return;
    this.telling = true;
    for (let fact; (fact = this.untold.shift());) {
      for (const listener of this.listeners) {
        try {
          listener(fact);
        } catch {
          // A listener's fault must cost neither the journal nor the other listeners a fact.
        }
      }
    }
    this.telling = false;
  }
}
