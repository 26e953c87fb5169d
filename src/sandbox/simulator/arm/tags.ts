import type { Cloud } from '../model/cloud.ts';
import { ArmError, type Reply } from '../model/errors.ts';
import { at, doc, same, text, type Doc } from '../model/json.ts';
import { isTopLevel, type Call, type Resource } from '../model/resource.ts';
import { addPolicyTags, checkTags, mergedTags } from './validation.ts';
import { begin, checkLock } from './writes.ts';

function wantedTags(present: Doc, call: Call): Doc {
  if (call.method === 'DELETE') return {};
  checkTags(at(call.body, 'properties.tags') ?? null);
  const given = doc(call.body, 'properties.tags');
  const operation = call.method === 'PUT' ? 'replace' : text(call.body, 'operation').toLowerCase();
  if (operation === 'replace') return given;
  if (operation === 'merge') return mergedTags(present, given);
  if (operation !== 'delete')
    throw new ArmError(400, 'InvalidRequestContent', 'operation must be Merge, Replace or Delete.');
  // A value narrows the deletion to the tag that has it.
  const goes = ([name, value]: [string, unknown]): boolean =>
    Object.entries(given).some(([each, wanted]) => same(each, name) && (wanted === '' || wanted === value));
  return Object.fromEntries(Object.entries(present).filter((tag) => !goes(tag)));
}

/** Serves `providers/Microsoft.Resources/tags/default` at any scope. */
export function serveTags(cloud: Cloud, resource: Resource, call: Call): Reply {
  const shown = (): Doc => ({
    id: `${resource.id}/providers/Microsoft.Resources/tags/default`,
    name: 'default',
    type: 'Microsoft.Resources/tags',
    properties: { tags: doc(resource.body, 'tags') },
  });
  if (call.method === 'GET') return { status: 200, body: shown() };
  if (!['PUT', 'PATCH', 'DELETE'].includes(call.method) || (resource.type.proxy ?? !isTopLevel(resource.type))) {
    throw new ArmError(405, 'MethodNotAllowed', `The tags of ${resource.type.name} do not support ${call.method}.`);
  }
  checkLock(cloud, resource, call);
  const body = { ...resource.body, tags: wantedTags(doc(resource.body, 'tags'), call) };
  addPolicyTags({ cloud, resource, body });
  checkTags(body.tags);
  cloud.store.save(resource, body);
  cloud.touch(resource);
  if (call.method === 'DELETE') return { status: 200 };
  if (resource.type.provider.polling !== 'disk') return { status: 200, body: shown() };
  const answer = { status: 202, seconds: 1, retryAfter: 2, body: 'empty' } as const;
  return begin(cloud, call, { resource, answer, lockless: true, complete: (forced) => forced });
}
