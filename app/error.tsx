"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { AuthLayout } from "@/components/ui/page";

export default function ErrorPage(): ReactNode {
  return (
    <AuthLayout
      title="This page stopped working"
      description="All that you sent is on the gateway."
    >
      <Button variant="primary" className="w-full" onClick={() => location.reload()}>
        Reload
      </Button>
    </AuthLayout>
  );
}
