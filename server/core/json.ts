import { GatewayError } from "./errors";
import { LIMITS } from "./limits";
import { phrase } from "./phrase";

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
/** With this bit set, `[` and `]` have the codes of `{` and `}`. */
const [CURLY, OPEN, CLOSE] = [0x20, 0x7b, 0x7d];

/**
 * Refuses JSON that has too many values or escapes or is nested too deeply, piece by piece and before anything
 * is built of it. A limit on bytes is not enough, since two bytes can make a value.
 */
export class JsonBounds {
  private values = 1;
  private depth = 0;
  private escapes = 0;
  private inString = false;
  private isEscaped = false;

  check(piece: string): void {
    for (let at = 0; at < piece.length; at++) {
      const code = piece.charCodeAt(at);
      if (this.isEscaped) this.isEscaped = false;
      else if (code === QUOTE) this.inString = !this.inString;
      else if (this.inString) this.escapes += Number((this.isEscaped = code === BACKSLASH));
      else if (code === COMMA) this.count(0);
      else if ((code | CURLY) === OPEN) this.count(1);
      else if ((code | CURLY) === CLOSE) this.depth--;
    }
    if (this.escapes <= LIMITS.jsonEscapes) return;
    const message = phrase("JSON can hold {most, number} escaped characters at most.", {
      most: LIMITS.jsonEscapes,
    });
    throw new GatewayError("too_large", message);
  }

  /** One of several texts that share the bounds. It need not be valid. */
  checkWhole(text: string): void {
    [this.depth, this.inString, this.isEscaped] = [0, false, false];
    this.check(text);
  }

  private count(levels: number): void {
    if (++this.values > LIMITS.jsonValues) {
      const message = phrase("JSON can hold {most, number} values at most.", {
        most: LIMITS.jsonValues,
      });
      throw new GatewayError("too_large", message);
    }
    if ((this.depth += levels) > LIMITS.jsonDepth) {
      const message = phrase("JSON can be nested {most, number} levels deep at most.", {
        most: LIMITS.jsonDepth,
      });
      throw new GatewayError("too_large", message);
    }
  }
}
