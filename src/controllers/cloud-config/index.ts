import type { Provider } from '../provider.ts';

export function addCloudConfigControllers(_provider: Provider): void {}
