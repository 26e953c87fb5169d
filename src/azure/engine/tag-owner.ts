import { isJsonObject, textAt } from '../json.ts';
import type { Owner } from './blueprint.ts';
import { ownKey } from './fields.ts';

/** The value of a tag, whose name Azure matches in any letter case. */
export function tagOf(resource: unknown, name: string): string | undefined {
  const tags = isJsonObject(resource) ? resource.tags : undefined;
  return isJsonObject(tags) ? textAt(tags, ownKey(tags, name) ?? name) : undefined;
}

/**
 * An owner that is known by one tag. Another value of that tag marks another owner's resource.
 *
 * @example tagOwner('example.com_owner', `${namespace}/${name}`)
 */
export function tagOwner(name: string, value: string): Owner {
  return {
    tags: { [name]: value },
    judge(_id, live) {
      const holder = tagOf(live, name);
      if (holder === undefined) return { state: 'unclaimed' };
      return holder === value ? { state: 'ours' } : { state: 'neighbour', holder };
    },
  };
}
