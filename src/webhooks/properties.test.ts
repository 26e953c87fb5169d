import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SSH_KEY, webhooksFor } from '../../test/support/admission.ts';
import { arbitraryObject, seeded } from '../../test/support/arbitrary-objects.ts';
import { CLUSTER_NAME_LABEL, providerKinds } from '../api/index.ts';

/** Puts most objects in a cluster, and spares them the making of an RSA key, which would take most of the run. */
function prepared(object, isLabelled: boolean) {
  const copy = structuredClone(object);
  if (isLabelled) copy.metadata.labels = { [CLUSTER_NAME_LABEL]: 'prod' };
  const spec = copy.kind.endsWith('Template') ? copy.spec?.template.spec : copy.spec;
  const vm = spec?.template ?? spec;
  if (vm?.vmSize !== undefined || vm?.sshPublicKey === '') vm.sshPublicKey ||= SSH_KEY;
  return copy;
}

const anyGates = fc.record({ EdgeZone: fc.boolean(), APIServerILB: fc.boolean() });

describe.for(providerKinds.map((kind) => [kind.kind, kind] as const))('%s', ([name, kind]) => {
  const anyObject = fc.tuple(arbitraryObject(kind), fc.boolean()).map(([object, label]) => prepared(object, label));

  async function defaulted(object, circumstances) {
    const { admission, request } = webhooksFor(name, circumstances);
    const copy = structuredClone(object);
    await admission.mutate?.(copy, request);
    return JSON.parse(JSON.stringify(copy));
  }

  test('no valid object makes a webhook throw, and defaulting twice equals once', () =>
    fc.assert(
      fc.asyncProperty(
        anyObject,
        fc.option(anyObject, { nil: undefined, freq: 2 }),
        anyGates,
        async (sent, stored, gates) => {
          const once = await defaulted(sent, { stored, gates });
          expect(await defaulted(once, { stored, gates })).toEqual(once);

          const { admission, request } = webhooksFor(name, { stored, gates });
          const verdicts = [await admission.validate!(once, request), await admission.validateDelete?.(sent, request)];
          for (const { path } of verdicts.flatMap((verdict) => verdict?.errors ?? [])) {
            expect(path).toMatch(/^(spec|metadata)\b/);
          }
        },
      ),
      seeded,
    ));

  test('whatever is stored, an edit to its labels is accepted, and a second one changes no default', () =>
    fc.assert(
      fc.asyncProperty(anyObject, anyGates, async (stored, gates) => {
        const sent = structuredClone(stored);
        sent.metadata.labels = { ...sent.metadata.labels, team: 'a' };
        const once = await defaulted(sent, { stored, gates });
        const { admission, request } = webhooksFor(name, { stored, gates });
        expect((await admission.validate!(once, request)).errors).toEqual([]);
        expect(await defaulted(once, { stored: once, gates })).toEqual(once);
      }),
      seeded,
    ));
});
