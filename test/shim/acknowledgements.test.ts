import { describe, expect, test } from 'vitest';
import { frameLines } from '../support/frames.js';
import { THREAD, Wire } from '../support/wire.js';

const OTHER = 'other-thread';
const TOLD = /^(frames|frame|request|request_left|request_withdrawn|acknowledged)$/;

class Log extends Wire {
  frame(opcode?: string) {
    this.observer.read('stderr', Buffer.from(frameLines(opcode).join('')));
    return this;
  }

  connect() {
    this.send('stderr', { fields: { message: 'Client handshake done.' }, target: 'tungstenite::handshake::client' });
    return this.log('websocket_connect', { success: 'true' });
  }

  sent(thread = THREAD) {
    return this.log('websocket_request', { success: 'true' }, thread);
  }

  responded(thread = THREAD) {
    return this.log('sse_event', { 'event.kind': 'response.completed' }, thread);
  }

  warmUp() {
    return this.connect().log('startup_phase', { 'startup.phase': 'startup_prewarm_build_prompt' }).sent();
  }

  warmedUp(status: string, version = '0.155.1') {
    const resolved = { 'startup.phase': 'startup_prewarm_resolve', 'startup.status': status, 'app.version': version };
    return this.log('startup_phase', resolved);
  }

  leaves(name = 'responses.stream_request') {
    return this.send('stderr', {
      fields: { message: 'new' },
      target: 'codex_api::endpoint::responses',
      span: { name },
    });
  }

  headers(status: number | undefined, thread = THREAD) {
    const failure = status === 200 ? {} : { 'error.message': 'failed' };
    return this.log('api_request', { 'http.response.status_code': status, attempt: 0, ...failure }, thread);
  }

  get told() {
    return this.facts.flatMap(({ type }) => (TOLD.test(type) ? type : [])).join(' ');
  }
}

describe('on a WebSocket', () => {
  test('the first data frame acknowledges a request, and a ping does not', () => {
    const log = new Log().start().connect().sent().wait(1).frame('Control(Ping)').wait(1);
    expect(log.told).toBe('frames request');
    expect(log.frame().frame().ofType('acknowledged')).toMatchObject([{ thread: THREAD, mono: 2000 }]);
  });

  test('a frame that is logged just before its request acknowledges it', () => {
    expect(new Log().start().frame().wait(0.1).sent().told).toBe('frames request acknowledged');
  });

  test.each<[string, (log: Log) => Log]>([
    ['the last response', (log) => log.sent().frame().responded()],
    ['the warm-up', (log) => log.warmUp().frame().warmedUp('ready')],
    ['a stream that was interrupted', (log) => log.sent().frame().complete('interrupted').frame().connect()],
    ['an idle socket', (log) => log.sent().frame().responded().frame().wait(3)],
  ])('the frames of %s do not acknowledge the next request', (_, before) => {
    expect(before(new Log().start()).sent().wait(60).told).toMatch(/ acknowledged request$/);
  });

  test('a frame that could be for either of two threads acknowledges both, and says so', () => {
    const log = new Log().start().sent().sent(OTHER).frame();
    expect(log.ofType('acknowledged')).toMatchObject([
      { thread: THREAD, ambiguous: true },
      { thread: OTHER, ambiguous: true },
    ]);
  });

  test('the time of the last frame is kept, at one fact a second, and only while a request is in flight', () => {
    const log = new Log().start().sent();
    for (let frame = 0; frame < 35; frame++) log.wait(0.1).frame();
    const frames = log.wait(10).responded().frame().wait(10).ofType('frame');
    expect(frames).toHaveLength(4);
    expect(frames.at(-1)).toMatchObject({ at: 3500 });
  });
});

describe('frames are said to be visible', () => {
  test('on a socket that is dead from the start', () => {
    const log = new Log().start().warmUp().wait(15).warmedUp('timed_out').connect().sent();
    expect(log.told).toBe('request frames request');
  });

  test('when 0.138 queues the request behind a dead warm-up without logging it', () => {
    const log = new Log().start().warmUp().wait(15).warmedUp('timed_out', '0.138.0');
    expect(log.told).toBe('request frames request_left');
    expect(log.frame().told).toBe('request frames request_left acknowledged');
  });

  test('never under the plain filter', () => {
    expect(new Log().start().sent().wait(100).warmedUp('timed_out', '0.138.0').told).toBe('request');
  });

  test('never by a Codex that has been answered without logging a frame', () => {
    expect(new Log().start().warmUp().warmedUp('ready').connect().sent().told).toBe('request request');
  });
});

describe('over HTTP', () => {
  test('a request is known from when it leaves, and any headers acknowledge it', () => {
    const log = new Log().start().leaves().leaves('responses.stream').wait(5);
    expect(log.told).toBe('frames request_left');
    expect(log.headers(503).told).toBe('frames request_left request acknowledged');
  });

  test('a failure to connect is no acknowledgement', () => {
    expect(new Log().start().leaves().headers(undefined).told).toBe('frames request_left request');
  });

  test("a sub-agent's request is its own, and not that of the parent that waits for it", () => {
    const log = new Log().start().leaves().headers(200).responded().log('user_prompt', {}, OTHER).leaves();
    expect(log.ofType('request_left')).toMatchObject([{ thread: THREAD }, { thread: OTHER }]);
  });

  test('a request that was put down to the wrong thread is withdrawn', () => {
    const log = new Log().start().log('user_prompt', {}, OTHER).leaves().headers(200);
    expect(log.ofType('request_withdrawn')).toMatchObject([{ thread: OTHER }]);
  });

  test('the request after an interrupted one is seen to leave', () => {
    const log = new Log().start().leaves().complete('interrupted').start('again', 'second').leaves();
    expect(log.told).toBe('frames request_left request_left');
  });
});
