import type { ComponentChildren, VNode } from 'preact';
import { VERSION } from '../../package.js';
import { assetPath } from './assets.js';
import { useLinks } from './links.js';

/** The header's links, each as its name and its path. */
const NAVIGATION = { Turns: '', Report: 'report', Runbooks: 'runbooks' };

interface LayoutProps {
  title: string;
  /** The header's link that leads to this page. */
  current?: keyof typeof NAVIGATION;
  /** The address from which the page updates itself, for as long as it can change. */
  live?: string;
  searched?: string;
  children: ComponentChildren;
}

function Header({ current, live, searched }: Pick<LayoutProps, 'current' | 'live' | 'searched'>): VNode {
  const { home } = useLinks();
  return (
    <header class="top">
      <a class="brand" href={home}>
        <img src={home + assetPath('icon.svg')} alt="" width="24" height="24" />
        turnwatch
      </a>
      <nav aria-label="Pages">
        {Object.entries(NAVIGATION).map(([name, path]) => (
          <a href={home + path} aria-current={name === current ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <form role="search" action={`${home}turns`}>
        <input
          type="search"
          name="id"
          value={searched}
          aria-label="Turn, trace or thread id"
          aria-keyshortcuts="/"
          placeholder="Id or log line"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          required
        />
        <button>Find</button>
      </form>
      {live && (
        <button type="button" id="pause" class="scripted">
          <span>Pause</span>
          <span class="unseen"> updates</span>
        </button>
      )}
    </header>
  );
}

function Head({ title, bare }: { title: string; bare?: boolean }): VNode {
  const { home } = useLinks();
  return (
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="color-scheme" content="light dark" />
      <title>{`${title} · turnwatch`}</title>
      <link rel="icon" href={home + assetPath('icon.svg', !bare)} />
      <link rel="stylesheet" href={home + assetPath('pages.css', !bare)} />
      {!bare && <script type="module" src={home + assetPath('pages.js')} />}
    </head>
  );
}

/** For a visitor who has not been let in: no links, no search and no version. */
export function BareLayout({ title, children }: Pick<LayoutProps, 'title' | 'children'>): VNode {
  return (
    <html lang="en">
      <Head title={title} bare />
      <body>
        <main>{children}</main>
      </body>
    </html>
  );
}

export function Layout({ title, current, live, searched, children }: LayoutProps): VNode {
  const { home } = useLinks();
  return (
    <html lang="en">
      <Head title={title} />
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <Header current={current} live={live} searched={searched} />
        <main id="main" data-live={live}>
          <p id="stale" class="notice warning" role="status" data-keep />
          {children}
        </main>
        <footer>
          <span>turnwatch {VERSION}</span>
          <span>
            Times are in <span id="zone-name">UTC</span>
          </span>
          <a href={`${home}metrics`}>Metrics</a>
          <a href={`${home}healthz`}>Health</a>
          <a href={`${home}api/turns`}>API</a>
        </footer>
      </body>
    </html>
  );
}
