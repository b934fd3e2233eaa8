import { expect, test } from 'vitest';
import type { Reply } from '../../../src/outputs/tracing/backend.js';
import { Scene } from '../../support/scenes.js';

const MINUTES = 60;
const REFUSED: Reply = { result: 'refused', why: 'HTTP 400' };

/** The backend gives this reply once, and takes all that comes after. */
async function afterOne(reply: Reply) {
  const replies = [reply];
  const send = () => Promise.resolve(replies.shift() ?? { result: 'acknowledged' });
  const scene = new Scene({ backend: { send, fingerprint: 1 } as never });
  await scene.answer();
  await scene.pass(4);
  return scene;
}

test.each<Reply>([REFUSED, { result: 'partial', why: 'HTTP 400', rejectedSpans: 1 }])(
  'rejected spans are told of after 15 minutes and for an hour, though others are taken: %j',
  async (reply) => {
    const scene = await afterOne(reply);
    await scene.answer();
    await scene.pass(4);
    await scene.idle(14 * MINUTES);
    expect(scene.sent).toEqual([]);
    await scene.idle(2 * MINUTES);
    await scene.idle(40 * MINUTES);
    expect(scene.notices).toMatchObject([{ kind: 'export_backlog', message: expect.stringContaining('HTTP 400') }]);
    for (let step = 0; step < 4; step++) await scene.idle(2 * MINUTES);
    expect(scene.notices[1]).toMatchObject({ kind: 'cleared' });
  },
);

test('a restart does not show that a backend which rejected spans takes them again', async () => {
  const scene = await afterOne(REFUSED);
  await scene.idle(16 * MINUTES);
  await scene.pass(2);
  scene.restart();
  await scene.pass(40);
  expect(scene.notices).toMatchObject([{ kind: 'export_backlog' }, { kind: 'lapsed', closes: true }]);
});
