import 'reflect-metadata';
import { createRequire } from 'node:module';
import { InputError, messageOf } from '../../lib/input-error.js';
import { isOperator, type Operator } from '../operator/operator.js';
import { entryFiles } from './entry-files.js';
import { lazyValidator } from './lazy-validator.js';
import { ModuleRunner, withDefault } from './module-runner.js';
import { ownPackage } from './own-package.js';
import { shown } from './resolver.js';

const require = createRequire(import.meta.url);

/** Runs a user's entry, afresh on every call, and gives its operator. `onFile` hears of each file that it reads. */
export async function loadEntry(path: string, onFile?: (path: string) => void): Promise<Operator> {
  const { entry, tsconfig } = entryFiles(path);
  const files: string[] = [];
  const runner = new ModuleRunner(tsconfig, ownCopyOf, (file) => {
    files.push(file);
    onFile?.(file);
  });
  const exported = await runner.run(entry).catch((error: unknown) => {
    throw error instanceof InputError ? error : explain(error, files);
  });
  if (isOperator(exported.default)) return exported.default;
  const problem = exported.default === undefined ? 'it has no default export' : 'its default export is not an Operator';
  throw new InputError(`${path}: ${problem}. Write "export default new Operator({ ... })".`);
}

/** Decorators record into the copy that they came from, so the entry must use the very copies that read the records. */
function ownCopyOf(specifier: string): Promise<object> | undefined {
  if (specifier === 'kindsmith') return import('../index.js');
  if (specifier === 'kindsmith/kinds') return import('../../lib/api/kinds.js');
  if (specifier === 'class-validator') return Promise.resolve(lazyValidator());
  if (specifier === 'reflect-metadata' || Object.hasOwn(ownPackage.peerDependencies, specifier)) {
    return Promise.resolve(withDefault(require(specifier)));
  }
  return undefined;
}

/** What the user's own code threw while it loaded, with the line that threw it. */
function explain(error: unknown, files: string[]): InputError {
  const frames = String((error as Error | undefined)?.stack).split('\n');
  const places = frames.flatMap((frame) =>
    files
      .filter((file) => frame.includes(`${file}:`))
      .map((file) => `${shown(file)}:${parseInt(frame.split(`${file}:`)[1]!)}`),
  );
  const message = messageOf(error).split('\n')[0]!;
  const hint = message.includes('before initialization') ? '. Declare it earlier, or break the import cycle.' : '';
  return new InputError(`${places[0] ?? shown(files.at(-1)!)}: ${message}${hint}`, { cause: error });
}
