import type { NextAuthOptions } from "next-auth";

/** Next.js bundles its own copy of any module, so its routes reach the gateway through a global. */
export interface Handle {
  authOptions(): NextAuthOptions;
}

declare global {
  var tacet: Handle;
}
