import type { Kind } from '../kinds/kind.ts';

export type WebhookType = 'mutate' | 'validate';

/** Where the conversions of all kinds are served. */
export const conversionPath = '/convert';

/** Where a kind's webhook is served, such as `/validate-example-com-v1-widget`. It is the path that kubebuilder gives. */
export function webhookPath(type: WebhookType, kind: Pick<Kind, 'group' | 'version' | 'kind'>): string {
  return `/${type}-${kind.group.replaceAll('.', '-')}-${kind.version}-${kind.kind.toLowerCase()}`;
}
