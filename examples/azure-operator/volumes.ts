// An operator that keeps an Azure managed disk for each Volume, on Capstan's engine.
import * as azure from 'capstan-azure/azure';
import * as runtime from 'capstan-azure/runtime';
import { Conditions, done, failed, waiting, z } from 'capstan-azure/runtime';

const RECORD = 'example.com/record';

const Volume = runtime.defineKind({
  group: 'example.com',
  version: 'v1',
  kind: 'Volume',
  spec: z.object({ resourceGroup: z.string(), location: z.string(), sizeGB: z.int().min(1) }),
  status: z.object({ conditions: Conditions.optional() }),
});
type Volume = runtime.ObjectOf<typeof Volume>;

const diskType: azure.ResourceType = {
  name: 'Microsoft.Compute/disks',
  apiVersion: '2024-03-02',
  read: 'listed',
  rules: { 'properties/creationData': 'createOnly' },
};

function blueprint({ metadata, spec }: Volume, subscriptionId: string): azure.Blueprint {
  const id = azure.resourceId(azure.resourceGroupId(subscriptionId, spec.resourceGroup), diskType.name, metadata.name);
  const properties = { creationData: { createOption: 'Empty' }, diskSizeGB: spec.sizeGB };
  return {
    owner: azure.tagOwner('example.com_volume', runtime.keyOf(metadata)),
    spec,
    resources: [{ type: diskType, id, body: { location: spec.location, properties } }],
  };
}

function outcomeOf({ complete, resources: [disk], retryAfterMs: requeueAfterMs }: azure.Report): runtime.Outcome {
  const problem = disk?.error?.message ?? disk?.message;
  if (problem) return failed('DiskFailed', problem, { requeueAfterMs });
  return complete ? done() : waiting('Provisioning', 'Azure is working on the disk', { requeueAfterMs });
}

async function run({ AZURE_SUBSCRIPTION_ID = '', AZURE_ENVIRONMENT_FILE }: NodeJS.ProcessEnv) {
  const manager = runtime.createManager({ name: 'volumes' });
  const client = new azure.AzureClient({
    userAgent: 'volumes/1.0',
    clouds: await azure.loadClouds(AZURE_ENVIRONMENT_FILE),
    metrics: manager.metrics,
    beforeWrite: () => manager.assertLeading(),
  });
  const engine = new azure.Engine();

  const step = (method: 'apply' | 'tearDown') => async (volume: Volume, pass: runtime.Pass<Volume>) => {
    const report = await engine[method](blueprint(volume, AZURE_SUBSCRIPTION_ID), {
      arm: client.arm({ type: 'ambient' }),
      signal: pass.signal,
      subject: runtime.keyOf(volume.metadata),
      record: volume.metadata.annotations?.[RECORD],
      saveRecord: (record) => pass.update({ metadata: { annotations: { [RECORD]: record } } }),
      wake: () => controller.trigger(volume.metadata, { urgent: true }),
    });
    return outcomeOf(report);
  };
  const controller: runtime.Controller = manager.controller(Volume, {
    reconcile: step('apply'),
    finalizer: { name: 'example.com/disk', finalize: step('tearDown') },
  });
  await manager.run().finally(() => client.close());
}

if (process.argv[2] === 'manifests') console.log(JSON.stringify(runtime.crdOf(Volume)));
else await run(process.env);
