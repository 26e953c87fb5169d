import type { Field } from '../rules/field.ts';

export function checkResourceGroupName(name: Field<string>): void {
  name.mustMatch(/^[-\w.()]+$/, 'must be a resource group name: letters, digits, and - _ . ( )');
}

export function checkResourceName(name: Field<string>): void {
  name.mustMatch(/^[-\w.]+$/, 'must hold only letters, digits, and - _ .');
}

export function checkResourceId(id: Field<string>): void {
  id.mustMatch(
    /^(azure:\/\/)?\/(subscriptions|providers)\/[^/]/i,
    'must be an Azure resource ID, such as /subscriptions/<id>/resourceGroups/<group>/providers/<type>/<name>',
  );
}
