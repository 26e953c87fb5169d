import type { Provider } from '../provider.ts';

export function addPoolControllers(_provider: Provider): void {}
