/** As many labels as fit on a phone. */
const MAX_STEPS = 6;

export interface Stretch {
  start: number;
  end: number;
}

/** Places wall times on the waterfall. Its labels count from `origin`, the turn's start. */
export class Axis {
  private readonly length: number;

  constructor(
    readonly origin: number,
    private readonly start: number,
    end: number,
  ) {
    this.length = Math.max(1, end - start);
  }

  /** From 0 at the left to 1 at the right, and beyond those for a time off the axis. */
  place(time: number): number {
    return (time - this.start) / this.length;
  }

  shows({ start, end }: Stretch): boolean {
    return this.place(start) <= 1 && this.place(end) >= 0;
  }

  ticks(): { place: number; label: string }[] {
    const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(this.length / MAX_STEPS)));
    const step = magnitude * [1, 2, 5, 10].find((size) => Math.floor(this.length / (size * magnitude)) <= MAX_STEPS)!;
    const first = Math.ceil((this.start - this.origin) / step);
    const last = Math.floor((this.start + this.length - this.origin) / step);
    return Array.from({ length: last - first + 1 }, (_, index) => {
      const offset = (first + index) * step;
      return { place: this.place(this.origin + offset), label: `${offset / 1000} s` };
    });
  }
}

export function extentOf(spans: Stretch[]): Stretch {
  return {
    start: spans.reduce((earliest, { start }) => Math.min(earliest, start), Infinity),
    end: spans.reduce((latest, { end }) => Math.max(latest, end), -Infinity),
  };
}
