import { IsInt, IsOptional, IsString, Validate, ValidatorConstraint } from 'class-validator';
import {
  Controller,
  CustomResource,
  OnReconcile,
  Operator,
  Owns,
  Permission,
  Resource,
  ResourceStatus,
} from 'kindsmith';
import { Spec, Status, Watches } from 'kindsmith';
import {
  ClusterRole,
  ConfigMap,
  Deployment,
  PersistentVolumeClaim,
  Secret,
  Service,
  ServiceAccount,
} from 'kindsmith/kinds';
import { LimitRange, Namespace, Pod } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';

export const BACKENDS = ['memory', 'real'];

/** A check that no schema can hold, so that the server stores what it refuses. */
@ValidatorConstraint()
class NotBad {
  validate = (value) => value !== 'bad';
  defaultMessage = () => 'must not be bad';
}

class RigSpec {
  @IsInt() turn = 0;
  @IsOptional() @IsString() @Validate(NotBad) text?: string;
}

class RigStatus extends ResourceStatus {
  @IsString() note?: string;
}

@CustomResource({ group: 'rig.example.com', version: 'v1' })
export class Rig extends Resource {
  @Spec() spec!: RigSpec;
  @Status() status!: RigStatus;
}

const METHODS = {
  maps: Owns(ConfigMap),
  moreMaps: Owns(ConfigMap),
  adopted: Owns(ConfigMap, { adopt: true }),
  unpruned: Owns(ConfigMap, { prune: false }),
  replaced: Owns(ConfigMap, { recreate: true }),
  gate: Owns(ConfigMap, { ready: (map) => map.data?.open === 'yes' }),
  afterGate: Owns(ConfigMap, { after: 'gate' }),
  deployment: Owns(Deployment),
  afterDeployment: Owns(ConfigMap, { after: ['deployment'] }),
  replacedDeployment: Owns(Deployment, { recreate: true }),
  service: Owns(Service),
  secret: Owns(Secret),
  password: Owns(Secret, { createOnly: true }),
  afterPassword: Owns(ConfigMap, { after: 'password' }),
  claim: Owns(PersistentVolumeClaim),
  scratchClaim: Owns(PersistentVolumeClaim, { prune: true }),
  role: Owns(ClusterRole),
  reconcile: OnReconcile(),
  parentOfLimits: Watches(LimitRange),
};

/**
 * An operator whose every method does what the running test has put under its name in `script`, and nothing otherwise.
 * Call it in a `describe`: the tests there share one cluster, each in its own namespace.
 */
export function rigOn(backend, { methods = {}, providers = [], options = {} } = {}) {
  @Owns(ServiceAccount)
  @Watches(Secret)
  @Watches(Service, { metadataOnly: true })
  @Permission(Pod, ['get', 'list'])
  @Controller(Rig, options)
  class RigController {}
  for (const [name, decorate] of Object.entries({ ...METHODS, ...methods })) {
    RigController.prototype[name] = (...args) => (rig.script[name] ? rig.script[name](...args) : null);
    decorate(RigController.prototype, name);
  }

  let tests = 0;
  const rig = {
    script: {},
    cluster: undefined as TestCluster,
    namespace: '',
    key: (name = 'rig') => ({ namespace: rig.namespace, name }),
    /** Changes the script and the spec, and waits for the outcome. */
    async run(script = {}, spec = {}) {
      Object.assign(rig.script, script);
      const turn = ((await rig.find(Rig))?.spec.turn ?? 0) + 1;
      await rig.cluster.apply(Rig, { metadata: rig.key(), spec: { turn, ...spec } });
      await rig.cluster.settle();
    },
    find: (kind, name?) => rig.cluster.find(kind, rig.key(name)),
    names: async (kind) =>
      (await rig.cluster.list(kind, { namespace: rig.namespace })).map(({ metadata }) => metadata.name),
    ready: async () => (await rig.find(Rig)).status.conditions.find(({ type }) => type === 'Ready'),
    events: () => rig.cluster.events(Rig, rig.key()),
    async remove(options?) {
      await rig.cluster.delete(Rig, rig.key(), options);
      await rig.cluster.settle();
    },
  };

  beforeAll(async () => {
    const operator = new Operator({ name: 'rig', controllers: [RigController], providers });
    rig.cluster = await TestCluster.start(operator, { backend });
  }, 240_000);
  beforeEach(async () => {
    rig.namespace = `rig-${++tests}`;
    await rig.cluster.apply(Namespace, { metadata: { name: rig.namespace } });
    rig.cluster.clearWrites();
  });
  afterEach(async () => {
    rig.script = {};
    if (await rig.find(Rig)) await rig.remove();
  });
  afterAll(() => rig.cluster?.stop());
  return rig;
}

export const map = (name, data = {}, metadata = {}) => ({ metadata: { name, ...metadata }, data });

export function deployment({ app = 'web', replicas = 1, ...container } = {}) {
  const containers = [{ name: 'app', image: 'nginx', ...container }];
  const template = { metadata: { labels: { app } }, spec: { containers } };
  return { spec: { replicas, selector: { matchLabels: { app } }, template } };
}

export function fail(error) {
  return () => {
    throw error;
  };
}
