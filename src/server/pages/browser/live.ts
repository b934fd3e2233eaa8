import { showLocalTimes } from './local-time.js';
import { morph } from './morph.js';

const EVERY_MS = 1000;
const SLOWEST_MS = 10_000;
const GIVE_UP_MS = 10_000;
/** Rests this many times as long as an update took, so that an open tab cannot keep a slow service busy. */
const REST_FACTOR = 10;

const main = document.querySelector('main')!;
const stale = document.querySelector('#stale')!;
const pauseButton = document.querySelector('#pause');
let updatedAt = new Date();
let paused = false;

/** A page that has stopped must not pass for a bot that is well. */
function sayStale(why: string | undefined): void {
  const text = why ? `${why} This page is as of ${updatedAt.toLocaleTimeString()}.` : '';
  if (stale.textContent !== text) stale.textContent = text;
}

/** Returns why the page could not be updated, if it could not. */
async function update(address: string): Promise<string | undefined> {
  // fetch refuses an address with a password in it, and the page's own may have one.
  const url = new URL(address, location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(GIVE_UP_MS) });
  if (response.status === 404) return 'turnwatch no longer has a turn with this id.';
  // With a bad filter, the rest of the page is still good.
  if (!response.ok && response.status !== 400) return `turnwatch answers with an error (HTTP ${response.status}).`;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  if (paused) return undefined;
  showLocalTimes(fresh);
  morph(main, fresh.querySelector('main')!);
  document.title = fresh.title;
  updatedAt = new Date();
  return undefined;
}

function rest(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    document.addEventListener('visibilitychange', wake);
  });
}

/** Fetches the page afresh for as long as the server says that it can change. */
export async function keepUpToDate(): Promise<void> {
  pauseButton?.addEventListener('click', () => {
    paused = !paused;
    pauseButton.firstElementChild!.textContent = paused ? 'Resume' : 'Pause';
    sayStale(paused ? 'Updates are paused.' : undefined);
  });
  for (let took = 0; main.dataset.live;) {
    await rest(document.hidden ? SLOWEST_MS : Math.min(SLOWEST_MS, Math.max(EVERY_MS, took * REST_FACTOR)));
    if (paused) continue;
    const began = performance.now();
    const problem = await update(main.dataset.live).catch(() => 'turnwatch is not answering.');
    took = performance.now() - began;
    if (!paused) sayStale(problem);
  }
  pauseButton?.remove();
}
