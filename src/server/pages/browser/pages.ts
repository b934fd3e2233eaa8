// The pages are whole without this script. It adds the reader's zone, updates, copying and a key for the search box.
import { enableCopying } from './copy.js';
import { keepUpToDate } from './live.js';
import { enableLocalFilters, showLocalTimes } from './local-time.js';

document.documentElement.classList.add('script');
document.querySelector('#zone')!.textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
showLocalTimes(document);
enableLocalFilters();
enableCopying();
void keepUpToDate();

document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || (event.target as Element).matches('input, select')) return;
  event.preventDefault();
  document.querySelector<HTMLInputElement>('[type=search]')!.select();
});
