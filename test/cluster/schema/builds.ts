import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { KubeConfig } from '@kubernetes/client-node';
import { defineKind } from '../../../lib/api/kind.js';
import { ClusterRole, ClusterRoleBinding, CustomResourceDefinition, ServiceAccount } from '../../../lib/api/kinds.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { intercept } from '../../../lib/client/transport.js';
import { Clock } from '../../../lib/clock.js';
import { silentLogger } from '../../../lib/logger.js';
import { generateCrd } from '../../../src/crd/generate.js';
import { publishCrds } from '../../../src/crd/publish.js';
import { CustomResource, Spec } from '../../../src/decorators/custom-resource.js';
import { groupCrds } from '../../../src/model/crds.js';
import { resourceModel } from '../../../src/model/resource.js';
import { Resource } from '../../../src/resource.js';
import { sharedControlPlane } from '../../../src/testing/control-plane/shared.js';
import { kubectl } from '../../support/programs.js';

let connecting: Promise<KubeClient> | undefined;

export const admin = () =>
  (connecting ??= sharedControlPlane().then(({ kubeconfig }) => KubeClient.connect({ kubeconfig })));

const groups = [];

afterAll(async () => {
  const client = await admin();
  await Promise.all(groups.map((group) => client.delete(CustomResourceDefinition, `widgets.${group}`)));
  client.close();
});

/** The kind Widget in a group of its own, and the builds of an operator that publish it. */
export async function widgets() {
  const client = await admin();
  const group = `g${randomUUID().slice(0, 8)}.example.com`;
  const name = `widgets.${group}`;
  groups.push(group);

  /** `specs` has a spec class for each version, and the last one is stored. `adjust` changes the generated CRD. */
  function build(specs, { adjust = (_crd) => {}, ...options } = {}) {
    const versions = Object.entries(typeof specs === 'function' ? { v1: specs } : specs);
    const classes = versions.map(([version, spec], i) => {
      @CustomResource({ group, version, storage: i === versions.length - 1, ...options })
      class Widget extends Resource {
        @Spec(() => spec) spec;
      }
      return Widget;
    });
    const [model] = groupCrds(classes.map(resourceModel));
    const desired = structuredClone(generateCrd(model));
    adjust(desired);
    return { model, desired };
  }

  return {
    client,
    group,
    name,
    build,
    kind: (version = 'v1') => defineKind(`${group}/${version}`, 'Widget', 'widgets'),
    live: () => client.get(CustomResourceDefinition, name),
    liveSpec: async () => specOf(await client.get(CustomResourceDefinition, name)),
  };
}

export const specOf = (crd, index = 0) => crd.spec.versions[index].schema.openAPIV3Schema.properties.spec;

/** Publishes as a booting replica does, and gives the verbs of its requests and its warnings. */
export async function boot(builds, { write = true, client }: { write?: boolean; client?: KubeClient } = {}) {
  const { transport } = client ?? (await admin());
  const [requests, warnings] = [[], []];
  const recording = intercept(transport, (request) => {
    requests.push(request.verb);
    return transport.send(request);
  });
  const log = { ...silentLogger, warn: (message) => warnings.push(message) };
  await publishCrds([builds].flat(), {
    client: new KubeClient(recording),
    log,
    clock: new Clock(),
    operator: 'widgets',
    write,
  });
  return { requests, writes: requests.filter((verb) => verb !== 'get').length, warning: warnings.join('\n') };
}

/** A service account. `grant` sets its verbs on the CRD of this name, and its other rules. */
export async function account(name) {
  const client = await admin();
  const { kubeconfig } = await sharedControlPlane();
  await client.create(ServiceAccount, { metadata: { name } });
  await client.create(ClusterRoleBinding, {
    metadata: { name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: 'default' }],
  });
  const grant = (verbs, ...others) => {
    const rule = {
      apiGroups: ['apiextensions.k8s.io'],
      resources: ['customresourcedefinitions'],
      resourceNames: [name],
      verbs,
    };
    return client.apply(ClusterRole, { metadata: { name }, rules: [rule, ...others] });
  };
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  config.loadFromClusterAndUser(config.getCurrentCluster(), {
    name,
    token: (await kubectl(kubeconfig, ['create', 'token', name])).trim(),
  });
  return { config, grant };
}
