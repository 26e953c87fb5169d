import { expect, test } from 'vitest';
import { traceDestination } from './destination.ts';

test.each([
  [{}, { protocol: 'grpc', url: 'http://opentelemetry-collector:4317' }],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ' ' }, { protocol: 'grpc', url: 'http://opentelemetry-collector:4317' }],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1' }, { protocol: 'grpc', url: undefined }],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1:1' }, { protocol: 'grpc', url: undefined }],
  [
    { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' },
    { protocol: 'http/json', url: 'http://opentelemetry-collector:4318/v1/traces' },
  ],
  [{ OTEL_TRACES_EXPORTER: 'none' }, undefined],
])('with %j, spans go to %j', (env, destination) => {
  expect(traceDestination(env)).toEqual(destination);
});

test('an unknown protocol is refused', () => {
  expect(() => traceDestination({ OTEL_EXPORTER_OTLP_PROTOCOL: 'udp' })).toThrow('"udp" is not one of grpc');
});
