import { clip } from "@vigie/contracts";
import { describeError, type Env, redactor } from "@vigie/runtime";

/** A failed delivery. Its message is stored and shown, so it holds no password and no webhook address. */
export class ChannelError extends Error {
  override readonly name = "ChannelError";
  /** The channel is up and refused this one message, so the next may pass. */
  readonly isRefusal: boolean;

  constructor(message: string, isRefusal = false) {
    super(message);
    this.isRefusal = isRefusal;
  }

  static from(error: unknown, env: Env): ChannelError {
    if (error instanceof ChannelError) return error;
    const { code, responseCode = 0 } = Object(error) as { code?: string; responseCode?: number };
    const message = clip(redactor(env)(describeError(error)).replace(/\p{Cc}+/gu, " "), 300);
    return new ChannelError(message, code === "EMESSAGE" && responseCode >= 500);
  }
}
