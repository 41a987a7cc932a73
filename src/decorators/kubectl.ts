import { recording, type ClassOrPropertyDecorator } from './declaration.js';
import type { ColumnOptions, ScalePaths } from './resource-options.js';

/**
 * A column of `kubectl get`: the property's value or, on the resource class, the value at `jsonPath`.
 *
 * @example
 * @PrinterColumn('Available') @IsInt() readyReplicas?: number;
 */
export function PrinterColumn(name: string, options: ColumnOptions = {}): ClassOrPropertyDecorator {
  return recording({ decorator: 'PrinterColumn', name, options });
}

/**
 * Lets `kubectl scale` and autoscalers work. Mark an integer of the spec, an integer of the status and, for
 * autoscalers, the string of the status that holds the pod selector. Or give the paths on the resource class.
 *
 * @example
 * @Scale() @IsInt() replicas = 1;
 */
export function Scale(paths?: ScalePaths): ClassOrPropertyDecorator {
  return recording({ decorator: 'Scale', paths });
}

/**
 * Lets `--field-selector` select by this property or, on the resource class, by the field at `jsonPath`.
 *
 * @example
 * @Selectable() @IsString() tier!: string;
 */
export function Selectable(jsonPath?: string): ClassOrPropertyDecorator {
  return recording({ decorator: 'Selectable', jsonPath });
}
