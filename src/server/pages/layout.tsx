import type { ComponentChildren, VNode } from 'preact';
import { VERSION } from '../../package.js';
import { assetPath } from './assets.js';
import { useLinks } from './links.js';

interface LayoutProps {
  title: string;
  /** The address from which the page updates itself, for as long as it can change. */
  live?: string;
  searched?: string;
  children: ComponentChildren;
}

function Header({ live, searched }: Pick<LayoutProps, 'live' | 'searched'>): VNode {
  const { home } = useLinks();
  return (
    <header class="top">
      <a class="brand" href={home}>
        <img src={home + assetPath('icon.svg')} alt="" width="24" height="24" />
        turnwatch
      </a>
      <form role="search" action={`${home}turns`}>
        <input
          type="search"
          name="id"
          value={searched}
          aria-label="Turn, trace or thread id"
          aria-keyshortcuts="/"
          placeholder="Turn, trace or thread id"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          required
        />
        <button>Find</button>
      </form>
      {live && (
        <button type="button" id="pause" class="scripted">
          Pause updates
        </button>
      )}
    </header>
  );
}

export function Layout({ title, live, searched, children }: LayoutProps): VNode {
  const { home } = useLinks();
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>{`${title} · turnwatch`}</title>
        <link rel="icon" href={home + assetPath('icon.svg')} />
        <link rel="stylesheet" href={home + assetPath('pages.css')} />
        <script type="module" src={home + assetPath('pages.js')} />
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <Header live={live} searched={searched} />
        <main id="main" data-live={live}>
          <p id="stale" class="notice warning" role="status" data-keep />
          {children}
        </main>
        <footer>
          <span>turnwatch {VERSION}</span>
          <span>
            Times are in <span id="zone">UTC</span>
          </span>
          <a href={`${home}runbooks`}>Runbooks</a>
          <a href={`${home}metrics`}>Metrics</a>
          <a href={`${home}healthz`}>Health</a>
          <a href={`${home}api/turns`}>API</a>
        </footer>
      </body>
    </html>
  );
}
