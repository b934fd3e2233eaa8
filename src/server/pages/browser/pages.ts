// The pages are whole without this script. It adds the reader's zone, updates, copying and a key for the search box.
import { enableCopying } from './copy.js';
import { enableFilters } from './filters.js';
import { keepUpToDate } from './live.js';
import { READERS_ZONE, showLocalTimes } from './local-time.js';

document.documentElement.classList.add('script');
document.querySelector('#zone-name')!.textContent = READERS_ZONE;
showLocalTimes(document);
enableFilters();
enableCopying();
void keepUpToDate();

// A dashboard links to a runbook by the alert's name, and the anchors are in lower case.
if (location.hash !== location.hash.toLowerCase()) location.replace(location.hash.toLowerCase());

document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || (event.target as Element).matches('input, select')) return;
  event.preventDefault();
  document.querySelector<HTMLInputElement>('[type=search]')!.select();
});
