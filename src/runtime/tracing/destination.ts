const protocols = ['grpc', 'http/protobuf', 'http/json'] as const;

export interface TraceDestination {
  readonly protocol: (typeof protocols)[number];
  /** Absent when a standard variable names the endpoint, which the exporter then reads by itself. */
  readonly url: string | undefined;
}

/** Where OTLP goes, or `undefined` when `OTEL_TRACES_EXPORTER` asks for something else. */
export function traceDestination(env: NodeJS.ProcessEnv): TraceDestination | undefined {
  const setting = (name: string) =>
    env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim();
  if ((env.OTEL_TRACES_EXPORTER?.trim() || 'otlp') !== 'otlp') return undefined;

  const wanted = setting('PROTOCOL') || 'grpc';
  const protocol = protocols.find((known) => known === wanted);
  if (!protocol) throw new Error(`the OTLP protocol ${JSON.stringify(wanted)} is not one of ${protocols.join(', ')}`);
  if (setting('ENDPOINT')) return { protocol, url: undefined };
  return { protocol, url: `http://opentelemetry-collector:${protocol === 'grpc' ? '4317' : '4318/v1/traces'}` };
}
