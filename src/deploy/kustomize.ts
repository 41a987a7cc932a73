import { toYaml } from '../files/yaml.js';
import type { OperatorModel } from '../model/types.js';
import { partsOf, type Installation } from './installation.js';

/** A base for overlays, with a file for each part. */
export function kustomizeFiles(model: OperatorModel, installation: Installation): Record<string, string> {
  const files = Object.fromEntries(
    Object.entries(partsOf(model, installation))
      .filter(([, objects]) => objects.length > 0)
      .map(([part, objects]) => [`${part}.yaml`, toYaml(...objects)]),
  );
  const resources = Object.keys(files);
  return {
    'kustomization.yaml': toYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources }),
    ...files,
  };
}
