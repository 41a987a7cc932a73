import { inspect } from 'node:util';
import { LevelledLogger, type Level, type LogFields, type Logger } from '../../lib/logger.js';
import { currentPass, type PassScope } from './current-pass.js';
import type { Secrets } from './secrets.js';

/** Adds the fields of a pass to each line, and keeps the Secrets that it has seen out. */
export class PassLogger extends LevelledLogger {
  /** Without `pass`, it is whichever pass is calling. */
  constructor(
    private readonly sink: Logger,
    private readonly pass?: PassScope,
    private readonly bound?: LogFields,
  ) {
    super();
  }

  child(fields: LogFields): Logger {
    return new PassLogger(this.sink, this.pass, { ...this.bound, ...fields });
  }

  protected write(level: Level, message: string, given: LogFields | undefined): void {
    const pass = this.pass ?? currentPass();
    const fields = { ...this.bound, ...given };
    if (pass && !pass.secrets.isEmpty) {
      message = pass.secrets.scrub(String(message));
      for (const name of Object.keys(fields)) fields[name] = scrubbed(fields[name], pass.secrets);
    }
    this.sink[level](message, { ...pass?.fields, ...fields });
  }
}

/** The value itself where it holds no secret, and otherwise a description of it that holds none. */
function scrubbed(value: unknown, secrets: Secrets): unknown {
  if (typeof value === 'string') return secrets.scrub(value);
  if (Error.isError(value))
    return Object.assign(new Error(secrets.scrub(value.message)), { stack: secrets.scrub(value.stack ?? '') });
  const whole = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };
  const text = Buffer.isBuffer(value) ? value.toString() : inspect(value, whole);
  const clean = secrets.scrub(text);
  return clean === text ? value : clean;
}
