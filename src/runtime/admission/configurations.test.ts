import { expect, test } from 'vitest';
import { existingKind } from '../kinds/kind.ts';
import { webhookConfigurations } from './configurations.ts';

const kind = (name: string) => existingKind({ group: 'toys.example.com', version: 'v1', kind: name });
const handler = () => ({});

test('each kind is registered for just the operations that it handles', () => {
  const service = { namespace: 'toys', name: 'webhooks' };
  const { mutating, validating } = webhookConfigurations(
    [
      { kind: kind('Kite'), admission: { mutate: handler, validate: handler } },
      {
        kind: kind('Ball'),
        admission: { validate: handler, validateDelete: handler },
        names: { validate: 'ball.kb.io' },
      },
      { kind: kind('Top'), admission: { validateDelete: handler } },
    ],
    { name: { mutate: 'toy-defaults', validate: 'toy-rules' }, clientConfig: { service } },
  );

  expect(mutating).toMatchObject({
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'toy-defaults' },
    webhooks: [
      {
        name: 'default.kite.toys.example.com',
        clientConfig: { service: { ...service, path: '/mutate-toys-example-com-v1-kite' } },
        rules: [{ apiGroups: ['toys.example.com'], apiVersions: ['v1'], resources: ['kites'] }],
      },
    ],
  });
  expect(validating.webhooks.map(({ name, rules }) => [name, rules[0]!.operations])).toEqual([
    ['validation.kite.toys.example.com', ['CREATE', 'UPDATE']],
    ['ball.kb.io', ['CREATE', 'UPDATE', 'DELETE']],
    ['validation.top.toys.example.com', ['DELETE']],
  ]);
});
