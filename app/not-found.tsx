import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { AuthLayout } from "@/components/ui/page";

export default function NotFound(): ReactNode {
  return (
    <AuthLayout title="There is no such page" description="Check the address, or start again.">
      <Link href="/" className={`${buttonClass({ variant: "primary" })} w-full`}>
        Go to Tacet
      </Link>
    </AuthLayout>
  );
}
