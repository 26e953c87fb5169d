import type { Priority } from '../budget/budget.ts';
import type { ReadCache } from '../cache/read-cache.ts';
import { Reader } from '../cache/reader.ts';
import type { Answer } from '../cache/resource-group-cache.ts';
import { type ChangeFeed, isReported } from '../changes/change-feed.ts';
import { ReadSet } from '../changes/read-set.ts';
import type { Tokens } from '../credentials/tokens.ts';
import { isJsonArray, isJsonObject, type JsonObject, textAt, valueAt } from '../json.ts';
import { sameId } from '../resource-id.ts';
import type {
  Arm,
  ArmResource,
  Cloud,
  FollowOptions,
  Operation,
  OperationEnd,
  ReadOptions,
  WriteMethod,
  WriteOptions,
  Written,
} from '../http/arm.ts';
import type { Caller } from './caller.ts';
import { unusableReply } from '../http/classify.ts';
import { ArmError } from '../http/errors.ts';
import { operationOf, type Operations } from './operations.ts';
import { Registrations } from './registration.ts';
import { isSettled, type Reply } from '../http/reply.ts';
import { queryOf, type Target, targetOf, urlOf } from '../http/target.ts';
import { writeHeaders } from './write-headers.ts';

const MOST_PAGES = 2000;

export interface SessionParts {
  /** Identifies the identity, including its secret, in the cache. */
  readonly identityKey: string;
  readonly caller: Caller;
  readonly tokens: Tokens;
  readonly cache: ReadCache;
  readonly operations: Operations;
  readonly changeFeed: ChangeFeed | undefined;
  readonly beforeWrite: (() => void) | undefined;
}

const absenceOf = ({ code }: ArmError): Answer => ({ bytes: 0, lacksGroup: code === 'ResourceGroupNotFound' });
const isAbsence = (error: unknown): error is ArmError => error instanceof ArmError && error.verdict === 'absent';

/** A query asks for more than the resource's body, such as a VM's power state. A list is read without it. */
function isCoveredByFeed(target: Target, { source, query }: ReadOptions): boolean {
  return isReported(target) && source !== 'fresh' && (source === 'listed' || !query);
}

/** An action such as listClusterAdminCredential is a POST only to keep its answer out of caches. */
function isReadOnlyAction(method: WriteMethod, { key }: Target): boolean {
  return method === 'POST' && /\/(list[^/]*|retrievebootdiagnosticsdata)$/.test(key);
}

function noteWriteInReadSet(changesNothing: boolean): void {
  if (changesNothing) ReadSet.current()?.expire();
  else ReadSet.current()?.invalidate();
}

/** ARM for one identity in one cloud. */
export class Session implements Arm {
  readonly cloud: Cloud;
  readonly #parts: SessionParts;
  readonly #reader: Reader;
  readonly #registrations: Registrations;

