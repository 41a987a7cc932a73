import type { AnyObject, Kind } from '../../lib/api/kind.js';

export interface Identity {
  operator: string;
  name: string;
  namespace?: string | undefined;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** On the operator's pods and on all that is installed with them. The component tells them from an app of that name. */
export function operatorLabels(operator: string): Record<string, string> {
  return { 'app.kubernetes.io/name': operator, 'app.kubernetes.io/component': 'operator' };
}

/** One object of an installation. */
export function manifest(
  { apiVersion, kind }: Pick<Kind, 'apiVersion' | 'kind'>,
  { operator, name, namespace, labels, annotations }: Identity,
  fields: object = {},
): AnyObject {
  const metadata = {
    name,
    ...(namespace !== undefined && { namespace }),
    labels: { ...operatorLabels(operator), ...labels },
    ...(annotations && { annotations }),
  };
  return { apiVersion, kind, metadata, ...fields };
}
