import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { providerKinds } from '../../src/api/index.ts';
import { ApiError, existingKind } from '../../src/runtime/index.ts';
import { privateSandbox } from '../support/sandbox.ts';

const cases = readFileSync(join(process.env.CORPUS!, 'compat/admission/cases.jsonl'), 'utf8')
  .split('\n')
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line));

let sandbox: Awaited<ReturnType<typeof privateSandbox>>;
beforeAll(async () => {
  sandbox = await privateSandbox({ standIn: false, managerFlags: ['--feature-gates=EdgeZone=false'] });
});
afterAll(() => sandbox?.stop());

function kindOf({ apiVersion, kind }) {
  const [group, version] = apiVersion.split('/');
  return providerKinds.find((ours) => ours.kind === kind) ?? existingKind({ group, version, kind });
}

test.for(cases)('the API server gives the expected verdict on $id', async (each) => {
  const { client, controlPlane } = sandbox;
  const namespace = await controlPlane.createNamespace();
  const create = (object) => client.create(kindOf(object), { ...object, metadata: { ...object.metadata, namespace } });
  for (const object of each.given ?? []) await create(object);
  const old = each.old && (await create(each.old));
  const request = old ? client.patch(kindOf(old), old.metadata, each.object) : create(each.object);

  if (each.verdict === 'accept') {
    const stored = await request;
    for (const [path, value] of Object.entries(each.expect ?? {})) expect(stored).toHaveProperty(path, value);
    return;
  }
  const refusal = await request.catch((error) => error);
  expect(refusal).toBeInstanceOf(ApiError);
  expect(refusal.status, refusal.message).toBe(422);
  const fields = refusal.causes.map(({ field }) => `${field.replaceAll(/\[.*?\]/g, '')}.`);
  expect(fields, refusal.message).toContainEqual(expect.stringMatching(`^${RegExp.escape(each.field)}\\.`));
});
