import type { Field } from './field.ts';

interface Template {
  spec: { template: { spec?: unknown } };
}

/** Cluster API rolls out a change when a reference to a template changes, not when the template does. */
export function checkTemplateUnchanged(template: Field<Template>, exceptions: readonly Field<unknown>[] = []): void {
  template
    .at('spec')
    .at('template')
    .at('spec')
    .mustNotChangeExcept(exceptions, 'create a new template and refer to that');
}
