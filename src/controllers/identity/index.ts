import type { Provider } from '../provider.ts';

export function addIdentityControllers(_provider: Provider): void {}
