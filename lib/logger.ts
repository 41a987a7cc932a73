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
