import type { Provider } from '../provider.ts';

export function addAksControllers(_provider: Provider): void {}
