import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { childId, InvalidNameError, isWithin, parseResourceId, resourceGroupId, resourceId } from './resource-id.ts';

const group = '/subscriptions/s/resourceGroups/g';
const vnet = `${group}/providers/Microsoft.Network/virtualNetworks/v`;

test.each([
  ['/subscriptions/s', 'Microsoft.Resources/subscriptions', 's', undefined],
  ['/SUBSCRIPTIONS/s/resourcegroups/g', 'Microsoft.Resources/resourceGroups', 'g', '/SUBSCRIPTIONS/s'],
  [vnet, 'Microsoft.Network/virtualNetworks', 'v', group],
  [`${vnet}/subnets/providers`, 'Microsoft.Network/virtualNetworks/subnets', 'providers', vnet],
  [`${vnet}/providers/Microsoft.Authorization/roleAssignments/r`, 'Microsoft.Authorization/roleAssignments', 'r', vnet],
])('%s parses', (id, type, name, parent) => {
  expect(parseResourceId(id)).toMatchObject({ subscriptionId: 's', type, name, parent });
});

test.each(['', 'subscriptions/s', '/tenants/t', `${group}/`, `${group}/providers/A`, `${group}/a/b`, `${vnet}/../x`])(
  '%j is not an ID',
  (id) => expect(parseResourceId(id)).toBeUndefined(),
);

test('a name either is refused or names exactly one child of its parent', async () => {
  const names = fc.string({ unit: fc.constantFrom('a', 'É', '.', '/', '\\', '?', '#', '%', '\n', ' ') });
  await fc.assert(
    fc.property(names, (name) => {
      let id;
      try {
        id = childId(resourceId(resourceGroupId('s', 'g'), 'Microsoft.Network/virtualNetworks', 'v'), 'subnets', name);
      } catch (error) {
        expect(error).toBeInstanceOf(InvalidNameError);
        return;
      }
      expect(parseResourceId(id)).toMatchObject({ name, parent: vnet });
    }),
    { seed: 1 },
  );
});

test('a group whose name starts like another does not lie within it', () => {
  expect(isWithin(vnet.toUpperCase(), group)).toBe(true);
  expect(isWithin(`${group}2/providers/A/b/c`, group)).toBe(false);
});
