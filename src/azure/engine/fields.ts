// Addresses single fields of a wire body. An item of a keyed list is addressed by its key, like a key of an object.
import { isJsonArray, isJsonObject, textAt, type Json, type JsonObject } from '../json.ts';
import { memoized } from '../memo.ts';
import type { FieldRule, ResourceType } from './resource-type.ts';

export type Path = readonly string[];

export interface Field {
  /** The path as the record spells it. */
  readonly key: string;
  readonly path: Path;
  readonly value: Json;
  readonly rule: FieldRule;
  /** The field represents only the existence of a keyed item. The item's own fields are listed after it. */
  readonly isPresence: boolean;
}

const COMMON_RULES: Readonly<Record<string, FieldRule>> = {
  location: 'createOnly',
  extendedLocation: 'createOnly',
  'properties/protectedSettings': 'writeOnly',
  'properties/configurationProtectedSettings': 'writeOnly',
};

/** Patterns come from the resource types, so they are few. Each is matched against every field in every pass. */
const keysOfPattern = memoized((pattern): Path => pattern.split('/'));

interface Pattern<T> {
  readonly keys: Path;
  readonly setting: T;
}

const splitSettings = new WeakMap<object, Pattern<unknown>[]>();

function patternsOf<T>(settings: Readonly<Partial<Record<string, T>>>): Pattern<T>[] {
  let patterns = splitSettings.get(settings);
  if (!patterns) {
    patterns = Object.entries(settings).map(([pattern, setting]) => ({ keys: keysOfPattern(pattern), setting }));
    splitSettings.set(settings, patterns);
  }
  return patterns as Pattern<T>[];
}

function startsWith(path: Path, keys: Path): boolean {
  if (keys.length > path.length) return false;
  for (let index = 0; index < keys.length; index++)
    if (keys[index] !== path[index] && keys[index] !== '*') return false;
  return true;
}

/** How many keys of the path a pattern covers, or -1 if the path does not start with it. */
function matchedLength(pattern: string, path: Path): number {
  const keys = keysOfPattern(pattern);
  return startsWith(path, keys) ? keys.length : -1;
}

function settingAt<T>(settings: Readonly<Partial<Record<string, T>>> | undefined, path: Path): T | undefined {
  if (!settings) return undefined;
  for (const { keys, setting } of patternsOf(settings))
    if (keys.length === path.length && startsWith(path, keys)) return setting;
  return undefined;
}

function ruleAt({ rules = COMMON_RULES }: ResourceType, path: Path): FieldRule {
  let best: Pattern<FieldRule> | undefined;
  for (const pattern of patternsOf(rules))
    if (pattern.keys.length > (best?.keys.length ?? 0) && startsWith(path, pattern.keys)) best = pattern;
  return best?.setting ?? patternsOf(COMMON_RULES).find(({ keys }) => startsWith(path, keys))?.setting ?? 'updatable';
}

/** Whether the path names the pattern's field or something inside it. */
export function isUnder(pattern: string, path: Path): boolean {
  return matchedLength(pattern, path) > 0;
}

export function isTag(path: Path): boolean {
  return path[0] === 'tags';
}

/** A tag, or a member of one of the type's text maps. */
export function isInTextMap(type: ResourceType, path: Path): boolean {
  return isTag(path) || (type.textMaps ?? []).some((pattern) => isUnder(pattern, path));
}

export function isCaseSensitive(type: ResourceType, path: Path): boolean {
  return isTag(path) || (type.caseSensitive ?? []).some((pattern) => isUnder(pattern, path));
}

export function clearedValue(type: ResourceType, path: Path): Json | undefined {
  return settingAt(type.cleared, path);
}

const escaped = memoized((name) => name.replaceAll('~', '~0').replaceAll('/', '~1'));

export function keyOfPath(path: Path): string {
  const key = path.map(escaped).join('/');
  return isTag(path) ? key.toLowerCase() : key;
}

