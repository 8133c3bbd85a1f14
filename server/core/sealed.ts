import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { attempt } from "es-toolkit";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts credentials for the store. A text opens only in the context that it was sealed for. */
export class Sealer {
  private readonly key: Buffer;

  constructor(secret: string) {
    this.key = Buffer.from(hkdfSync("sha256", secret, "", "tacet stored credentials", 32));
  }

  seal(text: string, context: string[]): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    cipher.setAAD(Buffer.from(JSON.stringify(context)));
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([nonce, body, cipher.getAuthTag()]).toString("base64");
  }

  /** Null under another secret or context. */
  open(sealed: string, context: string[]): string | null {
    const bytes = Buffer.from(sealed, "base64");
    const [, text] = attempt(() => {
      const cipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, NONCE_BYTES));
      cipher.setAAD(Buffer.from(JSON.stringify(context))).setAuthTag(bytes.subarray(-TAG_BYTES));
      const body = bytes.subarray(NONCE_BYTES, -TAG_BYTES);
      return Buffer.concat([cipher.update(body), cipher.final()]).toString();
    });
    return text;
  }
}
