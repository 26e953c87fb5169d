import { z } from '../../runtime/index.ts';

const text = z.string().nullish();
const flag = z.boolean().nullish();
const texts = z.record(z.string(), z.string()).nullish();
const object = <Shape extends z.ZodRawShape>(shape: Shape) => z.looseObject(shape).nullish();
const listOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.looseObject(shape)).nullish();

const containers = listOf({
  command: z.array(z.string()).nullish(),
  args: z.array(z.string()).nullish(),
  securityContext: object({ privileged: flag }),
});

/** The fields of a pod that bursting reads. Any may be absent or null, and unknown ones pass. */
export const Pod = z.looseObject({
  metadata: object({ namespace: text, labels: texts, annotations: texts, ownerReferences: listOf({ kind: text }) }),
  spec: z.looseObject({
    nodeName: text,
    nodeSelector: texts,
    os: object({ name: text }),
    containers,
    initContainers: containers,
    volumes: listOf({ csi: object({ driver: text }) }),
    tolerations: listOf({ key: text, operator: text, value: text, effect: text }),
    affinity: object({
      nodeAffinity: object({
        preferredDuringSchedulingIgnoredDuringExecution: listOf({
          preference: object({ matchExpressions: listOf({}), matchFields: listOf({}) }),
        }),
      }),
    }),
  }),
});
export type Pod = z.output<typeof Pod>;
