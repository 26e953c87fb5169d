#!/usr/bin/env node
// An admission plugin: every new cluster says who pays for it.
import { servePlugin } from 'capstan-azure/plugin';

interface Config {
  tag: string;
  fallback?: string;
}

interface Tagged {
  spec: { additionalTags?: Record<string, string> };
}

servePlugin<Config, Tagged>({
  name: 'cost-center',
  type: 'admission',
  version: '1.0.0',
  kinds: ['AzureCluster', 'AzureManagedControlPlane'],
  configSchema: {
    type: 'object',
    additionalProperties: false,
    properties: { tag: { type: 'string', default: 'costCenter' }, fallback: { type: 'string' } },
  },
  admit({ operation, object }, { config: { tag, fallback } }) {
    const tags = object.spec.additionalTags;
    if (operation !== 'CREATE' || tags?.[tag]) return { allowed: true };
    if (!fallback) return { allowed: false, message: `set the tag ${tag} in spec.additionalTags` };
    return {
      allowed: true,
      warnings: [`no ${tag} tag was given, so ${fallback} pays`],
      patch: [{ op: 'add', path: '/spec/additionalTags', value: { ...tags, [tag]: fallback } }],
    };
  },
});
