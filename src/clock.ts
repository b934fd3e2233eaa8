/** Wall time dates things. Monotonic time measures them, because wall time can jump. Both are in milliseconds. */
export interface Clock {
  wall(): number;
  monotonic(): number;
}

export const systemClock: Clock = {
  wall: () => Date.now(),
  monotonic: () => performance.now(),
};
