import type { KubeObject } from '../../lib/api/kind.js';
import { toYaml } from '../files/yaml.js';
import type { OperatorModel } from '../model/types.js';
import { block, either, Template } from './helm-template.js';
import { partsOf, type Installation, type Part } from './installation.js';
import { operatorRoles } from './rbac.js';
import { metricsService, serviceMonitor } from './services.js';
import { TUNING, type Tuning } from './workload.js';

const WATCHED = '$.Values.watchNamespaces';

/** A chart that renders the same objects as the other formats. Its values start out as `installation`. */
export function helmFiles(model: OperatorModel, installation: Installation, version: string): Record<string, string> {
  const { name } = model;
  const template = new Template();
  const value = (key: string): string => template.hole(`$.Values.${key}`);
  const namespace = template.hole('$.Release.Namespace');
  const tuning: Tuning = Object.fromEntries(Object.keys(TUNING).map((key) => [key, value(key)]));
  const open = { ...installation, namespace, image: value('image'), tuning, watchNamespaces: [template.each(WATCHED)] };

  const watched = model.permissions.filter(({ scope }) => scope === 'watched');
  const rest = { ...model, permissions: model.permissions.filter((rule) => !watched.includes(rule)) };
  const render = (part: Part, changes: Partial<Installation> = {}): string => {
    const under = (certManager: boolean): string =>
      template.render(partsOf(rest, { ...open, ...changes, certManager })[part]);
    return either('$.Values.certManager', under(true), under(false));
  };
  const watchedRoles = (...watchNamespaces: string[]): string =>
    template.render(operatorRoles(name, watched, { namespace, watchNamespaces }));
  const only = (object: KubeObject): string => template.render([object]);

  const templates = {
    rbac: render('rbac') + block(`range uniq ${WATCHED}`, watchedRoles(template.hole('.')), watchedRoles()),
    'user-roles': block('if $.Values.userRoles', render('user-roles')),
    deployment: render('deployment'),
    metrics:
      only(metricsService(name, namespace)) +
      block('if $.Values.serviceMonitor', only(serviceMonitor(name, namespace))),
    webhooks: block(`if ${WATCHED}`, render('webhooks'), render('webhooks', { watchNamespaces: [] })),
  };
  const { crds } = partsOf(model, installation);
  const description = `The ${name} operator`;
  return {
    'Chart.yaml': toYaml({ apiVersion: 'v2', name, description, type: 'application', version, appVersion: version }),
    'values.yaml': values(model, installation),
    // Helm neither renders nor upgrades nor deletes these. The operator updates them at boot, and loses no field.
    ...(crds.length > 0 && { 'crds/crds.yaml': toYaml(...crds) }),
    ...Object.fromEntries(
      Object.entries(templates).flatMap(([part, text]) => (text ? [[`templates/${part}.yaml`, text]] : [])),
    ),
  };
}

function values({ webhooks }: OperatorModel, installation: Installation): string {
  const { image, watchNamespaces, certManager, serviceMonitor } = installation;
  const sections: [string, object | false][] = [
    ["The operator's image.", { image }],
    ['The namespaces to handle, under a Role in each. Empty for all, under a ClusterRole.', { watchNamespaces }],
    [
      "Whether cert-manager makes the webhooks' certificate, in place of the operator.",
      webhooks.served && { certManager },
    ],
    ['Whether to add a ServiceMonitor for the Prometheus Operator.', { serviceMonitor }],
    ['Whether to add the editor, viewer and metrics reader roles.', { userRoles: true }],
    ["The operator's pods. One replica leads, and the others stand by.", TUNING],
  ];
  return sections.flatMap(([comment, fields]) => (fields ? `# ${comment}\n${toYaml(fields)}` : [])).join('\n');
}
