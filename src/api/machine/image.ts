import { z } from 'zod';
import { defaulted, flag, nonEmptyText, optional, required, text } from '../common/fields.ts';

const plan = z.object({
  publisher: required(nonEmptyText, 'The Marketplace publisher.'),
  offer: required(nonEmptyText, "The publisher's offer."),
  sku: required(nonEmptyText, 'The SKU within the offer.'),
});

const version = required(nonEmptyText, 'The version of the image, such as `1.32.0`, or `latest`.');

const galleryImage = { name: required(nonEmptyText, 'The name of the image definition.'), version };

const marketplace = plan.extend({
  version,
  thirdPartyImage: defaulted(flag, false, 'Send a purchase plan with the VM, which images with terms need.'),
});

const sharedGallery = z.object({
  subscriptionID: required(nonEmptyText, 'The subscription of the gallery.'),
  resourceGroup: required(nonEmptyText, 'The group of the gallery.'),
  gallery: required(nonEmptyText, 'The name of the gallery.'),
  ...galleryImage,
  publisher: optional(text, 'The publisher of a purchase plan, which is sent when `offer` and `sku` are set too.'),
  offer: optional(text, 'The offer of the purchase plan.'),
  sku: optional(text, 'The SKU of the purchase plan.'),
});

const computeGallery = z.object({
  gallery: required(nonEmptyText, 'The name of the gallery; for a community gallery, its public name.'),
  ...galleryImage,
  subscriptionID: optional(text, 'The subscription of a private gallery. Give it together with `resourceGroup`.'),
  resourceGroup: optional(text, 'The group of a private gallery. Leave both out for a community gallery.'),
  plan: optional(plan, 'The purchase plan, for an image built from a Marketplace image that has one.'),
});

export const image = z.object({
  id: optional(text, 'An image by resource ID.'),
  marketplace: optional(marketplace, 'An image from the Azure Marketplace.'),
  computeGallery: optional(computeGallery, 'An image from a private or community Azure Compute Gallery.'),
  sharedGallery: optional(sharedGallery, 'Deprecated: use `computeGallery`. An image from a private gallery.'),
});
export type Image = z.input<typeof image>;
