import { IsInt, IsString, MaxLength } from 'class-validator';
import { Controller, CustomResource, Field, OnFinalize, OnReconcile, Operator, Owns } from 'kindsmith';
import { Resource, ResourceStatus, Rule, Spec, Status } from 'kindsmith';
import { TestCluster } from 'kindsmith/testing';
import { sharedControlPlane } from '../../../src/testing/control-plane/shared.js';
import { eventually } from '../../support/eventually.js';
import { kubectl } from '../../support/programs.js';

const group = 'passes.example.com';
const WIDE = '9007199254740993';

class Numbers extends ResourceStatus {
  @IsInt() serial?: bigint;
  @Field({ type: 'json' }) extra?: unknown;
}

class LedgerSpec {
  @IsInt() serial!: bigint;
  @Field({ type: 'json' }) extra!: unknown;
}

@CustomResource({ group, version: 'v1' })
class Ledger extends Resource {
  @Spec(LedgerSpec) spec!: LedgerSpec;
  @Status(Numbers) status!: Numbers;
}

@CustomResource({ group, version: 'v1' })
class Copy extends Resource {
  @Spec(LedgerSpec) spec!: LedgerSpec;
}

@Controller(Ledger)
class Ledgers {
  @Owns(Copy) copy({ spec }) {
    return { spec };
  }

  @OnReconcile() report({ spec, status }) {
    Object.assign(status, spec);
  }

  @OnFinalize() release() {}
}

it('a pass writes an integer too wide for a double digit for digit, to children and to status', async () => {
  const { kubeconfig } = await sharedControlPlane();
  const operator = new Operator({ name: 'ledgers', controllers: [Ledgers] });
  // kubectl gets and gives text, so that nothing of ours stands between the digits and the test.
  const k = (line, input?) => kubectl(kubeconfig, line.split(' '), { input });
  await operator.start({ kubeconfig, leaderElect: false, logLevel: 'error' });
  try {
    // The second differs from the first only in the digit that a double loses.
    for (const serial of ['9007199254740992', WIDE]) {
      const spec = `{"extra":{"__proto__":{"a":1},"isLosslessNumber":true,"low":[-9223372036854775807]},"serial":${serial}}`;
      const ledger = `{"apiVersion":"${group}/v1","kind":"Ledger","metadata":{"name":"a"},"spec":${spec}}`;
      await k('apply --server-side -f -', ledger);
      await eventually(async () => {
        expect(await k(`get ledgers.${group}/a copies.${group}/a -o jsonpath={.items[*].spec}`)).toBe(
          `${spec} ${spec}`,
        );
        const status = '{"{"}"extra":{.status.extra},"serial":{.status.serial}{"}"}';
        expect(await k(`get ledgers.${group}/a -o jsonpath=${status}`)).toBe(spec);
      }, 15000);
    }
  } finally {
    await operator.stop();
  }
});

it('the in-memory API names a rule that it leaves to the server', async () => {
  class LinkSpec {
    @Rule("url(self).getScheme() == 'https'") @IsString() @MaxLength(99) address!: string;
  }
  @CustomResource({ group, version: 'v1' })
  class Link extends Resource {
    @Spec(LinkSpec) spec!: LinkSpec;
  }
  const cluster = await TestCluster.start(new Operator({ name: 'links', resources: [Link] }));
  try {
    const link = { metadata: { name: 'a' }, spec: { address: 'https://example.com' } };
    await expect(cluster.apply(Link, link)).rejects.toThrow(/url\(self\)\.getScheme\(\).*backend: 'real'/s);
  } finally {
    await cluster.stop();
  }
});
