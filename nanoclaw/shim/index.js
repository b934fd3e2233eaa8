// Added by `turnwatch install`, and removed by `turnwatch uninstall`. It watches the Codex provider's turns and
// writes a journal of them, with no conversation content, to /workspace/.turnwatch.
// Every agent loads this file, Claude's too, so nothing here may throw.
try {
  const { CodexProvider } = await import('../codex.js');
  const { watchProvider } = await import('./shim.js');
  watchProvider(CodexProvider);
} catch {
  // Without the provider or the shim, NanoClaw runs as it always did. `turnwatch doctor` reports either.
}
