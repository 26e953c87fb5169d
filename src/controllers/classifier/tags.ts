import type { Classification } from '../../plugins/index.ts';
import { z, type KubeObject } from '../../runtime/index.ts';
import type { Tags } from '../ownership/tags.ts';
import { listedParameters, type Publication } from './parameters.ts';

/** On the AzureMachine: the VM's tags from the last good classification, as JSON. The blueprint reads it. */
export const TAGS_ANNOTATION = 'capstan.cluster.x-k8s.io/classifier-tags';

const MAX_TAGS = 50;
const MAX_VALUE_LENGTH = 256;
/** The VM's name and role, the two ownership tags, and the cloud provider's. */
const STANDARD = {
  count: 5,
  names: /^(name$|sigs\.k8s\.io_cluster-api|kubernetes\.io_cluster_|capstan\.cluster\.x-k8s\.io_)/i,
};

const StoredTags = z.record(z.string(), z.string());

/** The listed parameters that can be tags beside those that the spec gives the VM. */
export function tagsOf(classification: Classification, allowed: readonly string[], ofSpec: Tags): Publication {
  const omissions: string[] = [];
  const entries = listedParameters(classification, allowed).flatMap(({ name, text }): [string, string][] => {
    if (text !== undefined && text.length <= MAX_VALUE_LENGTH && !/\p{Cc}/u.test(text)) return [[name, text]];
    omissions.push(`the parameter ${JSON.stringify(name)} is not a tag value: one line of up to 256 characters`);
    return [];
  });
  const fitted = fitting(Object.fromEntries(entries), Object.keys(ofSpec));
  return { values: fitted.values, omissions: [...omissions, ...fitted.omissions] };
}

/** Those of `wanted` that take no other tag's name, and that keep the VM within Azure's limit. */
export function fitting(wanted: Tags, otherNames: readonly string[]): Publication {
  const taken = new Set(otherNames.filter((name) => !STANDARD.names.test(name)).map((name) => name.toLowerCase()));
  const omissions: string[] = [];
  const kept = Object.entries(wanted).filter(([name]) => {
    const subject = `the parameter ${JSON.stringify(name)}`;
    if (STANDARD.names.test(name) || taken.has(name.toLowerCase())) {
      omissions.push(`${subject} has the name of another of the VM's tags`);
    } else if (taken.size + STANDARD.count >= MAX_TAGS) {
      omissions.push(`${subject} would take the VM past ${MAX_TAGS} tags`);
    } else return taken.add(name.toLowerCase());
    return false;
  });
  return { values: Object.fromEntries(kept), omissions };
}

/** The annotation's text. It does not depend on order, and is absent when there are no tags. */
export function tagsAnnotationOf(tags: Tags): string | undefined {
  const names = Object.keys(tags).toSorted();
  return names.length > 0 ? JSON.stringify(tags, names) : undefined;
}

/** The tags in an AzureMachine's annotation. One that a hand has garbled holds none, until the next classification. */
export function storedTagsOf({ metadata }: KubeObject): Tags {
  const text = metadata.annotations?.[TAGS_ANNOTATION];
  try {
    return text === undefined ? {} : StoredTags.parse(JSON.parse(text));
  } catch {
    return {};
  }
}
