import type { Manager } from '../../runtime/index.ts';
import type { ProviderSettings } from './settings.ts';

/** Registers the provider's webhooks and controllers. */
export async function addProvider(_manager: Manager, _settings: ProviderSettings): Promise<void> {}
