import colors from 'picocolors';
import { pino, type DestinationStream, type Logger as Pino } from 'pino';
import { LevelledLogger, type Level, type LogFields, type Logger } from '../../lib/logger.js';
import type { LogLevel } from './options.js';

/** What a terminal would obey, or a reader take for a new line: control, separator and direction characters. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const RESERVED = new Set(['level', 'time', 'msg']);
const COLORS = { debug: 'gray', info: 'green', warn: 'yellow', error: 'red' } as const;

/** One line of JSON an entry or, on a terminal, one line for people. */
export function createLogger(
  level: LogLevel,
  output: DestinationStream & { isTTY?: boolean } = process.stderr,
): Logger {
  const paint = colors.createColors(!process.env.NO_COLOR && process.env.TERM !== 'dumb');
  const format = output.isTTY ? (line: string) => readable(line, paint) : (line: string) => printable(line.trimEnd());
  const sink = pino(
    { level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    { write: (line) => output.write(`${format(line)}\n`) },
  );
  return new PinoLogger(sink, {});
}

/** Each pass makes a child and most log nothing, so fields are not serialised until a line needs them. */
class PinoLogger extends LevelledLogger {
  constructor(
    private readonly sink: Pino,
    private readonly bound: LogFields,
  ) {
    super();
  }

  child(fields: LogFields): Logger {
    return new PinoLogger(this.sink, { ...this.bound, ...fields });
  }

  protected write(level: Level, message: string, fields: LogFields | undefined): void {
    if (!this.sink.isLevelEnabled(level)) return;
    const line: LogFields = {};
    for (const [name, value] of Object.entries({ ...this.bound, ...fields })) {
      // Only these two parts of an error: the rest can hold a whole request, with its credentials.
      if (Error.isError(value)) line.stack ??= value.stack;
      line[RESERVED.has(name) ? `_${name}` : name] = Error.isError(value) ? value.message : value;
    }
    this.sink[level](line, message);
  }
}

function readable(line: string, paint: ReturnType<typeof colors.createColors>): string {
  const { level, time, msg, stack, ...fields } = JSON.parse(line) as { level: Level; time: string } & LogFields;
  const pairs = Object.entries(fields).map(([name, value]) => {
    const text = typeof value === 'string' && /^[^\s"=]+$/.test(value) ? value : JSON.stringify(value);
    return ` ${paint.gray(`${printable(name)}=`)}${printable(text)}`;
  });
  const frames = typeof stack === 'string' ? stack.split('\n').filter((frame) => /^\s+at /.test(frame)) : [];
  return [
    `${paint.gray(new Date(time).toTimeString().slice(0, 8))} ${paint[COLORS[level]](level.toUpperCase().padEnd(5))} `,
    printable(String(msg)),
    ...pairs,
    ...frames.map((frame) => `\n${paint.gray(printable(frame))}`),
  ].join('');
}

/** Escapes as JSON does, so that a line of JSON keeps its meaning. */
function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
