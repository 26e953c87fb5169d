import { z } from '../../runtime/index.ts';
import { complaintsOf } from '../answers.ts';
import type { CallContext } from '../contract.ts';
import type { BurstConfig } from './features.ts';
import { MalformedPod, virtualNodeAffinity } from './virtual-node-affinity.ts';

export interface Reply {
  readonly status: number;
  /** An object is sent as JSON. */
  readonly body: string | object;
}

const name = z.string().default('');

const AdmissionReview = z.object({
  apiVersion: z.enum(['admission.k8s.io/v1', 'admission.k8s.io/v1beta1']).default('admission.k8s.io/v1'),
  kind: z.literal('AdmissionReview').default('AdmissionReview'),
  request: z.object({
    uid: z.string(),
    kind: z.object({ group: name, version: name, kind: name }).optional(),
    resource: z.object({ group: name, version: name, resource: name }).optional(),
    subResource: name,
    operation: z.string().default('CREATE'),
    namespace: name,
    object: z.unknown().optional(),
    dryRun: z.boolean().default(false),
  }),
});

/** Answers the text of an AdmissionReview, in the version that it came in. */
export async function answerReview(text: string, context: CallContext<BurstConfig>): Promise<Reply> {
  try {
    const { apiVersion, kind, request } = AdmissionReview.parse(JSON.parse(text));
    const patch = await patchFor(request, context);
    const change = patch.length > 0 && {
      patchType: 'JSONPatch',
      patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
    };
    return { status: 200, body: { apiVersion, kind, response: { uid: request.uid, allowed: true, ...change } } };
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    if (error instanceof SyntaxError) return { status: 400, body: 'the body is not JSON' };
    if (error instanceof MalformedPod) return { status: 400, body: error.message };
    if (!(error instanceof z.ZodError)) throw error;
    return { status: 400, body: `the body is not an AdmissionReview: ${complaintsOf(error)[0]}` };
  }
}

async function patchFor(
  request: z.output<typeof AdmissionReview>['request'],
  context: CallContext<BurstConfig>,
): Promise<readonly object[]> {
  const { uid, resource, subResource, operation, namespace, object, dryRun } = request;
  const kind = request.kind ?? (resource?.resource === 'pods' ? { ...resource, kind: 'Pod' } : undefined);
  if (!kind || subResource || operation !== 'CREATE') return [];
  const query = { uid, kind, operation, namespace, object, dryRun, userInfo: { username: '', groups: [] } } as const;
  return (await virtualNodeAffinity.admit(query, context)).patch ?? [];
}
