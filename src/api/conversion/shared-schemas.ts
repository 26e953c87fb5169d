// Old schemas list their own fields, so that they stay as they were when v1beta1 grows. Descriptions come from v1beta1.
import { z } from 'zod';
import { int32, text, timestamp } from '../common/fields.ts';

/** An object with the given optional and required fields. */
export function fields(optional: z.ZodRawShape, required: z.ZodRawShape = {}): z.ZodObject {
  return z.object({ ...required, ...z.object(optional).partial().shape });
}

export function textFields(...names: string[]): z.ZodRawShape {
  return Object.fromEntries(names.map((name) => [name, text]));
}

/** A spec and a status that may both be left out. */
export function content(spec: z.ZodType, status?: z.ZodRawShape): { spec: z.ZodType; status?: z.ZodType } {
  return { spec: spec.optional(), ...(status && { status: fields(status).optional() }) };
}

export function conditions(): z.ZodType {
  const optional = { ...textFields('severity', 'reason', 'message'), lastTransitionTime: timestamp };
  return z.array(fields(optional, textFields('type', 'status')));
}

export function operations(): z.ZodType {
  return z.array(fields(textFields('resourceGroup', 'data'), textFields('type', 'serviceName', 'name')));
}

export function objectReference(): z.ZodType {
  return fields(textFields('apiVersion', 'kind', 'name', 'namespace', 'uid', 'resourceVersion', 'fieldPath'));
}

export function apiEndpoint(): z.ZodType {
  return fields({}, { host: text, port: int32 });
}
