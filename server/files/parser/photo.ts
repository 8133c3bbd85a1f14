import type { Metadata } from "sharp";
import { GatewayError } from "../../core/errors";
import { phrase } from "../../core/phrase";
import type { Document } from "./document";

// The strictest of the providers' limits, both Anthropic's: 2,000 pixels once a request has many
// images, and 5 MB in Base64.
const LONGEST_SIDE = 2000;
const MOST_BYTES = 3_500_000;
const MOST_PIXELS = 250e6;
const SENDABLE = ["jpeg", "png", "gif", "webp"];

/** Any of these can say where a photo was taken. ImageMagick keeps them in a PNG's comments. */
const hasMetadata = ({ exif, xmp, iptc, comments = [] }: Metadata): boolean =>
  Boolean(exif ?? xmp ?? iptc) || comments.some(({ keyword }) => /exif|profile|gps/i.test(keyword));

/** Upright, small enough for any provider, and without metadata. The original is not kept. */
export async function readPhoto(name: string, bytes: Buffer): Promise<Document> {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  const image = sharp(bytes, { failOn: "error", limitInputPixels: false });
  const metadata = await image.metadata();
  const { format, width, height } = metadata;
  if (width * height > MOST_PIXELS) {
    const message = phrase("{name} has over {mostPixels} megapixels. Scale it down.", {
      name,
      mostPixels: MOST_PIXELS / 1e6,
    });
    throw new GatewayError("too_large", message);
  }
  const as = (type: string, content: Buffer): Document => ({
    kind: "image",
    mimeType: `image/${type}`,
    text: "",
    content,
    name: type === format ? name : `${name.replace(/\.\w{1,5}$/, "")}.${type}`,
  });

  image
    .autoOrient()
    .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: "inside", withoutEnlargement: true });
  const isSmall = Math.max(width, height) <= LONGEST_SIDE && bytes.length <= MOST_BYTES;
  if (isSmall && SENDABLE.includes(format) && !hasMetadata(metadata)) {
    // Only decoding shows that it is whole.
    await image.raw().toBuffer();
    return as(format, bytes);
  }
  // Screenshots and drawings stay sharp in PNG.
  const drawing = ["png", "gif"].includes(format) && (await image.clone().png().toBuffer());
  if (drawing && drawing.length <= MOST_BYTES) return as("png", drawing);
  return as("jpeg", await image.flatten({ background: "white" }).jpeg({ quality: 85 }).toBuffer());
}
