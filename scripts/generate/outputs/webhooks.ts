import { stringify } from 'yaml';
import type { ProviderGates } from '../../../src/api/index.ts';
import { webhookConfigurations, type Kind, type KindWebhooks } from '../../../src/runtime/index.ts';
import { listSource, providerAdmissions } from '../../../src/webhooks/index.ts';
import type { GeneratedFiles } from '../main.ts';

/** CAPZ's names, irregular as they are, so that applying these objects replaces its webhooks one for one. */
function namesOf({ kind, plural, group }: Kind): KindWebhooks['names'] {
  if (kind === 'AzureMachinePoolMachine') return { validate: 'azuremachinepoolmachine.kb.io' };
  if (!kind.startsWith('AzureManaged')) return undefined;
  return { mutate: `default.${plural}.${group}`, validate: `validation.${plural}.${group}` };
}

export function generate(): GeneratedFiles {
  // Gates change what a webhook answers, never whether it is called.
  const admissions = providerAdmissions({ gates: {} as ProviderGates, source: listSource([]) });
  const { mutating, validating } = webhookConfigurations(
    [...admissions].map(([kind, admission]) => ({ kind, admission, names: namesOf(kind) })),
    {
      name: { mutate: 'capz-mutating-webhook-configuration', validate: 'capz-validating-webhook-configuration' },
      clientConfig: { service: { namespace: 'capz-system', name: 'capz-webhook-service' } },
    },
  );
  const documents = [mutating, validating].map((object) => stringify(object, { aliasDuplicateObjects: false }));
  return {
    'config/webhook/manifests.yaml': `# Generated from src/webhooks by make generate. Do not edit.\n${documents.join('---\n')}`,
  };
}
