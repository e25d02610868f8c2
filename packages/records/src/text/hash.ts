/** FNV-1a, of 32 bits. Stored pages and records hold its results, so it must stay as it is. */
export function hashOf(text: string, start = 0, end = text.length): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/** A collision makes one line look as old as another, and no more. */
export const shortHash = (text: string) => hashOf(text).toString(36);
