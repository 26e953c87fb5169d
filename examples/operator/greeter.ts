// An operator that keeps a ConfigMap with a greeting for each Greeting.
import * as runtime from 'capstan-azure/runtime';
import { ConfigMap, Conditions, controllerReference, Counter, done, owned, stalled, z } from 'capstan-azure/runtime';

const Greeting = runtime.defineKind({
  group: 'example.com',
  version: 'v1',
  kind: 'Greeting',
  spec: z.object({ to: z.string().optional().describe("Whom to greet. Default: the object's name.") }),
  status: z.object({ text: z.string().optional(), conditions: Conditions.optional() }),
  columns: [{ name: 'Text', type: 'string', jsonPath: '.status.text' }],
});

const admission: runtime.Admission<runtime.ObjectOf<typeof Greeting>> = {
  mutate({ metadata, spec }) {
    spec.to ??= metadata.name;
  },
  validate: ({ spec }) => ({
    errors: spec.to?.trim() ? [] : [{ type: 'Required', path: 'spec.to', detail: 'name someone to greet' }],
  }),
};

async function run(env: NodeJS.ProcessEnv) {
  const gates = runtime.defineGates({ Shouting: { default: false } }).parse(env.FEATURE_GATES);
  const manager = runtime.createManager({
    name: 'greeter',
    leaderElection: { name: 'greeter', namespace: env.LEASE_NAMESPACE },
    metricsAddress: env.METRICS_ADDRESS ?? ':8080',
    webhook: { host: env.WEBHOOK_HOST, port: Number(env.WEBHOOK_PORT ?? 9443), certDir: env.CERT_DIR },
  });
  const written = new Counter({ name: 'greetings_written_total', help: 'Writes.', registers: [manager.metrics] });
  const configMaps = manager.cache.store(ConfigMap);

  manager.webhook(Greeting, admission);
  manager.controller(Greeting, {
    watches: [owned(configMaps)],
    async reconcile(greeting, { client, status, event }) {
      const { name, namespace } = greeting.metadata;
      const existing = configMaps.get({ name, namespace });
      if (existing && runtime.ownerOf(existing, Greeting)?.uid !== greeting.metadata.uid) {
        return stalled('NameTaken', `the ConfigMap ${name} belongs to someone else`);
      }
      const plain = `Hello, ${greeting.spec.to}!`;
      const text = gates.Shouting ? plain.toUpperCase() : plain;
      if (existing?.data?.text !== text) {
        const metadata = { name, namespace, ownerReferences: [controllerReference(greeting)] };
        await client.apply(ConfigMap, { metadata, data: { text } });
        written.inc();
        event('Normal', 'Greeted', text);
      }
      status.text = text;
      return done();
    },
  });
  await manager.run();
}

function printManifests() {
  const clientConfig = { service: { namespace: 'greeter', name: 'greeter' } };
  const webhooks = runtime.webhookConfigurations([{ kind: Greeting, admission }], { name: 'greeter', clientConfig });
  const items = [runtime.crdOf(Greeting), webhooks.mutating, webhooks.validating];
  console.log(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2));
}

try {
  if (process.argv[2] === 'manifests') printManifests();
  else await run(process.env);
} catch (error) {
  console.error(runtime.messageOf(error));
  process.exitCode = 1;
}
