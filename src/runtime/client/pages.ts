import type { Kind } from '../kinds/kind.ts';
import type { KubeObject } from '../kinds/object.ts';
import type { ApiRequest, Connection } from './connection.ts';

const pageSize = '500';

interface List<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[] | null;
}

/** Reads one consistent list a page at a time, and resolves to its resource version. */
export async function readPages<T extends KubeObject>(
  connection: Connection,
  kind: Kind<T>,
  request: Omit<ApiRequest, 'method'>,
  onItem: (item: T) => void,
): Promise<string> {
  for (let next: string | undefined; ;) {
    const query = { ...request.query, limit: pageSize, continue: next };
    const page: List<T> = await connection.request({ ...request, method: 'GET', query });
    for (const item of page.items ?? []) onItem(withTypeOf(kind, item));
    next = page.metadata.continue;
    if (!next) return page.metadata.resourceVersion;
  }
}

/** Items of built-in lists come without their type, and metadata-only ones with another. */
export function withTypeOf<T extends KubeObject>(kind: Kind<T>, object: T): T {
  object.apiVersion = kind.apiVersion;
  object.kind = kind.kind;
  return object;
}
