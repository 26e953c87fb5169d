// The global set-up of `*.kube.test.ts` files, which reach it through ./control-plane.ts.
import type { TestProject } from 'vitest/node';
import { startControlPlane, type ControlPlaneAddress } from '../../src/sandbox/testing.ts';

declare module 'vitest' {
  interface ProvidedContext {
    controlPlane: ControlPlaneAddress;
  }
}

export default async function setup(project: TestProject) {
  const controlPlane = await startControlPlane();
  project.provide('controlPlane', controlPlane.address);
  return controlPlane.stop;
}
