import { IsString } from 'class-validator';
import { Controller, CustomResource, OnFinalize, OnReconcile, Operator, Resource, ResourceStatus } from 'kindsmith';
import { Spec, Status, Watches, type Context } from 'kindsmith';
import { Secret } from 'kindsmith/kinds';

class AccountSpec {
  @IsString() secret!: string;
}

class AccountStatus extends ResourceStatus {
  @IsString() secretVersion?: string;
}

@CustomResource({ group: 'bench.example.com', version: 'v1' })
class Account extends Resource {
  @Spec() spec!: AccountSpec;
  @Status() status!: AccountStatus;
}

@Controller(Account)
@Watches(Secret)
class AccountController {
  @OnReconcile()
  async read(account: Account, ctx: Context): Promise<void> {
    account.status.secretVersion = (await ctx.get(Secret, account.spec.secret))?.metadata.resourceVersion;
  }

  @OnFinalize()
  close(): void {}
}

export default new Operator({ name: 'account', controllers: [AccountController] });
