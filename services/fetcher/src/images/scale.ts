import { contentOf } from "@vigie/store";
import pLimit from "p-limit";
import type { Sharp } from "sharp";
import type { ScaledImage } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";

/** Providers scale anything larger down themselves, or charge for detail that a poster does not need. */
export const MAX_SIDE = 1568;
const MAX_AREA = 1_200_000;
const MAX_MEGAPIXELS = 50;
const MAX_SECONDS = 20;
/** Behind transparency, so that both white and black lettering stay legible. */
const BACKDROP = "#b4b4b4";

/** Decoding shares Node's few threads with DNS and decompression. */
const inTurn = pLimit(2);

async function loadSharp() {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  return sharp;
}

async function encode(picture: Sharp, width: number, height: number): Promise<ScaledImage> {
  const ratio = Math.min(1, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_AREA / (width * height)));
  const { data, info } = await picture
    .resize(Math.max(1, Math.round(width * ratio)), Math.max(1, Math.round(height * ratio)), { fit: "fill" })
    .flatten({ background: BACKDROP })
    .jpeg({ quality: 80 })
    .timeout({ seconds: MAX_SECONDS })
    .toBuffer({ resolveWithObject: true });
  const content = contentOf(data);
  return { content, image: { hash: content.hash, mediaType: "image/jpeg", width: info.width, height: info.height } };
}

/** Undefined when `isWanted` declines the image's size. No metadata is kept, so an edit of that alone is no change. */
export function scaleImage(bytes: Buffer, isWanted: (width: number, height: number) => boolean = () => true) {
  return inTurn(async () => {
    const picture = (await loadSharp())(bytes, { limitInputPixels: false, autoOrient: true, failOn: "truncated" });
    const { width, height } = (await picture.metadata()).autoOrient;
    if (width * height > MAX_MEGAPIXELS * 1e6) {
      throw new Unreachable(`the image has ${width} × ${height} pixels, over the limit of ${MAX_MEGAPIXELS} million`);
    }
    return isWanted(width, height) ? encode(picture, width, height) : undefined;
  });
}

export function scaleDrawing({ pixels, width, height }: { pixels: Uint8Array; width: number; height: number }) {
  return inTurn(async () =>
    encode((await loadSharp())(pixels, { raw: { width, height, channels: 4 } }), width, height),
  );
}
