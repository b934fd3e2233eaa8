/** One step of a recurring job. It returns how many milliseconds to pause before the next. */
export type Job = () => number | Promise<number>;
