import { inject } from 'vitest';
import { attachControlPlane } from '../../src/sandbox/control-plane/access.ts';

/**
 * The control plane that all `*.kube.test.ts` files share, and a fresh namespace in it. It has no garbage collector.
 * A test that restarts or compacts the API server starts its own, with `startControlPlane`.
 */
export async function sharedControlPlane() {
  const controlPlane = attachControlPlane(inject('controlPlane'));
  return { ...controlPlane, namespace: await controlPlane.createNamespace() };
}
