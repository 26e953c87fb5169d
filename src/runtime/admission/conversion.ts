import { groupOf, type KubeObject } from '../kinds/object.ts';
import { HttpError } from '../serving/http.ts';
import type { Converter } from './admission.ts';
import { isRecord, type Review } from './envelope.ts';

export interface Conversion {
  readonly objects: readonly KubeObject[];
  readonly apiVersion: string;
}

export function conversionOf({ request: { objects, desiredAPIVersion } }: Review): Conversion {
  if (typeof desiredAPIVersion !== 'string') throw new HttpError(400, 'request.desiredAPIVersion is missing');
  if (!Array.isArray(objects) || !objects.every(isTyped)) {
    throw new HttpError(400, 'request.objects must be a list of objects, each with apiVersion and kind');
  }
  return { objects, apiVersion: desiredAPIVersion };
}

export function converterKey(kind: { group: string; kind: string }): string {
  return `${kind.kind}.${kind.group}`;
}

export function convert(converters: ReadonlyMap<string, Converter>, { objects, apiVersion }: Conversion): object {
  const convertedObjects = objects.map((object) => {
    const key = converterKey({ group: groupOf(object.apiVersion), kind: object.kind });
    const converter = converters.get(key);
    if (!converter) throw new Error(`no conversion is served for ${key}`);
    return object.apiVersion === apiVersion ? object : converter(object, apiVersion);
  });
  return { convertedObjects, result: { status: 'Success' } };
}

function isTyped(value: unknown): value is KubeObject {
  return isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string';
}
