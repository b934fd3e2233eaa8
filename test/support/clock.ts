export const NOON = Date.parse('2027-01-02T12:00:00Z');

export class FakeClock {
  wallMs = NOON;
  monotonicMs = 0;
  wall = () => this.wallMs;
  monotonic = () => this.monotonicMs;

  advance(ms: number) {
    this.wallMs += ms;
    this.monotonicMs += ms;
  }
}
