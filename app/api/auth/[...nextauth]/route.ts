import NextAuth from "next-auth";
import type { NextRequest } from "next/server";

type Context = { params: Promise<{ nextauth: string[] }> };

const handle = (request: NextRequest, context: Context): Promise<Response> =>
  NextAuth(request, context, globalThis.tacet.authOptions()) as Promise<Response>;

export { handle as GET, handle as POST };
