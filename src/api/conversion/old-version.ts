import type { z } from 'zod';
import type { KubeObject } from '../../runtime/index.ts';
import type { JsonObject } from './json.ts';

/** An object in the middle of a conversion, free to be edited. */
export interface Draft extends KubeObject, JsonObject {
  metadata: KubeObject['metadata'] & { annotations: Record<string, string> };
}

/** How one kind looks at an old version. Fields that are merely missing there need no mention beyond the schema. */
export interface OldVersion {
  /** A function, so that a manager that never converts never builds it. */
  schema(): { spec: z.ZodType; status?: z.ZodType };
  /** Moves the fields of a v1beta1 object to where the old version has them. */
  down?(object: Draft): void;
  /** The reverse. */
  up?(object: Draft): void;
  /** Runs last going up, with the v1beta1 object that was saved going down, if any. */
  settle?(object: Draft, saved: JsonObject | undefined): void;
  /** Fields that v1beta1 has no place for, by the path of their parent. */
  retired?: Record<string, string[]>;
}

export type OldVersions = Partial<Record<'v1alpha4' | 'v1alpha3', OldVersion>>;
