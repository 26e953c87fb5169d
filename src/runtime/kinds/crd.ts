import type { z } from 'zod';
import { existingKind, type CustomKind, type Kind, type PrinterColumn } from './kind.ts';
import type { KubeObject } from './object.ts';
import { structuralSchemaOf, type StructuralSchema } from './structural-schema.ts';

/** A version that is still served but not stored. A field without a description takes that of the stored version. */
export interface OlderVersion {
  version: string;
  spec: z.ZodType;
  status?: z.ZodType;
  /** Default: the columns of the stored version. */
  columns?: PrinterColumn[];
  /** Marks the version as deprecated. kubectl prints this on each use. */
  deprecationWarning?: string;
}

/** Where the API server sends conversion reviews. */
export type ConversionWebhook = { caBundle?: string } & (
  | { url: string }
  | { service: { namespace: string; name: string; path?: string; port?: number } }
);

export interface CrdOptions {
  olderVersions?: readonly OlderVersion[];
  /** Without it the API server only relabels `apiVersion`, so a write at an older version drops newer fields. */
  conversionWebhook?: ConversionWebhook;
  annotations?: Record<string, string>;
}

export interface CrdVersion {
  name: string;
  served: boolean;
  storage: boolean;
  deprecated?: boolean;
  deprecationWarning?: string;
  additionalPrinterColumns?: PrinterColumn[];
  subresources?: { status?: Record<string, never> };
  schema: { openAPIV3Schema: StructuralSchema };
}

export interface CustomResourceDefinition extends KubeObject {
  spec: {
    group: string;
    names: {
      kind: string;
      listKind: string;
      plural: string;
      singular: string;
      shortNames?: string[];
      categories?: string[];
    };
    scope: 'Namespaced' | 'Cluster';
    conversion?: {
      strategy: 'None' | 'Webhook';
      webhook?: { conversionReviewVersions: string[]; clientConfig: ConversionWebhook };
    };
    versions: CrdVersion[];
  };
  status?: { conditions?: { type: string; status: string; message?: string }[]; storedVersions?: string[] };
}
export const CustomResourceDefinition: Kind<CustomResourceDefinition> = existingKind({
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  namespaced: false,
});

/**
 * The CustomResourceDefinition of a kind, ready to apply. Throws, naming the field, for a schema that it cannot express.
 *
 * @example
 * await client.create(CustomResourceDefinition, crdOf(Widget));
 */
export function crdOf(kind: CustomKind, options: CrdOptions = {}): CustomResourceDefinition {
  const { labels, shortNames, categories } = kind.definition;
  const { olderVersions = [], conversionWebhook, annotations } = options;
  const stored = servedVersion(kind, kind.definition);
  const older = olderVersions.map((version) => servedVersion(kind, version));
  for (const { schema } of older) inheritDescriptions(schema.openAPIV3Schema, stored.schema.openAPIV3Schema);
  return {
    apiVersion: CustomResourceDefinition.apiVersion,
    kind: CustomResourceDefinition.kind,
    metadata: { name: `${kind.plural}.${kind.group}`, ...(labels && { labels }), ...(annotations && { annotations }) },
    spec: {
      group: kind.group,
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural: kind.plural,
        singular: kind.kind.toLowerCase(),
        ...(shortNames && { shortNames }),
        ...(categories && { categories }),
      },
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      ...(conversionWebhook && {
        conversion: {
          strategy: 'Webhook',
          webhook: { conversionReviewVersions: ['v1'], clientConfig: conversionWebhook },
        },
      }),
      versions: [stored, ...older],
    },
  };
}

function servedVersion(kind: CustomKind, served: OlderVersion): CrdVersion {
  const { version, spec, status, deprecationWarning, columns = kind.definition.columns } = served;
  const { description } = kind.definition;
  return {
    name: version,
    served: true,
    storage: version === kind.version,
    ...(deprecationWarning && { deprecated: true, deprecationWarning }),
    ...(columns && { additionalPrinterColumns: columns }),
    ...(status && { subresources: { status: {} } }),
    schema: {
      openAPIV3Schema: {
        ...(description && { description }),
        type: 'object',
        ...(!spec.safeParse(undefined).success && { required: ['spec'] }),
        properties: {
          apiVersion: { type: 'string' },
          kind: { type: 'string' },
          metadata: { type: 'object' },
          spec: structuralSchemaOf(spec, `${kind.kind} spec`),
          ...(status && { status: structuralSchemaOf(status, `${kind.kind} status`) }),
        },
      },
    },
  };
}

function inheritDescriptions(heir: StructuralSchema | undefined, source: StructuralSchema | undefined): void {
  if (!heir || !source) return;
  if (source.description) heir.description ??= source.description;
  inheritDescriptions(heir.items, source.items);
  inheritDescriptions(heir.additionalProperties, source.additionalProperties);
  for (const [name, field] of Object.entries(heir.properties ?? {}))
    inheritDescriptions(field, source.properties?.[name]);
}
