import type { Provider } from '../provider.ts';
import { addPodIdentitySweeper } from './pod-identity.ts';
import { addIdentityController } from './reconciler.ts';

export function addIdentityControllers(provider: Provider): void {
  addIdentityController(provider);
  addPodIdentitySweeper(provider);
}
