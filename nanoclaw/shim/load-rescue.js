// Added by `turnwatch install --rescue`, and removed by `turnwatch install --no-rescue`. Rescue does not only watch:
// it changes how turns end, by the rules that rescue.json lists.
try {
  const { CodexProvider } = await import('../codex.js');
  const { seamOf } = await import('./shim.js');
  const { rescueProvider, mailboxOf } = await import('./rescue.js');
  const { default: choice } = await import('./rescue.json', { with: { type: 'json' } });
  // A NanoClaw that keeps its queues elsewhere goes without the one rule that needs them.
  const helpers = await Promise.allSettled([
    import('../../db/connection.js'),
    import('../../db/messages-in.js'),
    import('../../db/session-state.js'),
  ]);
  const mailbox = mailboxOf(Object.assign({}, ...helpers.map(({ value }) => value)));
  rescueProvider(CodexProvider, { ...choice, seamOf, mailbox });
} catch {
  // NanoClaw runs as it would without rescue, and `turnwatch doctor` says so.
}
