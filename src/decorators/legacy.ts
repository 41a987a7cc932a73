import { InputError } from '../../lib/input-error.js';

/** Standard decorators get a context object where legacy ones get a property name or nothing. */
export function assertLegacy(decoratorName: string, secondArgument: unknown): void {
  if (typeof secondArgument !== 'object' || secondArgument === null) return;
  const { name } = secondArgument as { name?: string | symbol };
  throw new InputError(
    `${String(name)}: @${decoratorName} was compiled as a standard decorator. ` +
      'Set "experimentalDecorators" and "emitDecoratorMetadata" to true in tsconfig.json.',
  );
}
