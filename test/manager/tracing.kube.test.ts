import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import { expect, test, type TestContext } from 'vitest';
import { scene } from './scene.ts';

/** Runs one traced pass and stops. The batch delay is so long that only the flush at the stop can send its spans. */
async function tracedPass(context: TestContext, port: number, env: NodeJS.ProcessEnv = {}) {
  const { operator, put, dataOf } = await scene(context);
  const running = operator(
    { id: 'a', tracing: { serviceName: 'signer', attributes: { version: '1.2.3' } } },
    { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`, OTEL_BSP_SCHEDULE_DELAY: '600000', ...env },
  );
  await put('traced');
  await expect.poll(() => dataOf('traced')).toEqual({ signedBy: 'a' });
  running.kill('SIGTERM');
  expect(await running.exitCode).toBe(0);
  return running;
}

async function httpReceiver(context: TestContext, status: number) {
  const received: any[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      received.push({ path: request.url, ...(body as object) });
      response.writeHead(status, { 'content-type': 'application/json' }).end('{}');
    });
  }).listen(0, '127.0.0.1');
  context.onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { received, port: (server.address() as AddressInfo).port };
}

test('spans go out over gRPC unless a variable says otherwise', async (context) => {
  const received: Buffer[] = [];
  const server = new Server();
  context.onTestFinished(() => server.forceShutdown());
  const raw = (bytes: Buffer) => bytes;
  const path = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
  const receive = ({ request }: any, reply: any) => (received.push(request), reply(null, Buffer.alloc(0)));
  server.register(path, receive, raw, raw, 'unary');
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createInsecure());

  const { trace_id } = await (await tracedPass(context, port)).logged('Pass began');

  const bytes = Buffer.concat(received);
  for (const part of ['signer', 'Reconcile configmap', Buffer.from(trace_id, 'hex')])
    expect(bytes.includes(part)).toBe(true);
});

test("a pass is a span with a child for each call, and its log lines hold the span's IDs", async (context) => {
  const { received, port } = await httpReceiver(context, 200);
  const running = await tracedPass(context, port, {
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_SERVICE_NAME: 'renamed',
  });
  const { trace_id: traceId, span_id: spanId } = await running.logged('Pass began');

  expect(received.map(({ path }) => path)).toEqual(['/v1/traces']);
  const [{ resource, scopeSpans }] = received[0].resourceSpans;
  expect(resource.attributes).toContainEqual({ key: 'service.name', value: { stringValue: 'renamed' } });
  expect(resource.attributes).toContainEqual({ key: 'version', value: { stringValue: '1.2.3' } });
  expect(scopeSpans.flatMap(({ spans }: any) => spans).filter((span: any) => span.traceId === traceId)).toMatchObject([
    { name: 'Kubernetes PATCH', parentSpanId: spanId },
    { name: 'Reconcile configmap', spanId },
  ]);
});

test('a collector that refuses costs only a warning', async (context) => {
  const { port } = await httpReceiver(context, 400);
  const running = await tracedPass(context, port, { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' });
  await running.logged('Tracing has a problem', { level: 'warn' });
});
