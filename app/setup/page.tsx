import type { ReactNode } from "react";
import { Setup } from "@/components/auth/setup";

type Props = { searchParams: Promise<{ token?: string }> };

export default async function SetupPage({ searchParams }: Props): Promise<ReactNode> {
  return <Setup token={(await searchParams).token?.toString()} />;
}
