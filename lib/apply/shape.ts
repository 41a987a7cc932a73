import { hash } from 'node:crypto';
import { isObject, type JsonObject } from '../api/json.js';

/**
 * A digest of which fields an object sets. A live object cannot show that we have stopped wanting a field, but a
 * changed shape does. Values count only within list items, where they may be the item's key.
 */
export function shapeOf(object: JsonObject, builtIn: boolean): string {
  let text = '';
  const visit = (value: unknown, mayBeKey: boolean): void => {
    if (Array.isArray(value)) {
      text += '[';
      for (const item of value) visit(item, true);
      text += ']';
    } else if (isObject(value)) {
      text += '{';
      for (const name of Object.keys(value).sort()) {
        const field = value[name];
        text += `${name}:`;
        // The two that change most often, and are the key of no built-in list.
        const plain = builtIn && (name === 'image' || name === 'value');
        // Go drops an empty value, so that it reads as one that is no longer set.
        if (builtIn && !field) text += '0';
        visit(field, mayBeKey && !plain && typeof field !== 'object');
      }
      text += '}';
    } else {
      text += mayBeKey ? `${String(value)},` : ',';
    }
  };
  visit(object, false);
  return hash('sha256', text, 'base64url').slice(0, 16);
}
