/** A rough count for sizing requests and for estimates. Bills use the provider's own count. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

/** Shortens a message, so that no error body can bring an event near the bus's size limit. */
export function clip(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}

/** "1 page", "2 pages". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}
