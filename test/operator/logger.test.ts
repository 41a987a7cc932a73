import { stripVTControlCharacters } from 'node:util';
import { createLogger } from '../../src/operator/logger.js';

const HOSTILE = 'a\nb\r\u001b[2J\u009b\u2028\u202e %s';

function logger(isTTY, level = 'info') {
  const lines = [];
  return { lines, log: createLogger(level, { isTTY, write: (line) => lines.push(line) }) };
}

describe('the log', () => {
  it('is a line of JSON an entry, with the fields of every parent', () => {
    const { log, lines } = logger(false);
    log.child({ kind: 'App' }).child({ object: 'web/shop' }).warn('Slow', { seconds: 3, level: 'high' });
    expect(lines.map((line) => JSON.parse(line))).toEqual([
      {
        level: 'warn',
        time: expect.any(String),
        msg: 'Slow',
        kind: 'App',
        object: 'web/shop',
        seconds: 3,
        _level: 'high',
      },
    ]);
  });

  it.each([
    ['debug', 4],
    ['warn', 2],
    ['silent', 0],
  ])('at level %s has %i of four entries', (level, count) => {
    const { log, lines } = logger(false, level);
    for (const method of ['debug', 'info', 'warn', 'error']) log[method]('Text');
    expect(lines).toHaveLength(count);
  });

  it("has an error's message and stack, and nothing else that it carries", () => {
    const { log, lines } = logger(false);
    log.error('Failed', { error: Object.assign(new Error('Refused'), { headers: { authorization: 'hunter2' } }) });
    expect(JSON.parse(lines[0])).toMatchObject({ error: 'Refused', stack: expect.stringContaining('logger.test') });
    expect(lines[0]).not.toContain('hunter2');
  });

  it('takes values that JSON cannot', () => {
    const { log, lines } = logger(true);
    const circle = { size: 1n };
    log.info('Odd', { circle: Object.assign(circle, { circle }) });
    expect(lines[0]).toContain('[Circular]');
  });

  it('is plain text on a terminal', () => {
    const { log, lines } = logger(true);
    log.info('Created', { name: 'web', note: 'two words' });
    expect(stripVTControlCharacters(lines[0])).toMatch(/^\d\d:\d\d:\d\d INFO {2}Created name=web note="two words"\n$/);
  });

  it.each([true, false])('keeps control characters as text (terminal: %p)', (isTTY) => {
    const { log, lines } = logger(isTTY);
    log.info(HOSTILE, { [HOSTILE]: HOSTILE });
    for (const character of ['\n', '\r', '\u001b[2J', '\u009b', '\u2028', '\u202e'])
      expect(lines[0].slice(0, -1)).not.toContain(character);
    expect(lines[0]).toContain(isTTY ? 'a\\nb' : JSON.stringify('a\nb\r').slice(0, -1));
  });
});
