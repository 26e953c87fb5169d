import { hash } from 'node:crypto';
import { isJsonObject, type JsonObject, valueAt } from '../json.ts';

/**
 * Equal for two sightings of one version of a resource, whether they come from a list, a read or a write. A false
 * difference costs one read.
 */
export function fingerprintOf(resource: JsonObject | undefined): string {
  if (!resource) return 'absent';
  const { tags, sku, identity, properties } = resource;
  const etag = resource.etag ?? resource.eTag;
  // A VM's etag is a counter, which starts again when the VM is made again.
  const version = etag
    ? [etag, valueAt(properties, 'provisioningState'), valueAt(properties, 'vmId')]
    : [sku, identity, isJsonObject(properties) && { ...properties, instanceView: undefined }];
  return hash('sha1', JSON.stringify([tags ?? {}, version]), 'base64');
}
