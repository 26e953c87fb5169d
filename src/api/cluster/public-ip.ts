import { z } from 'zod';
import { optional, required, text } from '../common/fields.ts';

const ipTag = z.object({
  type: required(text, 'The type of the tag, such as `RoutingPreference`.'),
  tag: required(text, 'The value of the tag, such as `Internet`.'),
});

export const publicIP = z.object({
  name: required(text, 'The name of the public IP address resource.'),
  dnsName: optional(
    text,
    'A full DNS name whose first label Azure registers for the address. Generated for the API server; ignored on outbound load balancers.',
  ),
  ipTags: optional(z.array(ipTag), 'Azure IP tags, set when the address is made. Ignored on outbound load balancers.'),
});
export type PublicIPSpec = z.input<typeof publicIP>;
