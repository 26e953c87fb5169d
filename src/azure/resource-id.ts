import { memoized } from './memo.ts';

/** The parts of an ARM resource ID, in the letter case in which they were written. */
export interface ResourceId {
  readonly subscriptionId: string;
  readonly resourceGroup: string | undefined;
  /** Such as `Microsoft.Network/virtualNetworks/subnets`. */
  readonly type: string;
  readonly name: string;
  /** The resource that this one is a child or an extension of, its group, or its subscription. */
  readonly parent: string | undefined;
}

export const RESOURCE_GROUP_TYPE = 'Microsoft.Resources/resourceGroups';
const SUBSCRIPTION_TYPE = 'Microsoft.Resources/subscriptions';
const LONGEST_ID = 4096;

/** A name that would change which resource an ID points at. */
export class InvalidNameError extends Error {
  override readonly name = 'InvalidNameError';
}

export function isSegment(text: string): boolean {
  return text !== '' && text !== '.' && text !== '..' && !/[/\\\p{Cc}\p{Cs}]/u.test(text);
}

function segment(name: string): string {
  if (!isSegment(name)) throw new InvalidNameError(`${JSON.stringify(name)} cannot be the name of an Azure resource`);
  return name;
}

export function resourceGroupId(subscriptionId: string, resourceGroup: string): string {
  return `/subscriptions/${segment(subscriptionId)}/resourceGroups/${segment(resourceGroup)}`;
}

/** The ID of a resource in a scope, which is a group or, for an extension resource, any other. */
export function resourceId(scope: string, type: string, name: string): string {
  return `${scope.replace(/\/+$/, '')}/providers/${type}/${segment(name)}`;
}

export function childId(parent: string, collection: string, name: string): string {
  return `${parent}/${collection}/${segment(name)}`;
}

/** Whether every part of a path, which starts with a slash, could be a name. */
export function isPath(text: string): boolean {
  return text.startsWith('/') && !/[\\\p{Cc}\p{Cs}]|\/\.{0,2}(?:\/|$)/u.test(text);
}

/** Returns `undefined` for text that is not the ID of a subscription or of something in one. */
export function parseResourceId(id: string): ResourceId | undefined {
  return parseRecent(id);
}

const parseRecent = memoized(parse);

function parse(id: string): ResourceId | undefined {
  if (id.length > LONGEST_ID || !isPath(id)) return undefined;
  const segments = id.split('/');
  const [, subscriptions = '', subscriptionId] = segments;
  if (segments.length % 2 === 0 || !subscriptionId || !isWord(subscriptions, 'subscriptions')) return undefined;

  let type = SUBSCRIPTION_TYPE;
  let resourceGroup: string | undefined;
  let namespace: string | undefined;
  // Offsets in the ID: the end of the text read so far, the end of the last resource in it, and the end of that
  // resource's parent.
  let end = subscriptions.length + subscriptionId.length + 2;
  let resourceEnd = end;
  let parentEnd = 0;
  for (let index = 3; index < segments.length; index += 2) {
    const key = segments[index] ?? '';
    const name = segments[index + 1] ?? '';
    end += key.length + name.length + 2;
    if (isWord(key, 'providers')) {
      if (namespace !== undefined) return undefined;
      namespace = name;
      continue;
    }
    if (index === 3 && isWord(key, 'resourcegroups')) {
      resourceGroup = name;
      type = RESOURCE_GROUP_TYPE;
    } else if (namespace === undefined && type.startsWith('Microsoft.Resources/')) {
      return undefined;
    } else {
      type = `${namespace ?? type}/${key}`;
    }
    namespace = undefined;
    parentEnd = resourceEnd;
    resourceEnd = end;
  }
  if (namespace !== undefined) return undefined;
  const parent = parentEnd > 0 ? id.slice(0, parentEnd) : undefined;
  return Object.freeze({ subscriptionId, resourceGroup, type, name: segments.at(-1) ?? '', parent });
}

function isWord(text: string, lowerCase: string): boolean {
  return text.length === lowerCase.length && text.toLowerCase() === lowerCase;
}

/** Azure ignores letter case in IDs and changes it in replies, so maps are keyed by this. */
export function idKey(id: string): string {
  return id.toLowerCase();
}

export function sameId(one: string | undefined, other: string | undefined): boolean {
  // An ID that comes from one of Azure's replies can be `null`.
  return typeof one === 'string' && typeof other === 'string' && (one === other || idKey(one) === idKey(other));
}

/** Whether `id` is `scope` itself or lies under it. */
export function isWithin(id: string, scope: string): boolean {
  return sameId(id, scope) || idKey(id).startsWith(`${idKey(scope)}/`);
}

/** The ID of the resource group that holds a resource. */
export function groupIdOf(id: string): string | undefined {
  return /^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+/i.exec(id)?.[0];
}

/** The resource directly under a group that an ID lies in, such as the NIC of an IP configuration. */
export function topLevelIdOf(id: string): string {
  return /^.*?\/providers(?:\/[^/]+){3}/i.exec(id)?.[0] ?? id;
}

/** An ID without its subscription, group and provider, such as `virtualNetworks/prod/subnets/nodes`. */
export function shortNameOf(id: string): string {
  return /.*\/providers\/[^/]+\/(.+)/i.exec(id)?.[1] ?? id.split('/').slice(3).join('/');
}

export function nameOf(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}
