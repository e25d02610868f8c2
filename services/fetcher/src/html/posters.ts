import { counted } from "@vigie/contracts";
import { cleanAddress, withoutFragment } from "../addresses.ts";
import type { Block } from "./blocks.ts";
import { hasTime } from "./date-signs.ts";
import type { Picture } from "./parts.ts";

/** A blog dates its ten or so posts too, and there the poster may be all that tells of the event. */
const MAX_POSTS = 15;

/** The same for every size of one image. */
function imageIdentity(address: string): string {
  return address
    .replace(/[?&](?:w|h|width|height|resize|fit|format|quality|q|ssl|v|ver)=[^&]*/g, "")
    .replace(/-\d{2,4}x\d{2,4}(?=\.\w+$)/, "");
}

/**
 * The images that may be posters, the likeliest first. `standIn` is taken when the text has none: the image that the
 * page offers to social networks, or a background from its style sheet.
 */
export function posterCandidates(blocks: Block[], standIn: Picture | undefined, base: string, maxImages: number) {
  const illustrated = blocks.filter(({ lines }) => lines.some((line) => line.pictures.length > 0));
  const found = illustrated.flatMap(({ lines, marginal }) => {
    const pictures = lines.flatMap((line) => line.pictures);
    const dated = lines.some((line) => line.dated);
    const timed = lines.some((line) => hasTime(line.text));
    return pictures.map(({ src, named }, index) => ({ src, named, marginal, dated, timed, isFirst: index < 2 }));
  });
  const byIdentity = new Map<string, (typeof found)[number]>();
  const fallback = standIn ? [{ ...standIn, marginal: false, dated: false, timed: false, isFirst: true }] : [];
  for (const picture of found.length > 0 ? found : fallback) {
    const url = cleanAddress(picture.src, base);
    const src = url && withoutFragment(url);
    const identity = src && imageIdentity(src);
    if (src && identity && !byIdentity.has(identity)) byIdentity.set(identity, { ...picture, src });
  }
  const all = [...byIdentity.values()];
  const isLongListing = all.filter(({ dated, isFirst }) => dated && isFirst).length > MAX_POSTS;
  const thumbnails = new Set(all.filter(({ dated, timed, isFirst }) => isFirst && (timed || (dated && isLongListing))));
  const skipsThumbnails = thumbnails.size > maxImages;
  const likelihood = ({ named, marginal }: (typeof all)[number]) => (named ? 2 : 0) + (marginal ? 0 : 1);
  const posters = all.filter((picture) => !skipsThumbnails || !thumbnails.has(picture));
  const note = `${counted(thumbnails.size, "image")} beside entries that give their date in text: not sent, being over the cap of ${maxImages} (maxImages)`;
  return {
    posters: posters.sort((a, b) => likelihood(b) - likelihood(a)).map(({ src }) => src),
    notes: skipsThumbnails && maxImages > 0 ? [note] : [],
  };
}