export function pathOfKey(key: string): Path {
  return key.split('/').map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** The path as messages show it, such as `securityRules.allow_ssh` or `tags.Name`. */
export function labelOf(path: Path): string {
  return path.filter((name) => name !== 'properties').join('.');
}

function itemKey(item: Json | undefined, keyName: string): string | undefined {
  return (keyName === '' ? textAt(item) : textAt(item, keyName))?.toLowerCase();
}

/** The object's key that equals `name`, or else one that differs from it only in letter case. */
export function ownKey(object: JsonObject, name: string): string | undefined {
  if (Object.hasOwn(object, name)) return name;
  const lowered = name.toLowerCase();
  return Object.keys(object).find((key) => key.toLowerCase() === lowered);
}

/** Every field that a body sets, parents before their children. */
export function fieldsOf(type: ResourceType, body: JsonObject): Field[] {
  const fields: Field[] = [];
  const add = (path: Path, value: Json, isPresence = false): void => {
    fields.push({ key: keyOfPath(path), path, value, rule: ruleAt(type, path), isPresence });
  };
  const visit = (value: Json | undefined, path: Path, ownKeyName?: string): void => {
    if (value === undefined) return;
    const keyName = settingAt(type.keyed, path);
    if (keyName !== undefined && isJsonArray(value)) {
      for (const item of value) visit(item, [...path, itemKey(item, keyName) ?? ''], keyName);
    } else if (isJsonObject(value) && !type.atomic?.some((pattern) => matchedLength(pattern, path) === path.length)) {
      if (ownKeyName !== undefined) add(path, true, true);
      for (const [name, child] of Object.entries(value)) if (name !== ownKeyName) visit(child, [...path, name]);
    } else {
      add(path, value);
    }
  };
  visit(body, []);
  return fields;
}

function childOf(type: ResourceType, parent: Json | undefined, parentPath: Path, name: string): Json | undefined {
  if (isJsonObject(parent)) {
    const key = ownKey(parent, name);
    return key === undefined ? undefined : parent[key];
  }
  const keyName = settingAt(type.keyed, parentPath);
  return keyName !== undefined && isJsonArray(parent)
    ? parent.find((item) => itemKey(item, keyName) === name)
    : undefined;
}

export function readField(type: ResourceType, body: Json | undefined, path: Path): Json | undefined {
  return path.reduce((parent, name, depth) => childOf(type, parent, path.slice(0, depth), name), body);
}

/** A copy of `parent` with one child replaced, added, or (given `undefined`) dropped. */
function withChild(type: ResourceType, parent: Json | undefined, path: Path, child: Json | undefined): Json {
  const name = path.at(-1) ?? '';
  const keyName = settingAt(type.keyed, path.slice(0, -1));
  if (keyName === undefined) {
    const object = isJsonObject(parent) ? parent : {};
    const key = ownKey(object, name) ?? name;
    if (child !== undefined) return { ...object, [key]: child };
    return Object.fromEntries(Object.entries(object).filter(([other]) => other !== key));
  }
  const items = isJsonArray(parent) ? parent : [];
  const index = items.findIndex((item) => itemKey(item, keyName) === name);
  if (child === undefined) return index < 0 ? items : items.toSpliced(index, 1);
  return index < 0 ? [...items, child] : items.with(index, child);
}

/** A copy of `body` that has the wanted value at a path. A keyed item that the body lacks is taken whole. */
export function copyField(type: ResourceType, body: JsonObject, wanted: JsonObject, path: Path): JsonObject {
  const copy = (parent: Json | undefined, depth: number): Json => {
    const here = path.slice(0, depth + 1);
    const existing = childOf(type, parent, path.slice(0, depth), path[depth] ?? '');
    const isNewItem = existing === undefined && settingAt(type.keyed, path.slice(0, depth)) !== undefined;
    const child = here.length === path.length || isNewItem ? readField(type, wanted, here) : copy(existing, depth + 1);
    return withChild(type, parent, here, child);
  };
  return copy(body, 0) as JsonObject;
}

/** A copy of `body` without a field, or with the type's way of clearing it. */
export function dropField(type: ResourceType, body: JsonObject, path: Path): JsonObject {
  if (readField(type, body, path) === undefined) return body;
  const drop = (parent: Json | undefined, depth: number): Json => {
    const here = path.slice(0, depth + 1);
    const cleared = clearedValue(type, here);
    if (here.length === path.length) return withChild(type, parent, here, cleared);
    const rest = drop(childOf(type, parent, path.slice(0, depth), path[depth] ?? ''), depth + 1);
    // Azure refuses a reference such as `natGateway: {}`, so an object is removed with its last key.
    const isEmptied = depth > 0 && isJsonObject(rest) && Object.keys(rest).length === 0;
    return withChild(type, parent, here, isEmptied ? cleared : rest);
  };
  return drop(body, 0) as JsonObject;
}

/**
 * A copy of a live body without its write-only fields. Azure returns some of them blank or masked, and sending that
 * back would replace the real value.
 */
export function withoutWithheld(type: ResourceType, live: JsonObject): JsonObject {
  const copy = (value: Json, path: Path): Json => {
    if (isJsonArray(value)) return value.map((item) => copy(item, [...path, '*']));
    if (!isJsonObject(value)) return value;
    const shown = Object.entries(value).filter(([name]) => ruleAt(type, [...path, name]) !== 'writeOnly');
    return Object.fromEntries(shown.map(([name, child]) => [name, child && copy(child, [...path, name])]));
  };
  return copy(live, []) as JsonObject;
}
