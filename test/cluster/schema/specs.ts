import 'reflect-metadata';
import { IsIn, IsInt, IsOptional, IsString, Max, MaxLength, Min } from 'class-validator';
import { PrinterColumn } from '../../../src/decorators/kubectl.js';
import { Rule } from '../../../src/decorators/rules.js';

export class Old {
  @IsInt() @Max(5) size = 1;
  @IsOptional() @IsIn(['a']) mode?: string;
}

@Rule('self.size > 0 || !has(self.region)')
export class New {
  @IsInt() @Min(0) @Max(9) size = 1;
  @IsOptional() @IsIn(['a', 'b']) mode?: string;
  @PrinterColumn('Region') @Rule("self != 'mars'") @IsString() @MaxLength(9) region = 'eu';
}

/** The same fields as `Old`, in part looser and in part stricter. */
export class Retuned {
  @IsInt() @Min(1) @Max(9) size = 1;
  @IsOptional() @IsIn(['b']) mode?: string;
}

export class Renamed {
  @IsInt() @Max(5) count = 1;
  @IsOptional() @IsIn(['a']) mode?: string;
}
