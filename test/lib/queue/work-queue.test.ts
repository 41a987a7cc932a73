import { setImmediate as turn } from 'node:timers/promises';
import { backoff } from '../../../lib/queue/backoff.js';
import { WorkQueue } from '../../../lib/queue/work-queue.js';
import { VirtualClock } from '../../../src/testing/memory/virtual-clock.js';

function queueOf(concurrency, work = async (_key) => {}) {
  const [clock, started] = [new VirtualClock(), []];
  const queue = new WorkQueue({ concurrency, clock, work: (key) => (started.push(key), work(key)) });
  return { queue, clock, started };
}

it('starts nothing before it is opened, and merges duplicates', async () => {
  const { queue, started } = queueOf(2);
  for (const key of ['a', 'b', 'a', 'a']) queue.add(key);
  await turn();
  expect([started, queue.depth]).toEqual([[], 2]);
  queue.open();
  await queue.idle();
  expect(started).toEqual(['a', 'b']);
});

it('works on a key once at a time, and again if it was added meanwhile', async () => {
  const ends = [];
  const { queue, started } = queueOf(4, () => new Promise((end) => ends.push(end)));
  queue.open();
  queue.add('a');
  await turn();
  for (const key of ['a', 'a', 'b']) queue.add(key);
  await turn();
  expect(started).toEqual(['a', 'b']);
  ends[0]();
  await turn();
  expect(started).toEqual(['a', 'b', 'a']);
});

it('keeps to its concurrency', async () => {
  let [now, most] = [0, 0];
  const { queue, started } = queueOf(3, async () => {
    most = Math.max(most, ++now);
    await turn();
    now--;
  });
  for (let i = 0; i < 20; i++) queue.add(`key-${i}`);
  queue.open();
  await queue.idle();
  expect([most, started.length]).toEqual([3, 20]);
});

it('lets live changes overtake the backlog without starving it', async () => {
  const { queue, started } = queueOf(1);
  for (const key of ['old-1', 'old-2', 'edited']) queue.add(key, 'backlog');
  queue.add('edited');
  for (let i = 0; i < 30; i++) queue.add(`live-${i}`);
  queue.open();
  await queue.idle();
  expect(started[0]).toBe('edited');
  expect(started.indexOf('old-2')).toBeLessThan(started.indexOf('live-29'));
  expect(started).toHaveLength(33);
});

it('drops a timer when the key is worked on sooner, and all of them when closed', async () => {
  const { queue, clock, started } = queueOf(1);
  queue.open();
  for (const key of ['sooner', 'on-time']) queue.addAfter(key, 1000);
  queue.addAfter('closed', 5000);
  queue.add('sooner');
  await queue.idle();
  await clock.advance(1000, () => queue.idle());
  queue.close();
  await clock.advance('1h', () => queue.idle());
  expect(started).toEqual(['sooner', 'on-time']);
});

it('backs off by doubling, with jitter, up to a limit', () => {
  for (const [failures, most] of [
    [1, 5],
    [4, 40],
    [2000, 60_000],
  ]) {
    expect(backoff(failures, 5, 60_000)).toBeLessThanOrEqual(most);
    expect(backoff(failures, 5, 60_000)).toBeGreaterThanOrEqual(most * 0.75);
  }
});