  constructor(parts: SessionParts) {
    this.cloud = parts.caller.cloud;
    this.#parts = parts;
    this.#registrations = new Registrations(parts.caller, parts.beforeWrite);
    this.#reader = new Reader(
      parts.cache,
      { cloud: this.cloud.name, identityKey: parts.identityKey },
      {
        resource: (target, query, priority) => this.#readResource(target, query, priority),
        list: (target, query, priority) => this.#readPages(target, query, priority),
      },
    );
  }

  async get(id: string, options: ReadOptions): Promise<ArmResource | undefined> {
    options.signal?.throwIfAborted();
    const target = targetOf(id);
    const reads = this.#noteRead(target);
    const read = (): Promise<ArmResource | undefined> => this.#reader.get(target, options);
    if (!reads) return read();
    if (options.source === 'fresh') reads.invalidate();
    const isCovered = isCoveredByFeed(target, options);
    try {
      const resource = await (isCovered && !options.query
        ? reads.answer(`${this.cloud.name} ${this.#parts.identityKey} ${target.key} ${options.apiVersion}`, read)
        : read());
      // What the change feed cannot vouch for counts as unchanged only while the cache would answer anyway.
      if (!(isCovered && isSettled(resource))) reads.expire(this.#reader.expiryOf(target, options));
      return resource;
    } catch (error) {
      reads.expire();
      throw error;
    }
  }

  async list(path: string, options: ReadOptions): Promise<readonly JsonObject[] | undefined> {
    options.signal?.throwIfAborted();
    const target = targetOf(path);
    const reads = this.#noteRead(target);
    if (options.source === 'fresh') reads?.invalidate();
    else reads?.expire();
    return this.#reader.list(target, options);
  }

  async write(method: WriteMethod, id: string, options: WriteOptions): Promise<Written> {
    const { caller, cache, identityKey, beforeWrite } = this.#parts;
    const target = targetOf(id);
    const changesNothing = isReadOnlyAction(method, target);
    noteWriteInReadSet(changesNothing);
    const cacheKey = { cloud: this.cloud.name, identityKey, target, query: queryOf(options.apiVersion) };
    let endWrite: ReturnType<ReadCache['beginWrite']> | undefined;
    let result: Answer | undefined;
    try {
      const reply = await caller.send({
        method,
        target,
        url: this.#url(target, queryOf(options.apiVersion, options.query)),
        body: options.body && JSON.stringify(options.body),
        headers: writeHeaders(options),
        priority: options.priority,
        signal: options.signal,
        beforeSend: () => {
          beforeWrite?.();
          options.beforeWrite?.();
          if (!changesNothing) endWrite ??= cache.beginWrite(cacheKey);
        },
      });
      this.#parts.changeFeed?.noteWrite(this.#parts, target, reply);
      const { body, bytes } = reply;
      const operation = operationOf(method, id, reply);
      if (method === 'PUT' || method === 'PATCH') {
        if (!operation && !isJsonObject(body) && reply.status !== 204)
          throw unusableReply(reply, 'the answer holds no resource');
        // Cache the reply only if its `provisioningState` and its headers agree on whether Azure has finished.
        if (sameId(textAt(body, 'id'), id) && isSettled(body) === !operation)
          result = { resource: body as ArmResource, bytes };
      }
      return { body, operation };
    } catch (error) {
      if (
        endWrite &&
        target.group &&
        error instanceof ArmError &&
        /^ResourceGroup(NotFound|BeingDeleted)$/.test(error.code)
      ) {
        this.forget(target.group);
      }
      if (method === 'DELETE' && isAbsence(error)) return { body: undefined, operation: undefined };
      throw method === 'PUT'
        ? await this.#registrations.requestAfter(error, target.subscription, options.beforeWrite)
        : error;
    } finally {
      endWrite?.(result);
    }
  }

  follow(operation: Operation, { read }: FollowOptions = {}): Promise<OperationEnd> {
    const { operations, caller, cache } = this.#parts;
    let state: string | undefined;
    const readState =
      read &&
      (async (target: Target) => {
        const resource = await this.#reader.get(target, { ...read, source: 'fresh', priority: 'urgent' });
        return (state = textAt(resource, 'properties', 'provisioningState')?.toLowerCase());
      });
    return operations.follow(operation, { caller, readState }, (target) => {
      const end = cache.beginOperation(this.cloud.name, target);
      return () => end(state === 'succeeded');
    });
  }

  forget(id: string): void {
    ReadSet.current()?.invalidate();
    this.#parts.cache.forget(this.cloud.name, targetOf(id));
  }

  token(scope: string, signal?: AbortSignal): Promise<{ token: string; expiresAt: number }> {
    return this.#parts.tokens.get(scope, signal);
  }

  #noteRead(target: Target): ReadSet | undefined {
    const reads = ReadSet.current();
    if (reads) this.#parts.changeFeed?.noteRead(this.#parts, target, reads);
    return reads;
  }

  #url(target: Target, query: string): string {
    return urlOf(this.cloud.resourceManagerEndpoint, target, query);
  }

  /** Resolves to Azure's refusal if the path does not exist. */
  async #read(target: Target, url: string, priority: Priority): Promise<Reply | ArmError> {
    try {
      return await this.#parts.caller.send({ method: 'GET', url, target, priority });
    } catch (error) {
      if (isAbsence(error)) return error;
      throw error;
    }
  }

  async #readResource(target: Target, query: string, priority: Priority): Promise<Answer> {
    const reply = await this.#read(target, this.#url(target, query), priority);
    if (reply instanceof ArmError) return absenceOf(reply);
    const { body, bytes } = reply;
    if (textAt(body, 'id') !== undefined) return { resource: body as ArmResource, bytes };
    // A view, such as a VM's instanceView, has no ID of its own. Nor has an image of a community gallery.
    const mayLackId = !target.isResource || textAt(body, 'identifier', 'uniqueId') !== undefined;
    if (isJsonObject(body) && mayLackId) return { resource: { ...body, id: target.path }, bytes };
    throw unusableReply(reply, 'the answer holds no resource');
  }

  async #readPages(target: Target, query: string, priority: Priority): Promise<Answer> {
    let reply = await this.#read(target, this.#url(target, query), priority);
    if (reply instanceof ArmError) return absenceOf(reply);
    const pages: JsonObject[][] = [];
    const followed = new Set<string>();
    for (let bytes = reply.bytes; ; bytes += reply.bytes) {
      // A few of Compute's lists, such as an image's versions, are bare arrays.
      const page = isJsonArray(reply.body) ? reply.body : valueAt(reply.body, 'value');
      if (!isJsonArray(page)) throw unusableReply(reply, 'the answer holds no list');
      pages.push(page.filter(isJsonObject));
      const link = textAt(reply.body, 'nextLink');
      if (!link) return { items: pages.flat(), bytes };
      if (followed.has(link) || followed.size >= MOST_PAGES)
        throw unusableReply(reply, 'the pages of the list do not end');
      followed.add(link);
      // A background call could be refused by the budget here, which would waste the pages that are already read.
      const next = await this.#read(target, link, 'interactive');
      if (next instanceof ArmError) throw unusableReply(reply, 'the next page of the list is gone');
      reply = next;
    }
  }
}
