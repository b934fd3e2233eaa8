import type { Turn } from './turn.js';

/** The journal that an event came from. */
export interface Source {
  /** The run's key in the store. With a turn's serial, it names the turn for good. */
  run: number;
  /** The group's folder name, which a rename leaves as it is. */
  groupId: string;
  /** The journal's folder. In NanoClaw, it is within the session's. */
  folder: string;
}

export interface OpenTurn {
  turn: Readonly<Turn>;
  source: Source;
  /** The time on the run's clock. */
  now: number;
  /** The journal has been heard from lately. If not, the turn may be long dead. */
  alive: boolean;
}
