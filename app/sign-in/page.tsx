import type { ReactNode } from "react";
import { SignIn } from "@/components/auth/sign-in";

type Props = { searchParams: Promise<{ next?: string; error?: string }> };

export default async function SignInPage({ searchParams }: Props): Promise<ReactNode> {
  const { next, error } = await searchParams;
  return <SignIn next={next?.toString()} error={error?.toString()} />;
}
