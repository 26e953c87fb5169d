import { createHash } from 'node:crypto';

/** While a Cluster has this annotation, its new Nodes stay NotReady. */
export const HOLD_NODES_ANNOTATION = 'sandbox.capstan.cluster.x-k8s.io/hold-nodes';

export function digestOf(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** A group's name as a label value. Cluster API replaces a name that is too long with its FNV-1a hash. */
export function labelValueOf(name: string): string {
  if (name.length <= 63) return name;
  const hash = Buffer.alloc(4);
  hash.writeInt32BE(Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5));
  return `hash_${hash.toString('base64url')}_z`;
}
