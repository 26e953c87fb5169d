import { existingKind, type Kind } from '../kinds/kind.ts';
import type { KubeObject } from '../kinds/object.ts';
import type { ElectionSettings } from './settings.ts';

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}
export const Lease: Kind<Lease> = existingKind({ group: 'coordination.k8s.io', version: 'v1', kind: 'Lease' });

/** The Lease as it is to be stored for this process to take it, or to keep it. */
export function claimed(lease: Lease | undefined, settings: ElectionSettings): Lease {
  const { name, namespace, identity, leaseDurationMs } = settings;
  const renewTime = microTimeNow();
  if (lease?.spec?.holderIdentity === identity) return { ...lease, spec: { ...lease.spec, renewTime } };
  return {
    ...(lease ?? { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata: { name, namespace } }),
    spec: {
      ...lease?.spec,
      holderIdentity: identity,
      // Rounding down could let others in before the renew deadline.
      leaseDurationSeconds: Math.ceil(leaseDurationMs / 1000),
      acquireTime: renewTime,
      renewTime,
      leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + 1 : 0,
    },
  };
}

export function released(lease: Lease): Lease {
  return { ...lease, spec: { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1, renewTime: microTimeNow() } };
}

/** The API server refuses a Lease's times unless they have six fractional digits. */
function microTimeNow(): string {
  return new Date().toISOString().replace('Z', '000Z');
}

/** Tells how long another process's claim lasts, from when we saw it change: its clock may differ from ours. */
export class RivalClaim {
  readonly #settings: ElectionSettings;
  #record: string | undefined;
  #lastsMs = 0;
  #seenAt = 0;

  constructor(settings: ElectionSettings) {
    this.#settings = settings;
  }

  get remainingMs(): number {
    return Math.max(0, this.#seenAt + this.#lastsMs - performance.now());
  }

  observe(lease: Lease | undefined): void {
    const { holderIdentity, leaseDurationSeconds, renewTime, leaseTransitions } = lease?.spec ?? {};
    const record = lease && JSON.stringify([holderIdentity, leaseDurationSeconds, renewTime, leaseTransitions]);
    if (record === this.#record) return;
    this.#record = record;
    this.#seenAt = performance.now();
    // The holder of a deleted Lease does not know it yet, so its claim stands for one more term.
    if (!lease) return;
    const termMs = leaseDurationSeconds ? leaseDurationSeconds * 1000 : this.#settings.leaseDurationMs;
    this.#lastsMs = holderIdentity && holderIdentity !== this.#settings.identity ? termMs : 0;
  }
}
