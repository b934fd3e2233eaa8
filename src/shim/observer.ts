import type { Clock } from '../clock.js';
import type { Fact, FactOf, Observation } from '../journal/facts.js';
import { FORMAT_VERSION } from '../journal/format.js';
import { CodexLog } from './codex-log.js';
import { Lines } from './lines.js';
import { Protocol } from './protocol.js';
import { Recorder } from './recorder.js';

/** NanoClaw's timer. */
export const DEFAULT_TURN_TIMEOUT_SECONDS = 600;

export type Channel = 'stdin' | 'stdout' | 'stderr';
export type Header = Pick<FactOf<'journal'>, 'run' | 'shim' | 'turnTimeoutMs'>;

/** The shim's core: the bytes of one app-server process in, facts out. It does no I/O. */
export class Observer {
  private readonly recorder: Recorder;
  private readonly protocol: Protocol;
  private readonly channels: Record<Channel, Lines>;
  private exited = false;

  constructor(header: Header, clock: Clock, write: (fact: Fact) => void) {
    const recorder = (this.recorder = new Recorder(clock, write));
    const protocol = (this.protocol = new Protocol(recorder));
    this.channels = {
      stdin: new Lines({ line: (line) => protocol.fromClient(line) }),
      stdout: new Lines({
        line: (line) => protocol.fromCodex(line),
        skim: (chunk, start) => protocol.deltas.skim(chunk, start),
      }),
      stderr: new Lines(new CodexLog(recorder)),
    };
    recorder.record({ type: 'journal', version: FORMAT_VERSION, ...header });
  }

  read(channel: Channel, chunk: Buffer): void {
    this.recorder.readClock();
    this.channels[channel].push(chunk);
  }

  /** Records something that is not on the wire, such as a signal or the client's verdict. */
  note(observation: Observation): void {
    this.exited ||= observation.type === 'exit';
    this.recorder.readClock();
    this.recorder.record(observation);
  }

  followUp(message: string, messages: number[]): void {
    this.note({ type: 'follow_up', followUp: this.protocol.inputs.queue(message), messages });
  }

  /** Leaves a gap in the facts' numbers. */
  skip(): void {
    this.recorder.skip();
  }

  tick(): void {
    this.recorder.readClock();
    this.recorder.tick(this.anythingOpen);
  }

  get needsTicks(): boolean {
    return this.anythingOpen || this.recorder.holdsProgress;
  }

  private get anythingOpen(): boolean {
    return !this.exited && this.protocol.anythingOpen;
  }
}
