import { z } from 'zod';
import { optional, required, textMap } from './fields.ts';

export const templateMetadata = optional(
  z.object({
    labels: optional(textMap, 'Labels for each object made from the template.'),
    annotations: optional(textMap, 'Annotations for each object made from the template.'),
  }),
  'Metadata for each object made from the template.',
);

/** The spec of a template kind: `template`, with the given fields under it. */
export function templateOf<Shape extends z.ZodRawShape>(
  kind: string,
  shape: Shape,
): z.ZodObject<{ template: z.ZodObject<Shape> }> {
  const template = required(
    z.object(shape),
    `What Cluster API copies into each ${kind} that it makes. The defaults and update rules noted below are those of the copies.`,
  );
  return required(z.object({ template }), 'The content of the template.');
}
