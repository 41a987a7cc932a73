export type LogFields = Record<string, unknown>;

/**
 * Structured logging. Inject it; during a pass every line carries the kind, the object and the pass.
 *
 * @example
 * log.info('Promoted a replica', { pod: 'cache-1' });
 */
export abstract class Logger {
  abstract debug(message: string, fields?: LogFields): void;
  abstract info(message: string, fields?: LogFields): void;
  abstract warn(message: string, fields?: LogFields): void;
  abstract error(message: string, fields?: LogFields): void;
  /** A logger that adds `fields` to every line. */
  abstract child(fields: LogFields): Logger;
}

export const silentLogger: Logger = { debug() {}, info() {}, warn() {}, error() {}, child: () => silentLogger };

export type Level = 'debug' | 'info' | 'warn' | 'error';

/** A logger that treats every level alike. */
export abstract class LevelledLogger extends Logger {
  debug(message: string, fields?: LogFields): void {
    this.write('debug', message, fields);
  }

  info(message: string, fields?: LogFields): void {
    this.write('info', message, fields);
  }

  warn(message: string, fields?: LogFields): void {
    this.write('warn', message, fields);
  }

  error(message: string, fields?: LogFields): void {
    this.write('error', message, fields);
  }

  protected abstract write(level: Level, message: string, fields: LogFields | undefined): void;
}
