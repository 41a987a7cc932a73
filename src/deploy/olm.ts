import { resourceName, type AnyObject, type KubeObject } from '../../lib/api/kind.js';
import { generateCrd } from '../crd/generate.js';
import { toYaml } from '../files/yaml.js';
import type { ResourceModel } from '../model/resource-types.js';
import type { OperatorModel } from '../model/types.js';
import { convertedCrds } from '../model/webhooks.js';
import { neededPermissions, type Installation } from './installation.js';
import { webhookDefinitions } from './olm-webhooks.js';
import { policyRules, userRoles } from './rbac.js';
import { metricsService, serviceMonitor } from './services.js';
import { CERT_DIR, deployment } from './workload.js';

const SCORECARD_IMAGE = 'quay.io/operator-framework/scorecard-test:v1.42.0';
const SCORECARD_TESTS = [
  'basic-check-spec',
  'olm-bundle-validation',
  'olm-crds-have-validation',
  'olm-crds-have-resources',
  'olm-spec-descriptors',
  'olm-status-descriptors',
];

export interface Bundle extends Pick<Installation, 'image' | 'namespace' | 'serviceMonitor'> {
  version: string;
  /** Objects that a console offers as starting points. */
  examples: readonly AnyObject[];
}

/** A bundle in OLM's `registry+v1` format, with the Dockerfile of its image. */
export function olmFiles(model: OperatorModel, bundle: Bundle): Record<string, string> {
  const { name } = model;
  const annotations = {
    'operators.operatorframework.io.bundle.mediatype.v1': 'registry+v1',
    'operators.operatorframework.io.bundle.manifests.v1': 'manifests/',
    'operators.operatorframework.io.bundle.metadata.v1': 'metadata/',
    'operators.operatorframework.io.bundle.package.v1': name,
    'operators.operatorframework.io.bundle.channels.v1': 'stable',
    'operators.operatorframework.io.bundle.channel.default.v1': 'stable',
    'operators.operatorframework.io.test.mediatype.v1': 'scorecard+v1',
    'operators.operatorframework.io.test.config.v1': 'tests/scorecard/',
  };
  // OLM gives these its namespace, and the CRDs their conversion webhook.
  const objects: KubeObject[] = [
    ...model.crds.map((crd) => generateCrd(crd)),
    ...userRoles(model),
    metricsService(name, undefined),
    ...(bundle.serviceMonitor ? [serviceMonitor(name, undefined)] : []),
  ];
  const dockerfile = [
    'FROM scratch',
    ...Object.entries(annotations).map(([key, value]) => `LABEL ${key}=${value}`),
    ...['manifests', 'metadata', 'tests/scorecard'].map((folder) => `COPY ${folder} /${folder}/`),
  ];
  return {
    [`manifests/${name}.clusterserviceversion.yaml`]: toYaml(clusterServiceVersion(model, bundle)),
    ...Object.fromEntries(
      objects.map((one) => [`manifests/${one.metadata.name}.${one.kind.toLowerCase()}.yaml`, toYaml(one)]),
    ),
    'metadata/annotations.yaml': toYaml({ annotations }),
    'tests/scorecard/config.yaml': toYaml(scorecard()),
    'bundle.Dockerfile': `${dockerfile.join('\n')}\n`,
  };
}

function clusterServiceVersion(model: OperatorModel, { image, namespace, version, examples }: Bundle): AnyObject {
  const { name, webhooks, crds } = model;
  const targets = { fieldRef: { fieldPath: "metadata.annotations['olm.targetNamespaces']" } };
  const { metadata, spec } = deployment(model, {
    namespace: undefined,
    image,
    flags: [
      '--no-publish-crds',
      '--namespace=$(WATCH_NAMESPACE)',
      ...(webhooks.served ? [`--webhook-cert-dir=${CERT_DIR}`] : []),
    ],
    tuning: { env: [{ name: 'WATCH_NAMESPACE', valueFrom: targets }] },
  });
  const needed = neededPermissions(model, { publishCrds: false, mountsCertificate: true });
  const local = needed.filter(({ scope }) => scope === 'own' || scope === 'watched');
  const grant = (rules: typeof needed): object[] => [{ serviceAccountName: name, rules: policyRules(rules) }];
  // OLM takes a conversion webhook only from an operator that handles every namespace.
  const narrows = convertedCrds(crds, webhooks).length === 0;
  const annotations = {
    'alm-examples': JSON.stringify(examples, null, 2),
    capabilities: 'Basic Install',
    containerImage: image,
    'operatorframework.io/suggested-namespace': namespace,
  };
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { name: `${name}.v${version}`, annotations },
    spec: {
      displayName: name,
      description: `The ${name} operator`,
      provider: { name },
      version,
      minKubeVersion: '1.30.0',
      installModes: ['OwnNamespace', 'SingleNamespace', 'MultiNamespace', 'AllNamespaces'].map((type) => ({
        type,
        supported: narrows || type === 'AllNamespaces',
      })),
      customresourcedefinitions: { owned: crds.flatMap(({ versions }) => versions.map((one) => owned(one, model))) },
      install: {
        strategy: 'deployment',
        spec: {
          permissions: grant(local),
          clusterPermissions: grant(needed.filter((rule) => !local.includes(rule))),
          deployments: [{ name: metadata.name, label: metadata.labels, spec }],
        },
      },
      webhookdefinitions: webhooks.served ? webhookDefinitions(model, metadata.name) : undefined,
      relatedImages: [{ name: 'operator', image }],
    },
  };
}

function owned({ kind, schema }: ResourceModel, { controllers }: OperatorModel): object {
  const descriptors = (half: string): object[] =>
    Object.entries(schema.properties?.[half]?.properties ?? {}).map(([path, { description }]) => ({
      path,
      displayName: path.replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ').replace(/^./, (first) => first.toUpperCase()),
      description,
    }));
  const children = controllers
    .filter((controller) => resourceName(controller.kind) === resourceName(kind))
    .flatMap(({ owns }) => owns.map((child) => [resourceName(child.kind), child.kind] as const));
  return {
    name: resourceName(kind),
    kind: kind.kind,
    version: kind.version,
    displayName: kind.kind,
    description: schema.description ?? kind.kind,
    resources: [...new Map(children).values()].map(({ kind, version }) => ({ kind, name: '', version })),
    specDescriptors: descriptors('spec'),
    statusDescriptors: descriptors('status'),
  };
}

function scorecard(): object {
  const tests = SCORECARD_TESTS.map((test) => ({
    image: SCORECARD_IMAGE,
    entrypoint: ['scorecard-test', test],
    labels: { suite: test.split('-')[0], test: `${test}-test` },
  }));
  return {
    apiVersion: 'scorecard.operatorframework.io/v1alpha3',
    kind: 'Configuration',
    metadata: { name: 'config' },
    stages: [{ parallel: true, tests }],
  };
}
