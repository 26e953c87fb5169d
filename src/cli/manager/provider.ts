import { addControllers, type ProviderSettings } from '../../controllers/index.ts';
import type { Catalogue } from '../../plugins/index.ts';
import type { Manager } from '../../runtime/index.ts';
import { addWebhooks } from '../../webhooks/index.ts';

/** Registers the provider's work with a manager. */
export async function addProvider(manager: Manager, settings: ProviderSettings, plugins?: Catalogue): Promise<void> {
  const { gates, allowAmbientCredentials } = settings;
  await addWebhooks(manager, { gates, allowAmbientCredentials, admitters: plugins?.admitters });
  await addControllers(manager, settings, plugins);
}
